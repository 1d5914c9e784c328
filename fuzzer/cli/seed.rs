//! `mlirfuzz --seed N`: one case, from its number to its outcome.

use anyhow::{Result, bail};

use super::options::{CaseOptions, LimitOptions, TargetOptions};
use super::output::{Status, note, print};
use crate::ir::RawCase;
use crate::oracle::crash::signature_of_run;
use crate::support::text::cap_log;
use crate::tool::{Outcome, opt};

const LOG_BYTES: usize = 4096;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// Print case N on stdout, run it, and tell its outcome on stderr
    #[arg(long, value_name = "N", required = true)]
    seed: Option<u64>,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    cases: CaseOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let seed = args.seed.unwrap_or_default();
    let target = args.target.open()?.permitting(args.cases.permits()?);
    let case = args.cases.generator(Some(&target), &note)?.case_from_seed(seed).to_string();
    print(&case)?;
    let run = target.run_plain(&RawCase::new(case, [opt::custom_step()]), args.limits.limits())?;
    let (outcome, status) = match run.outcome {
        Outcome::Fine => ("fine".into(), Status::Done),
        Outcome::Rejected => ("rejected".into(), Status::Done),
        Outcome::PassFailed => ("pass failed".into(), Status::Done),
        Outcome::Timeout => ("timeout".into(), Status::Failed),
        Outcome::OutOfMemory => ("out of memory".into(), Status::Failed),
        Outcome::Refused => bail!("case {seed} is not run: {}", run.stderr),
        Outcome::Crash { signal } => {
            let what =
                signature_of_run(&run).map_or(format!("signal {signal}"), |signature| signature.to_string());
            (format!("crash: {what}"), Status::Failed)
        }
    };
    // A crash's log holds addresses, which differ from run to run.
    if matches!(run.outcome, Outcome::Rejected | Outcome::PassFailed) {
        note(cap_log(&run.stderr, LOG_BYTES).trim_end());
    }
    note(&format!("seed {seed}: {outcome}"));
    Ok(status)
}
