//! `mlirfuzz export`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::options::{LimitOptions, TargetOptions};
use super::{Status, print};
use crate::tool::Limits;
use crate::triage::export::{Exporter, Tally};

/// A slower case makes a poor test, and a corpus holds some that never end.
const TEST_TIME: Duration = Duration::from_millis(300);

const EXAMPLES: &str = "\
Examples:
  mlirfuzz export campaign --out tests          a test per crash, and a distilled corpus
  mlirfuzz export campaign --out tests --xfail  the suite passes until a bug is fixed
  lit -D tool=build/bin/mlir-opt tests

Exporting again adds only what is new, and changes no file that is there.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A campaign folder
    dir: PathBuf,
    /// The folder for the tests
    #[arg(short, long, value_name = "TESTS")]
    out: PathBuf,
    /// Mark the tests of bugs as expected to fail
    #[arg(long)]
    xfail: bool,
    /// Export the crashes only
    #[arg(long)]
    no_corpus: bool,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let target = args.target.open()?;
    let exporter = Exporter::new(&target, &args.dir, &args.out)?;
    let tell = |what: &str, Tally { added, present }| {
        print(&format!("{what}: {added} added, {present} already there\n"))
    };
    tell("Crash tests", exporter.crashes(args.xfail)?)?;
    if !args.no_corpus {
        let limits = Limits { time: args.limits.timeout.unwrap_or(TEST_TIME), ..args.limits.limits() };
        tell("Corpus tests", exporter.corpus(limits)?)?;
    }
    Ok(Status::Done)
}
