//! `mlirfuzz grammar learn`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cli::options::TargetOptions;
use crate::cli::output::{Status, note, print, printable};
use crate::fit::learn::{Learned, Learner, Sample};
use crate::grammar::suggestion;
use crate::inputs;
use crate::ir::{CaseText, Program, read_text};
use crate::support::files::write_atomically;
use crate::support::text::{count, shorten};
use crate::tool::Target;

const EXAMPLES: &str = "\
Example:
  mlirfuzz grammar learn test/Dialect/Toy --mlir-opt build/bin/toy-opt --dialects toy --out tables

Writes DIALECT.learned for each dialect, replacing what was learned earlier. Other files are kept.";

const MESSAGE_LENGTH: usize = 160;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Lit tests or plain .mlir files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder to write the tables to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Learn only these dialects [default: all that the examples use]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    dialects: Vec<String>,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let target = args.target.open()?;
    let samples = read_samples(&args.paths, &target)?;
    let mut learner = Learner::new(&samples, &target)?;
    let mut dialects = learner.dialects();
    ensure!(!dialects.is_empty(), "found no program with ops of this target; name yours with --mlir-opt");
    for name in &args.dialects {
        let near = suggestion(name, dialects.iter().copied());
        ensure!(dialects.contains(&**name), "no example has an op of a dialect `{name}`{near}");
    }
    dialects.retain(|name| args.dialects.is_empty() || args.dialects.iter().any(|wanted| wanted == name));
    let path_of = |dialect: &str| args.out.join(format!("{dialect}.learned"));
    dialects.iter().try_for_each(|dialect| check_replaceable(&path_of(dialect)))?;
    std::fs::create_dir_all(&args.out).with_context(|| format!("cannot create {}", args.out.display()))?;
    let mut learned_any = false;
    for dialect in dialects {
        let (learned, path) = (learner.learn(dialect)?, path_of(dialect));
        if learned.op_count() > 0 {
            write_atomically(&path, learned.to_string().as_bytes())?;
            let (ops, examples) =
                (count(learned.op_count(), "op"), count(learned.example_count(), "example"));
            print(&format!("{}: {ops}, {examples}\n", path.display()))?;
            learned_any = true;
        }
        for (op, reason) in &learned.missed {
            print(&printable(&format!("  not learned: {op}: {}\n", shorten(reason, MESSAGE_LENGTH))))?;
        }
    }
    ensure!(learned_any, "the target accepts none of the examples");
    Ok(Status::Done)
}

/// Each distinct program, with all the pipelines that are run on it.
fn read_samples(paths: &[PathBuf], target: &Target) -> Result<Vec<Sample>> {
    let mut pipelines: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for path in paths {
        let loaded = inputs::load(target, path)?;
        for (number, cause, example) in loaded.skips_by_cause() {
            let particulars = shorten(&example.reason[cause.len()..], MESSAGE_LENGTH);
            note(&format!("skipped {number}: {cause}, such as {}{particulars}", example.name));
        }
        for input in loaded.cases {
            let CaseText { program, pipeline, .. } = CaseText::of(&input.case)?;
            pipelines.entry(program).or_default().push(pipeline);
        }
    }
    let sample = |(text, pipelines): (String, _)| Ok(Sample { program: Program::parse(&text)?, pipelines });
    pipelines.into_iter().map(sample).collect()
}

fn check_replaceable(path: &Path) -> Result<()> {
    let is_ours = || read_text(path).is_ok_and(|text| text.starts_with(Learned::HEADER));
    ensure!(
        path.symlink_metadata().is_err() || is_ours(),
        "{} was not written by `grammar learn`; move it, or name another folder",
        path.display()
    );
    Ok(())
}
