//! `mlirfuzz report`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use serde_json::{Value, json};

use super::output::{Status, note, print};
use crate::bugs::{self, Bug, rank};
use crate::campaign::Folder;
use crate::oracle::Kind;
use crate::report::{Progress, html};
use crate::support::text::{count, one_line, shorten};

const EXAMPLES: &str = "\
Examples:
  mlirfuzz report campaign                        the best bugs first; also writes campaign/report.html
  mlirfuzz report campaign --pass canonicalize    only those with this pass
  mlirfuzz report campaign --dialect tosa --kind assertion --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A campaign folder
    dir: PathBuf,
    /// Only bugs whose pipeline has one of these passes
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pass: Vec<String>,
    /// Only bugs whose program has an op of one of these dialects
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    dialect: Vec<String>,
    /// Only failures of these kinds
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = PossibleValuesParser::new(Kind::all().map(Kind::name)))]
    kind: Vec<String>,
    /// How many to list [default: 20, or all with --json]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

impl Args {
    fn selects(&self, bug: &Bug) -> bool {
        let allows =
            |names: &[String], has: &dyn Fn(&String) -> bool| names.is_empty() || names.iter().any(has);
        allows(&self.pass, &|pass| bug.shape.passes.contains(pass))
            && allows(&self.dialect, &|dialect| bug.shape.dialects.contains(dialect))
            && allows(&self.kind, &|kind| kind == bug.signature.kind.name())
    }
}

pub fn run(args: Args) -> Result<Status> {
    Folder::at(&args.dir).check_format()?;
    let bugs::Listing { mut bugs, damaged } = bugs::list(&args.dir)?;
    for (folder, reason) in damaged {
        note(&format!("warning: {} is damaged ({reason})", folder.display()));
    }
    let all = bugs.len();
    bugs.retain(|bug| args.selects(bug));
    rank::sort(&mut bugs);
    if args.json {
        let rows: Vec<_> = bugs.iter().take(args.top.unwrap_or(usize::MAX)).map(as_json).collect();
        print(&format!("{:#}\n", Value::from(rows)))?;
    } else {
        print(&totals(&bugs, all))?;
        print(&ranking(&bugs, args.top.unwrap_or(20)))?;
    }
    let progress = Progress::load(&args.dir).unwrap_or_else(|error| {
        note(&format!("warning: the page has no plots: {error:#}"));
        Progress::default()
    });
    html::write(&args.dir, &progress)?;
    note(&format!("Wrote {}", args.dir.join(html::FILE).display()));
    Ok(Status::Done)
}

fn totals(bugs: &[Bug], all: usize) -> String {
    let live = || bugs.iter().filter(|bug| !bug.is_gone());
    let crashes = || live().filter(|bug| bug.signature.kind.is_crash());
    let mut line = format!(
        "{} ({} on valid input), {}",
        count(crashes().count(), "crash"),
        crashes().filter(|bug| bug.verifies).count(),
        count(live().count() - crashes().count(), "other finding"),
    );
    let others = [
        (live().filter(|bug| !bug.reduced).count(), "not yet reduced"),
        (bugs.len() - live().count(), "gone since a rebuild"),
        (live().filter(|bug| !bug.still_happens()).count(), "not shown as before by the last build"),
        (all - bugs.len(), "filtered out"),
    ];
    for (number, label) in others.into_iter().filter(|(number, _)| *number > 0) {
        line += &format!("; {number} {label}");
    }
    line + "\n"
}

/// The first `top` of `bugs`, three lines each.
pub fn ranking(bugs: &[Bug], top: usize) -> String {
    let mut text = String::new();
    for (index, bug) in bugs.iter().take(top).enumerate() {
        let mut notes = vec![if bug.verifies { "valid input" } else { "unverified input" }.to_string()];
        notes.push(count(bug.shape.ops, "op"));
        notes.extend(bug.shape.oddities.iter().cloned());
        notes.extend(
            bug.rate.filter(|_| bug.is_flaky()).map(|rate| format!("flaky ({}/{})", rate.crashes, rate.runs)),
        );
        notes.extend(bug.standing().map(String::from));
        let title = shorten(bug.title().trim_start_matches("[mlir] "), 200);
        let folder = one_line(&bug.folder.display().to_string());
        text +=
            &format!("\n{:>4}. {title}\n      {}\n      {folder}\n", index + 1, one_line(&notes.join(", ")));
    }
    if bugs.len() > top {
        text += &format!("\nand {} more\n", bugs.len() - top);
    }
    text
}

fn as_json(bug: &Bug) -> Value {
    json!({
        "title": bug.title(),
        "folder": bug.folder.to_string_lossy(),
        "worth": rank::worth(bug),
        "signature": bug.signature,
        "verifies": bug.verifies,
        "passes": bug.shape.passes,
        "dialects": bug.shape.dialects,
        "ops": bug.shape.ops,
        "oddities": bug.shape.oddities,
        "reduced": bug.reduced,
        "rate": bug.rate,
        "gone": bug.is_gone(),
        "builds": bug.builds,
        "seed": bug.seed,
        "version": bug.last_shown().map(|seen| &seen.build.version),
    })
}
