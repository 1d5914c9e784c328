//! The cases that a campaign starts from: the built-in ones, the user's, and strangers in `corpus/`.

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use super::message::note;
use super::plan::{Part, Setup};
use super::store::checkpoint::corpus_files;
use super::store::entry::Kind;
use super::store::folder::Folder;
use crate::inputs::{self, Input, Loaded};
use crate::support::text::count;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/corpus/seeds");

/// Large cases run slowly, and so do their mutants.
const MAX_SEED_BYTES: usize = 64 << 10;

/// The seeds' texts, in generic form. Tells the user which of theirs were skipped, and why.
pub fn load(setup: &Setup) -> Result<Vec<String>> {
    let (plan, folder) = (&setup.plan, Folder::at(&setup.plan.out));
    let mut seeds = Vec::new();
    let text = |input: Input| input.case.text().into_owned();
    // The built-in seeds are of all dialects. Those that an older target rejects are no news.
    if plan.uses(Part::Seeds) && plan.settings.dialects.is_empty() {
        let place = folder.scratch();
        BUILT_IN.extract(&place).with_context(|| format!("cannot write to {}", place.display()))?;
        seeds.extend(inputs::load(&setup.target, &place)?.cases.into_iter().map(text));
    }
    let strangers = corpus_files(&folder)?.into_iter().filter(|(_, name)| Kind::of_file(name).is_none());
    let mut own = Loaded::default();
    for path in plan.seeds.iter().cloned().chain(strangers.map(|(path, _)| path)) {
        own.extend(inputs::load(&setup.target, &path)?);
    }
    for input in own.cases.extract_if(.., |input| input.case.input.len() > MAX_SEED_BYTES) {
        let reason = format!("it is over {} KB in generic form", MAX_SEED_BYTES >> 10);
        own.skipped.push(inputs::Skipped { name: input.name, reason });
    }
    if !plan.seeds.is_empty() || !own.skipped.is_empty() {
        note(&format!("{} taken, {} skipped", count(own.cases.len(), "seed"), own.skipped.len()));
    }
    for (number, _, example) in own.skips_by_cause() {
        note(&format!("  {number} like {}: {}", example.name, example.reason));
    }
    seeds.extend(own.cases.into_iter().map(text));
    Ok(seeds)
}
