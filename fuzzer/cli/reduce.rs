//! `mlirfuzz reduce`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;

use super::options::JobOptions;
use super::output::{Status, note, print};
use super::remembered::{Settled, TriageOptions};
use crate::bugs::{self, BugStore, Shape};
use crate::campaign::{Folder, SavedOptions};
use crate::grammar::Grammar;
use crate::inputs;
use crate::ir::Traits;
use crate::reduce::{reduce_all, reduce_case};
use crate::report::issue;
use crate::support::shell;
use crate::support::text::{count, one_line};
use crate::tool::{Limits, Target, TargetChanged};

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
    options: TriageOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let (target, settled) = args.options.open(inputs::campaign_around(&args.path).as_deref())?;
    let limits = settled.options.limits.limits();
    // The tables only say which ops are functions and terminators, and structure tells most of that.
    let grammar = settled.options.cases.tables.load().or_else(|error| {
        note(&format!("warning: reducing without the campaign's own tables: {error:#}"));
        Grammar::load(&[]).map(Into::into)
    })?;
    if args.path.is_dir() {
        bugs::ensure_campaign(&args.path)?;
        ensure!(args.out.is_none(), "a campaign is reduced in place, so leave out --out");
        reduce_campaign(&target, &grammar.traits, &args.path, limits, args.jobs.count())?;
    } else {
        let folder = args.out.as_deref().and_then(Path::parent).filter(|folder| *folder != Path::new(""));
        if let Some(folder) = folder {
            ensure!(folder.is_dir(), "cannot write to {}: there is no such folder", folder.display());
        }
        let text = reduce_file(&target, &grammar.traits, &args.path, &settled)?;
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
fn reduce_file(target: &Target, traits: &Traits, path: &Path, settled: &Settled) -> Result<String> {
    let limits = settled.options.limits.limits();
    let loaded = inputs::read(target, path)?;
    if let ([], [skipped, ..]) = (&loaded.cases[..], &loaded.skipped[..]) {
        bail!("cannot reduce {}: {}", skipped.name, skipped.reason);
    }
    for case in &loaded.cases {
        let Some((signature, reduced)) = reduce_case(target, traits, limits, case)? else { continue };
        let size = |text: &str| {
            let Shape { ops, passes, .. } = Shape::of(text);
            format!("{} and {}", count(ops, "op"), count(passes.len(), "pass"))
        };
        note(&one_line(&format!("{}: {signature}", case.name)));
        note(&format!("Reduced from {} to {}", size(&case.case.text()), size(&reduced)));
        return Ok(reduced);
    }
    let words = ["mlirfuzz".into(), "replay".into(), shell::path_word(path)];
    let target_options = settled.saved_form.only(SavedOptions::is_of_target);
    let replay = shell::command(words.into_iter().chain(target_options.words()));
    bail!(
        "{} does not fail on this target, so there is nothing to keep; `{replay}` tells more",
        path.display()
    )
}

fn reduce_campaign(target: &Target, traits: &Traits, dir: &Path, limits: Limits, jobs: usize) -> Result<()> {
    Folder::at(dir).upgrade(&note)?;
    let store = BugStore::open(dir, issue::report)?;
    store.damaged().iter().for_each(|message| note(&format!("warning: {message}")));
    let bugs = store.unreduced()?;
    let bar = ProgressBar::new(bugs.len() as u64);
    let mut skipped = 0;
    reduce_all(target, traits, &store, &bugs, limits, jobs, |bug, result| {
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
