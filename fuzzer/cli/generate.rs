//! `mlirfuzz gen`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::options::{CaseOptions, TargetOptions};
use super::output::{Status, note, print};
use crate::support::files::write_atomically;
use crate::support::text::count;

const EXAMPLES: &str = "\
Examples:
  mlirfuzz gen --seed 0 --count 1000 --out cases     writes cases/0.mlir to cases/999.mlir
  mlirfuzz gen --seed 7 --dialects tosa,vector       prints one case
  mlirfuzz gen --seed 7 --no-target                  the same bytes on every machine";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The number of the first case
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many cases to make
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The folder to write N.mlir and so on to [default: stdout, with split markers]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Do not fit the cases to an opt tool, even if there is one
    #[arg(long, conflicts_with_all = ["mlir_opt", "target_arg"])]
    no_target: bool,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    cases: CaseOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let last =
        args.seed.checked_add(args.count - 1).context("--seed and --count reach past the last case")?;
    let target = if args.no_target { None } else { args.target.open_if_any()? };
    let generator = args.cases.generator(target.as_ref(), &note)?;
    let case = |seed| generator.case_from_seed(seed).to_string();
    let Some(out) = &args.out else {
        for seed in args.seed..=last {
            print(&(case(seed) + if seed == last { "" } else { "\n// -----\n" }))?;
        }
        return Ok(Status::Done);
    };
    fs::create_dir_all(out).with_context(|| format!("cannot write to {}", out.display()))?;
    for seed in args.seed..=last {
        let (path, text) = (out.join(format!("{seed}.mlir")), case(seed));
        if path.symlink_metadata().is_ok() {
            let is_same = fs::read(&path).is_ok_and(|old| old == text.as_bytes());
            ensure!(is_same, "{} holds something else; remove it, or name another folder", path.display());
        } else {
            write_atomically(&path, text.as_bytes())?;
        }
    }
    note(&format!("wrote {} to {}", count(args.count as usize, "case"), out.display()));
    Ok(Status::Done)
}
