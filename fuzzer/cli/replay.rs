//! `mlirfuzz replay`

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::options::{JobOptions, LimitOptions, TargetOptions};
use super::{Status, note, print};
use crate::triage::inputs::{self, Input};
use crate::triage::replay::{Verdict, replay};
use crate::triage::text::{count, one_line};

const EXAMPLES: &str = "\
Examples:
  mlirfuzz replay campaign                 which of a campaign's bugs are still there
  mlirfuzz replay issue.txt                a bug report, as HTML mail, Markdown or plain text
  mlirfuzz replay mlir/test/Dialect/Tosa   lit tests, with the passes of their RUN lines

Only passes are taken from a command in a file; the command itself is never run.
Exit status: 0 nothing failed, 1 something did, 2 there was nothing to run.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Cases, lit tests, bug reports, campaign folders, or folders of these
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let target = args.target.open()?;
    let mut cases = Vec::new();
    let mut tally = BTreeMap::new();
    for path in &args.paths {
        let loaded = inputs::read(&target, path)?;
        for skipped in &loaded.skipped {
            note(&one_line(&format!("{}: skipped: {}", skipped.name, skipped.reason)));
            *tally.entry("skipped").or_insert(0) += 1;
        }
        cases.extend(loaded.cases);
    }
    let is_clean_campaign =
        tally.is_empty() && args.paths.iter().all(|path| crate::triage::is_campaign(path));
    ensure!(!cases.is_empty() || is_clean_campaign, "there is no case to replay");
    let mut status = Status::Done;
    replay(&target, &cases, args.limits.limits(), args.jobs.count(), |input, verdict| {
        *tally.entry(verdict.label()).or_insert(0) += 1;
        if verdict.is_failure() {
            status = Status::Failed;
        }
        print(&describe(input, &verdict, target.info().assertions))
    })?;
    let parts: String = tally.iter().map(|(label, number)| format!("; {label}: {number}")).collect();
    note(&format!("{}{parts}", count(cases.len(), "case")));
    Ok(status)
}

/// The verdict, and whatever helps to explain one that differs from the file's.
fn describe(input: &Input, verdict: &Verdict, has_assertions: bool) -> String {
    let mut lines = vec![format!("{}: {verdict}", input.name)];
    if !matches!(verdict, Verdict::StillCrashes(_) | Verdict::StillFails(_)) {
        if let Some(expected) = &input.expected {
            lines.push(format!("  it was: {expected}"));
            if !has_assertions && expected.kind == crate::triage::Kind::Assertion {
                lines.push("  this target has no assertions".into());
            }
        }
        if !input.ignored_flags.is_empty() {
            lines.push(format!("  left out, as no pass of this target: {}", input.ignored_flags.join(" ")));
        }
    }
    lines.iter().map(|line| one_line(line) + "\n").collect()
}
