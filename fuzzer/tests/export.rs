//! `mlirfuzz export`, with its tests run by the real lit.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

use crate::common::{case, mlirfuzz, target};
use crate::crashes::{self, CAST, HARMLESS, VERIFIER, campaign, lab, outcome, record_new};

fn export(campaign: &Path, out: &Path, flags: &[&str]) -> String {
    let (status, output) = outcome(mlirfuzz().arg("export").arg(campaign).arg("--out").arg(out).args(flags));
    assert_eq!(status, 0, "{output}");
    output
}

/// lit's result for each test, in the order of their names.
pub fn lit(tests: &Path) -> Vec<String> {
    let mut command = Command::new("lit");
    command.args(["--show-all", "-j1", "--order=lexical"]).arg(tests).env("MLIR_OPT", target().path());
    let output = outcome(&mut command).1;
    output.lines().filter_map(|line| Some(line.split_once(": mlirfuzz :: ")?.0.to_string())).collect()
}

#[test]
fn a_test_fails_while_its_bug_lives_and_passes_once_it_is_fixed() {
    let (dir, out) = (tempdir().unwrap(), tempdir().unwrap());
    let out = out.path().join("my tests");
    let [fold, cast, verifier] = campaign(dir.path());
    crashes::store(dir.path()).replace_case(&mut lab(target()), &cast, &cast.case().unwrap(), true).unwrap();
    assert!(export(dir.path(), &out, &[]).contains("Crash tests: 3 added, 0 already there"));
    assert_eq!(lit(&out), ["FAIL"; 3]);
    assert!(outcome(mlirfuzz().arg("replay").arg(&out)).1.contains("still crashes: 3"));

    // In place of fixes: one program now compiles, and one gets a diagnostic.
    let path = |bug: &mlirfuzz::bugs::Bug| out.join(format!("crashes/{}.mlir", bug.signature.folder_name()));
    for (bug, from, to) in [(&cast, "vector<2xf16>", "f16"), (&verifier, "dma_start", "yield")] {
        fs::write(path(bug), fs::read_to_string(path(bug)).unwrap().replace(from, to)).unwrap();
    }
    fs::remove_file(path(&fold)).unwrap();
    assert!(export(dir.path(), &out, &["--xfail"]).contains("Crash tests: 1 added, 2 already there"));
    let mut results = lit(&out);
    results.sort();
    assert_eq!(results, ["PASS", "PASS", "XFAIL"]);
}

#[test]
fn text_in_a_program_is_no_directive_to_lit() {
    let (dir, out) = (tempdir().unwrap(), tempdir().unwrap());
    let marker = dir.path().join("marker");
    let program =
        format!("module attributes {{a.b = \"RUN: touch {} #\"}} {{\n{VERIFIER}}}\n", marker.display());
    record_new(&crashes::store(dir.path()), &program, "");
    export(dir.path(), out.path(), &["--xfail"]);
    assert_eq!(lit(out.path()), ["XFAIL"]);
    let test = fs::read_dir(out.path().join("crashes")).unwrap().next().unwrap().unwrap();
    assert_eq!(fs::read_to_string(test.path()).unwrap().matches("RUN:").count(), 1);
}

#[test]
fn the_distilled_corpus_drops_repeats_and_grows_only_by_what_is_new() {
    let (dir, out) = (tempdir().unwrap(), tempdir().unwrap());
    crashes::store(dir.path());
    let corpus = dir.path().join("corpus");
    fs::create_dir(&corpus).unwrap();
    for copy in 0..6 {
        let text = case(&HARMLESS.replace("@f", &format!("@f{copy}")), "canonicalize");
        fs::write(corpus.join(format!("{copy}.mlir")), text).unwrap();
    }
    fs::write(corpus.join("crash.mlir"), case(CAST, "convert-math-to-apfloat")).unwrap();
    assert!(export(dir.path(), out.path(), &[]).contains("Corpus tests: 1 added, 0 already there"));
    fs::write(corpus.join("new.mlir"), case(HARMLESS, "convert-to-llvm")).unwrap();
    assert!(export(dir.path(), out.path(), &[]).contains("Corpus tests: 1 added, 1 already there"));
    assert_eq!(lit(out.path()), ["PASS"; 2]);
}
