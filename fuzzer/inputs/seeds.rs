//! Turns users' files into cases that can be mutated.

use std::path::Path;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::read;
use super::loaded::{Input, Loaded};
use crate::bugs;
use crate::ir::{CaseText, Program, RawCase};
use crate::oracle::crash::signature_of_run;
use crate::tool::diagnostic::first_error;
use crate::tool::{Outcome, Run, Runner, RunnerOptions, Target, opt};

/// The cases at `path` in generic form, which [`Case::parse`](crate::ir::Case::parse) reads. A campaign folder
/// gives its corpus too.
pub fn load(target: &Target, path: &Path) -> Result<Loaded> {
    let mut loaded = read(target, path)?;
    if bugs::is_campaign(path) && path.join("corpus").is_dir() {
        loaded.extend(read(target, &path.join("corpus"))?);
    }
    let mut texts = Vec::new();
    for input in std::mem::take(&mut loaded.cases) {
        match CaseText::of(&input.case) {
            Ok(text) => texts.push((input, text)),
            Err(error) => loaded.skip(&input.name, format!("{error:#}")),
        }
    }
    let mut seen = FxHashSet::default();
    let programs: Vec<_> =
        texts.iter().map(|(_, text)| &*text.program).filter(|it| seen.insert(*it)).collect();
    let generic = in_generic_form(target, &programs)?;
    for (input, text) in &texts {
        match &generic[&*text.program] {
            Ok(program) => {
                let case = text.with_program(program).under([opt::generic_step()]);
                loaded.cases.push(Input { case, ..input.clone() });
            }
            Err(reason) => loaded.skip(&input.name, reason.clone()),
        }
    }
    Ok(loaded)
}

/// Each program's generic form, or why it has none. Only those in custom syntax cost a run.
fn in_generic_form<'a>(
    target: &Target,
    programs: &[&'a str],
) -> Result<FxHashMap<&'a str, Result<String, String>>> {
    let (generic, custom): (Vec<&str>, Vec<&str>) =
        programs.iter().partition(|text| Program::parse(text).is_ok());
    let mut forms: FxHashMap<_, _> = generic.into_iter().map(|text| (text, Ok(text.to_string()))).collect();
    let mut runner = Runner::new(target, RunnerOptions::default());
    for batch in custom.chunks(200) {
        let cases: Vec<RawCase> =
            batch.iter().map(|&text| CaseText::bare(text).under([opt::generic_step()])).collect();
        forms.extend(batch.iter().copied().zip(runner.run(&cases)?.into_iter().map(printed_program)));
    }
    Ok(forms)
}

fn printed_program(run: Run) -> Result<String, String> {
    if let Some(signature) = signature_of_run(&run) {
        return Err(format!("it crashes the target before any pass: {signature}"));
    }
    match run.outcome {
        Outcome::Fine => match Program::parse(&run.printed()) {
            Ok(program) => Ok(program.to_string()),
            Err(error) => Err(format!("its generic form cannot be read: {error:#}")),
        },
        Outcome::Timeout | Outcome::OutOfMemory => {
            Err("the target needs too much time or memory to read it".into())
        }
        _ => Err(format!("the target rejects it: {}", first_error(&run.stderr))),
    }
}
