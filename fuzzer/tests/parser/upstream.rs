//! MLIR's own tests, through the parser and the printer.

use std::collections::BTreeMap;
use std::process::Command;

use mlirfuzz::ir::{CaseText, Program, read_text};
use mlirfuzz::tool::{Outcome, Runner, RunnerOptions, opt};

use crate::common::{shared, target};

/// What the target prints for each program that it accepts.
fn printed<'a>(runner: &mut Runner, programs: impl IntoIterator<Item = &'a String>) -> Vec<Option<String>> {
    let step = opt::step_with(&[opt::PRINT_GENERIC, "--allow-unregistered-dialect"]);
    let cases = Vec::from_iter(programs.into_iter().map(|text| CaseText::bare(text).under([step.clone()])));
    let runs = runner.run(&cases).unwrap();
    runs.into_iter().map(|run| (run.outcome == Outcome::Fine).then(|| run.printed().into())).collect()
}

#[test]
#[cfg_attr(not(feature = "with-shared-files"), ignore = "needs $MLIRFUZZ_SHARED")]
fn every_accepted_chunk_comes_out_the_same_to_the_target() {
    let archive = shared("upstream-tests/mlir-tests.tar.xz");
    let dir = tempfile::tempdir().unwrap();
    assert!(Command::new("tar").arg("-xf").arg(archive).current_dir(&dir).status().unwrap().success());
    let mut chunks = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&dir).into_iter().flatten() {
        if entry.path().extension().is_some_and(|ending| ending == "mlir") {
            let text = read_text(entry.path()).unwrap_or_default();
            for (number, chunk) in text.split("\n// -----").enumerate() {
                let name = format!("{}, chunk {number}", entry.path().display());
                let program = chunk.trim_start_matches('-');
                chunks.extend(CaseText::parse(program).ok().map(|text| (name, text.program)));
            }
        }
    }
    let mut runner = Runner::new(target(), RunnerOptions::default());
    let generic = printed(&mut runner, chunks.values());
    let accepted = Vec::from_iter(chunks.keys().zip(generic).filter_map(|(name, text)| Some((name, text?))));
    let reprint = |(name, text): &(_, String)| match Program::parse(text) {
        Ok(program) => program.to_string(),
        Err(error) => panic!("{name}: {error:#}\n{text}"),
    };
    let again = printed(&mut runner, &Vec::from_iter(accepted.iter().map(reprint)));
    let (mut changed, mut unstable) = (Vec::new(), 0);
    for ((name, first), ours) in
        accepted.iter().zip(again).filter(|((_, first), ours)| ours.as_ref() != Some(first))
    {
        // The target does not read back all that it prints; then ours must fare as its own text does.
        if printed(&mut runner, [first])[0] == ours {
            unstable += 1;
        } else {
            changed.push(name);
        }
    }
    println!(
        "{} chunks, {} accepted, {unstable} that the target itself alters",
        chunks.len(),
        accepted.len()
    );
    assert!(changed.is_empty(), "{changed:#?}");
    assert!(accepted.len() > chunks.len() / 2 && unstable < accepted.len() / 50);
}
