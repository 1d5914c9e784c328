//! `mlirfuzz reduce`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;

use super::options::{JobOptions, LimitOptions, TargetOptions};
use super::{Status, note, print};
use crate::reduce::{reduce_all, reduce_case};
use crate::tool::{Limits, Target, TargetChanged};
use crate::triage::text::{count, one_line};
use crate::triage::{self, BugStore, Shape, inputs};

const EXAMPLES: &str = "\
Examples:
  mlirfuzz reduce crash.mlir -o small.mlir   a case, or a lit test with the passes of its RUN line
  mlirfuzz reduce issue.txt                  a bug report; the case goes to stdout
  mlirfuzz reduce campaign                   whatever a campaign has left unreduced, in place";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A case, lit test or bug report that fails, or a campaign folder
    path: PathBuf,
    /// Where to write the reduced case [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let (target, limits) = (args.target.open()?, args.limits.limits());
    if args.path.is_dir() {
        triage::ensure_campaign(&args.path)?;
        ensure!(args.out.is_none(), "a campaign is reduced in place, so leave out --out");
        reduce_campaign(&target, &args.path, limits, args.jobs.count())?;
    } else {
        let folder = args.out.as_deref().and_then(Path::parent).filter(|folder| *folder != Path::new(""));
        if let Some(folder) = folder {
            ensure!(folder.is_dir(), "cannot write to {}: there is no such folder", folder.display());
        }
        let text = reduce_file(&target, &args.path, limits)?;
        match &args.out {
            Some(out) => {
                std::fs::write(out, text).with_context(|| format!("cannot write {}", out.display()))?
            }
            None => print(&text)?,
        }
    }
    Ok(Status::Done)
}

/// Reduces the first case in the file that fails.
fn reduce_file(target: &Target, path: &Path, limits: Limits) -> Result<String> {
    let loaded = inputs::read(target, path)?;
    if let ([], [skipped, ..]) = (&loaded.cases[..], &loaded.skipped[..]) {
        bail!("cannot reduce {}: {}", skipped.name, skipped.reason);
    }
    for case in &loaded.cases {
        let Some((signature, reduced)) = reduce_case(target, limits, case)? else { continue };
        let size = |text: &str| {
            let Shape { ops, passes, .. } = Shape::of(text);
            format!("{} and {}", count(ops, "op"), count(passes.len(), "pass"))
        };
        note(&one_line(&format!("{}: {signature}", case.name)));
        note(&format!("Reduced from {} to {}", size(&case.text), size(&reduced)));
        return Ok(reduced);
    }
    bail!(
        "{} does not fail on this target, so there is nothing to keep; `mlirfuzz replay` tells more",
        path.display()
    )
}

fn reduce_campaign(target: &Target, dir: &Path, limits: Limits, jobs: usize) -> Result<()> {
    let store = BugStore::open(dir)?.with_limits(limits);
    store.damaged().iter().for_each(|message| note(&format!("warning: {message}")));
    let bugs = store.unreduced()?;
    let bar = ProgressBar::new(bugs.len() as u64);
    let mut skipped = 0;
    reduce_all(target, &store, &bugs, limits, jobs, |bug, result| {
        bar.inc(1);
        match result {
            Err(error) if error.is::<TargetChanged>() => return Err(error),
            Err(error) => {
                skipped += 1;
                bar.suspend(|| note(&one_line(&format!("{}: skipped: {error:#}", bug.folder.display()))));
            }
            Ok(()) => {}
        }
        Ok(())
    })?;
    bar.finish_and_clear();
    ensure!(skipped < bugs.len().max(1), "none of the bugs in {} could be reduced", dir.display());
    print(&format!("Reduced {}, skipped {skipped}\n", count(bugs.len() - skipped, "bug")))
}
