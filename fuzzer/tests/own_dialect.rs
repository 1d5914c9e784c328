//! Tools and dialects that no shipped table knows, fuzzed as docs/own-dialect.md says.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mlirfuzz::bugs::{self, Bug};
use mlirfuzz::oracle::{Kind, crash};
use tempfile::tempdir;

use crate::common::{mlirfuzz, needed, open};
use crate::import::import;
use crate::learn::{finish, learn, verified_programs};

const IREE_STAGES: [&str; 9] = [
    "--iree-common-input-transformation-pipeline",
    "--iree-abi-transformation-pipeline",
    "--iree-hal-device-assignment-pipeline=target-devices=local",
    "--iree-global-optimization-transformation-pipeline",
    "--iree-dispatch-creation-pipeline",
    "--iree-flow-transformation-pipeline",
    "--iree-stream-transformation-pipeline",
    "--iree-hal-transformation-pipeline",
    "--iree-vm-transformation-pipeline",
];

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzzer/tests").join(path)
}

fn ledger_opt(flags: &[&str]) -> PathBuf {
    let mut build = Command::new(fixture("ledger/build"));
    finish(build.arg(env!("CARGO_TARGET_TMPDIR")).args(flags), 0).lines().last().unwrap().into()
}

fn campaign(tool: &Path, tables: &Path, flags: &str) -> Vec<Bug> {
    let out = tables.join("campaign");
    let mut command = mlirfuzz();
    command.args("run --seed 1 --jobs 1 --without reduction,findings".split(' ')).args(flags.split(' '));
    finish(command.arg("--out").arg(&out).arg("--mlir-opt").arg(tool).arg("--grammar").arg(tables), 0);
    bugs::list(&out).unwrap().bugs
}

#[track_caller]
fn assert_found(bugs: &[Bug], pass: &str, kind: Kind) {
    let is_it = |bug: &Bug| bug.verifies && bug.signature.kind == kind && bug.signature.place.contains(pass);
    assert!(bugs.iter().any(is_it), "{:#?}", Vec::from_iter(bugs.iter().map(|bug| &bug.signature)));
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn imported_tables_find_the_faulty_pass() {
    let (tool, tables) = (ledger_opt(&[]), tempdir().unwrap());
    assert!(import(&fixture("ledger/Ledger.td"), tables.path()).status.success());
    assert_found(
        &campaign(&tool, tables.path(), "--dialects ledger --runs 300"),
        "MarkWidths",
        crash::SIGNAL,
    );
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn learned_tables_find_the_faulty_pass_with_a_type_that_no_example_has() {
    let (tool, tables) = (ledger_opt(&[]), tempdir().unwrap());
    finish(learn(&fixture("ledger/examples"), tables.path()).arg("--mlir-opt").arg(&tool), 0);
    let bugs = campaign(&tool, tables.path(), "--dialects ledger --runs 300 --without mutation");
    assert_found(&bugs, "MarkWidths", crash::SIGNAL);
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn a_sanitizer_build_shows_the_use_after_free() {
    let (tool, tables) = (ledger_opt(&["-fsanitize=address"]), tempdir().unwrap());
    finish(learn(&fixture("ledger/examples"), tables.path()).arg("--mlir-opt").arg(&tool), 0);
    let bugs = campaign(&tool, tables.path(), "--dialects ledger --runs 30 --passes ledger-drop-audits");
    assert_found(&bugs, "DropAudits", crash::SANITIZER);
}

#[test]
fn irees_dialects_are_learned_from_what_its_pipelines_print() {
    const DIALECTS: &str = "flow,stream,hal,util,vm";
    let (tool, dir) = (needed("MLIRFUZZ_TEST_IREE_OPT"), tempdir().unwrap());
    let mut input = fixture("iree/model.mlir");
    for (number, stage) in IREE_STAGES.iter().enumerate() {
        let output = dir.path().join(format!("{number}.mlir"));
        let mut command = Command::new(&tool);
        command.args([stage, "--iree-hal-local-target-device-backends=vmvx"]);
        finish(command.arg(&input).arg("-o").arg(&output), 0);
        input = output;
    }
    finish(learn(dir.path(), dir.path()).args(["--dialects", DIALECTS, "--mlir-opt"]).arg(&tool), 0);
    let programs = verified_programs(&open(&tool), dir.path(), DIALECTS);
    assert!(programs.len() >= 60, "only {} verify", programs.len());
    for dialect in DIALECTS.split(',') {
        let table = fs::read_to_string(dir.path().join(format!("{dialect}.learned"))).unwrap();
        assert!(table.matches("\nexample ").count() >= 10, "{table}");
        assert!(programs.iter().any(|program| program.contains(&format!("\"{dialect}."))));
    }
    campaign(&tool, dir.path(), &format!("--dialects {DIALECTS} --runs 300 --without coverage,seeds"));
    let corpus = walkdir::WalkDir::new(dir.path().join("campaign/corpus")).into_iter().flatten();
    let kept = String::from_iter(corpus.flat_map(|entry| fs::read_to_string(entry.path())));
    assert!(DIALECTS.split(',').all(|dialect| kept.contains(&format!("\"{dialect}."))));
}
