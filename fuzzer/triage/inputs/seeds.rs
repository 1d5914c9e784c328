//! Turns users' files into cases that can be mutated.

use std::path::Path;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Input, Loaded, read};
use crate::ir::{self, Pipeline, Program};
use crate::tool::{Outcome, Run, Runner, RunnerOptions, Target};
use crate::triage::text::first_error;
use crate::triage::{Signature, folders};

/// The cases at `path` in generic form, which [`ir::Case::parse`] reads. A campaign folder gives its
/// corpus too.
pub fn load(target: &Target, path: &Path) -> Result<Loaded> {
    let mut loaded = read(target, path)?;
    if folders::is_campaign(path) && path.join("corpus").is_dir() {
        let corpus = read(target, &path.join("corpus"))?;
        loaded.cases.extend(corpus.cases);
        loaded.skipped.extend(corpus.skipped);
    }
    let inputs = std::mem::take(&mut loaded.cases);
    let parts = inputs.iter().map(|input| ir::split_case(&input.text)).collect::<Result<Vec<_>>>()?;
    let mut seen = FxHashSet::default();
    let programs: Vec<_> =
        parts.iter().map(|(program, _)| program.as_str()).filter(|text| seen.insert(*text)).collect();
    let generic = in_generic_form(target, &programs)?;
    for (input, (program, pipeline)) in inputs.into_iter().zip(&parts) {
        match &generic[program.as_str()] {
            Ok(program) => loaded.cases.push(Input { text: ir::join_case(program, pipeline), ..input }),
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
    if !custom.is_empty() {
        let mut runner = Runner::new(target, RunnerOptions { coverage: false, ..RunnerOptions::default() })?;
        for batch in custom.chunks(200) {
            let cases: Vec<_> = batch.iter().map(|text| ir::join_case(text, &Pipeline::default())).collect();
            let runs = runner.run(&cases.iter().map(String::as_str).collect::<Vec<_>>())?;
            forms.extend(batch.iter().copied().zip(runs.into_iter().map(printed_program)));
        }
    }
    Ok(forms)
}

fn printed_program(run: Run) -> Result<String, String> {
    if let Some(signature) = Signature::of_run(&run) {
        return Err(format!("it crashes the target before any pass: {signature}"));
    }
    match run.outcome {
        Outcome::Fine => match Program::parse(&run.stdout) {
            Ok(program) => Ok(program.to_string()),
            Err(error) => Err(format!("its generic form cannot be read: {error:#}")),
        },
        Outcome::Timeout | Outcome::OutOfMemory => {
            Err("the target needs too much time or memory to read it".into())
        }
        _ => Err(format!("the target rejects it: {}", first_error(&run.stderr))),
    }
}
