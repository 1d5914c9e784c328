//! `mlirfuzz export`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::output::{Status, note, print};
use super::remembered::TriageOptions;
use crate::bugs::{self, CRASHES, FINDINGS};
use crate::report::export::{Exporter, Tally};
use crate::support::text::one_line;
use crate::tool::Limits;

/// A slower case makes a poor test, and a corpus holds some that never end.
const TEST_TIME: Duration = Duration::from_millis(300);

const EXAMPLES: &str = "\
Examples:
  mlirfuzz export campaign --out tests          a test per bug, and a distilled corpus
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
    /// Export the bugs only
    #[arg(long)]
    no_corpus: bool,
    #[command(flatten)]
    options: TriageOptions,
}

pub fn run(args: Args) -> Result<Status> {
    bugs::ensure_campaign(&args.dir)?;
    let (target, settled) = args.options.open(Some(&args.dir))?;
    let exporter = Exporter::new(&target, &args.dir, &args.out)?;
    let tell = |what: &str, Tally { added, present, skipped }| {
        for skipped in skipped {
            note(&one_line(&format!("{}: skipped: {}", skipped.name, skipped.reason)));
        }
        print(&format!("{what}: {added} added, {present} already there\n"))
    };
    tell("Crash tests", exporter.bugs(CRASHES, args.xfail)?)?;
    tell("Finding tests", exporter.bugs(FINDINGS, args.xfail)?)?;
    if !args.no_corpus {
        let saved_time = settled.search_time().unwrap_or_default().max(TEST_TIME);
        let time = args.options.limits.timeout.unwrap_or(saved_time);
        let limits = Limits { time, ..settled.options.limits.limits() };
        tell("Corpus tests", exporter.corpus(limits)?)?;
    }
    Ok(Status::Done)
}
