//! MLIR's own tests, through the parser and the printer.

use std::collections::BTreeMap;
use std::process::Command;

use mlirfuzz::ir::{Pipeline, Program, join_case, read_text, split_case};
use mlirfuzz::tool::{Outcome, Runner, RunnerOptions};

use crate::common::{shared, target};

/// What the target prints for each program that it accepts.
fn printed<'a>(runner: &mut Runner, programs: impl IntoIterator<Item = &'a String>) -> Vec<Option<String>> {
    let cases = Vec::from_iter(programs.into_iter().map(|text| join_case(text, &Pipeline::default())));
    let runs = runner.run(&Vec::from_iter(cases.iter().map(String::as_str))).unwrap();
    runs.into_iter().map(|run| (run.outcome == Outcome::Fine).then_some(run.stdout)).collect()
}

#[test]
fn every_accepted_chunk_comes_out_the_same_to_the_target() {
    let Some(archive) = shared("upstream-tests/mlir-tests.tar.xz") else { return };
    let dir = tempfile::tempdir().unwrap();
    assert!(Command::new("tar").arg("-xf").arg(archive).current_dir(&dir).status().unwrap().success());
    let mut chunks = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&dir).into_iter().flatten() {
        if entry.path().extension().is_some_and(|ending| ending == "mlir") {
            let text = read_text(entry.path()).unwrap_or_default();
            for (number, chunk) in text.split("\n// -----").enumerate() {
                let name = format!("{}, chunk {number}", entry.path().display());
                let program = chunk.trim_start_matches('-');
                chunks.extend(split_case(program).ok().map(|(program, _)| (name, program)));
            }
        }
    }
    let mut options = RunnerOptions::default();
    options.args.push("--allow-unregistered-dialect".into());
    let mut runner = Runner::new(target(), options).unwrap();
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
