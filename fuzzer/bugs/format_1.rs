//! Reads the `bug.json` of a campaign folder of format 1, which knew one build and had no steps.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::bug::{Bug, Build, LOG_FILE, REPORT_FILE, REPRO_FILE, Rate, Recipe, Sighting, with_args};
use super::log;
use super::shape::Shape;
use super::verdict::Verdict;
use crate::ir::{ToolStep, read_text};
use crate::oracle::{Signature, crash};
use crate::tool::opt;

#[derive(Deserialize)]
struct Record {
    signature: Signature,
    verifies: bool,
    shape: Shape,
    seed: Option<u64>,
    reduced: bool,
    recipe: Option<OneCommand>,
    rate: Option<Rate>,
    gone: bool,
    version: String,
    #[serde(default)]
    build: String,
    found_at: u64,
}

#[derive(Deserialize)]
struct OneCommand {
    program: String,
    flags: Vec<String>,
}

/// What the record lacks is taken from the texts beside it, as far as they still tell.
pub fn read(folder: &Path, record: &str) -> Result<Bug> {
    let old: Record = serde_json::from_str(record)?;
    let text = |name| read_text(&folder.join(name)).unwrap_or_default();
    let (report, log) = (text(REPORT_FILE), text(LOG_FILE));
    let kind = old.signature.kind;
    let target_args = target_args(&old, &report).unwrap_or_default();
    let assertions = kind.needs_assertions || !report.contains(", built without assertions");
    let build = Build { fingerprint: old.build, version: old.version, assertions };
    let mut builds = vec![Sighting { build, verdict: Verdict::Happens { renamed: None } }];
    if old.gone {
        // Which build lacked it was not recorded.
        let build = Build { fingerprint: String::new(), version: "unknown".into(), assertions };
        builds.push(Sighting { build, verdict: Verdict::DoesNotHappen { declined: None } });
    }
    let recipe = |OneCommand { program, flags }| Recipe {
        program,
        steps: vec![ToolStep { tool: opt::NAME.into(), flags }],
    };
    Ok(Bug {
        folder: folder.into(),
        is_of_older_format: true,
        signature: old.signature,
        input: REPRO_FILE.into(),
        steps: kind.oracle().steps().into_iter().map(|step| with_args(step, &target_args)).collect(),
        target_args,
        verifies: old.verifies,
        shape: old.shape,
        seed: old.seed,
        // The generator that made the seed's case is no more.
        seed_options: None,
        reduced: old.reduced,
        recipe: old.recipe.map(recipe),
        rate: old.rate,
        found_at: old.found_at,
        builds,
        stack: log::stack(&crash::log::frames(&log)),
    })
}

/// The report's command was the tool, the user's arguments, the bug's own flags, and `a.mlir`.
fn target_args(old: &Record, report: &str) -> Option<Vec<String>> {
    let mut words = shlex::split(report.split_once("```sh\n")?.1.lines().next()?)?;
    let own_flags = match &old.recipe {
        Some(recipe) => recipe.flags.len(),
        None => usize::from(old.signature.kind.name() != "text-round-trip"),
    };
    words.truncate(words.iter().position(|word| word == "a.mlir")?.checked_sub(own_flags)?);
    Some(words.get(1..)?.to_vec())
}
