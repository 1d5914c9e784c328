//! `mlirfuzz replay`, and reading users' files as seeds and as known bugs.

use std::fs;
use std::path::Path;

use mlirfuzz::inputs::{self, Known};
use mlirfuzz::ir::Case;
use tempfile::tempdir;

use crate::common::{self, case, mlirfuzz, target};
use crate::crashes::{self, CAST, FOLD, HARMLESS, campaign, outcome};

fn replay(path: &Path) -> (i32, String) {
    outcome(mlirfuzz().arg("replay").arg(path))
}

fn replay_text(name: &str, text: &str) -> (i32, String) {
    let dir = tempdir().unwrap();
    fs::write(dir.path().join(name), text).unwrap();
    replay(&dir.path().join(name))
}

#[test]
fn each_bug_of_a_campaign_gets_its_verdict() {
    let dir = tempdir().unwrap();
    let [fold, cast, verifier] = campaign(dir.path());
    let (status, output) = replay(dir.path());
    assert_eq!((status, output.contains("3 cases; still crashes: 3")), (1, true), "{output}");
    fs::write(fold.folder.join("repro.mlir"), crashes::repro(&cast)).unwrap();
    fs::write(cast.folder.join("repro.mlir"), case(HARMLESS, "cse")).unwrap();
    fs::write(verifier.folder.join("repro.mlir"), case("arith.renamed", "cse")).unwrap();
    let output = replay(dir.path()).1;
    for (bug, verdict) in
        [(fold, "crashes differently"), (cast, "passes now"), (verifier, "no longer parses")]
    {
        assert!(output.contains(&format!("{}: {verdict}", bug.folder.display())), "{output}");
    }
}

#[test]
fn a_report_replays_however_it_was_saved() {
    let dir = tempdir().unwrap();
    let [_, cast, _] = campaign(dir.path());
    let log = fs::read_to_string(cast.folder.join("stderr.txt")).unwrap();
    let plain = format!(
        "It breaks.\n\n$ bin/mlir-opt a.mlir \\\n  -convert-math-to-apfloat\n\n{CAST}\nTrace:\n{log}"
    );
    let forms = [
        fs::read_to_string(cast.folder.join("report.md")).unwrap(),
        format!("\u{feff}{}", plain.replace(' ', "\u{a0}").replace('\n', "\r\n")),
        format!("<table><tr><td>Issue</td></tr></table><pre>{plain}</pre>"),
        format!(
            "<html><pre>{}</pre></html>",
            plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        ),
        plain.lines().map(|line| format!("> {line}\n")).collect(),
    ];
    for form in forms {
        let (status, output) = replay_text("issue.txt", &form);
        assert_eq!((status, output.contains(": still crashes: ")), (1, true), "{output}\n{form}");
    }
}

#[test]
#[cfg_attr(not(feature = "with-shared-files"), ignore = "needs $MLIRFUZZ_SHARED")]
fn public_reports_reproduce_or_are_explained() {
    let reports = common::shared("bug-reports");
    let loaded = inputs::read(target(), &reports).unwrap();
    let titles: Vec<_> =
        loaded.cases.iter().map(|case| case.claim.as_ref().unwrap().signature.to_string()).collect();
    assert_eq!(titles[0], "cast<RankedTensorType> failed in tosa::TableOp::verify");
    assert_eq!(titles[1], "cast<DenseElementsAttr> failed in vector::ShuffleOp::fold");
    assert!(titles[2].ends_with("in tensor::ExtractSliceOp::inferCanonicalRankReducedResultType"));
    assert!(titles[3].ends_with("in memref::SubViewOp::inferResultType"));
    assert_eq!(titles[4], "assertion \"invalid index for shaped type\" in tosa::ReverseOp::fold");
    let older = common::needed(common::OPT_21);
    let output = outcome(mlirfuzz().arg("replay").arg(&reports).arg("--mlir-opt").arg(older)).1;
    assert!(
        output.contains("116367.txt: still crashes") && output.contains("149325.txt: still crashes"),
        "{output}"
    );
    assert_eq!(output.matches("it was: ").count(), 3, "{output}");
}

#[test]
fn lit_tests_give_a_seed_per_part_and_pipeline() {
    let dir = tempdir().unwrap();
    let test = format!(
        "// DEFINE: %{{options}} = max-iterations=1\n\
         // RUN: mlir-opt %s -split-input-file -affine-loop-unroll \\\n\
         // RUN:   --canonicalize=\"%{{options}}\" -test-absent | mlir-opt --cse | FileCheck %s --sccp\n\
         // RUN: not mlir-opt %s --pass-pipeline='builtin.module(func.func(sccp))' -verify-diagnostics\n\
         {HARMLESS}// -----\n// only a comment\n// -----\ntest.absent\n"
    );
    fs::write(dir.path().join("test.mlir"), test).unwrap();
    fs::write(dir.path().join("empty.mlir"), "").unwrap();
    let loaded = inputs::load(target(), dir.path()).unwrap();
    let pipelines: Vec<_> = loaded
        .cases
        .iter()
        .map(|input| Case::parse(&input.case.text()).unwrap().pipeline.to_string())
        .collect();
    let expected = ["func.func(affine-loop-unroll),canonicalize{max-iterations=1},cse", "func.func(sccp)"];
    assert_eq!(pipelines, expected.map(|passes| format!("builtin.module({passes})")));
    assert_eq!(loaded.cases[0].left_out, ["--test-absent"]);
    let causes: Vec<_> =
        loaded.skips_by_cause().into_iter().map(|(count, cause, _)| (count, cause)).collect();
    assert_eq!(causes, [(2, "the target rejects it"), (1, "it holds no program")]);
}

#[test]
fn nothing_in_a_file_runs_a_command_or_writes_a_file() {
    let dir = tempdir().unwrap();
    let marker = dir.path().join("marker");
    let path = marker.display();
    let flags =
        format!("--cse -o {path} --mlir-pass-pipeline-crash-reproducer={path} --load-pass-plugin={path}");
    let lit = format!("// RUN: touch {path} ; mlir-opt $(touch {path}) %s {flags} > {path}\n{HARMLESS}");
    let (status, output) = replay_text("a.mlir", &lit);
    assert_eq!((status, output.contains("--load-pass-plugin")), (0, true), "{output}");
    let snapshot = format!("snapshot-op-locations{{filename={path}}}");
    for text in [case(HARMLESS, &snapshot), format!("// RUN: mlir-opt %s -p '{snapshot}'\n{HARMLESS}")] {
        let (status, output) = replay_text("a.mlir", &text);
        assert_eq!((status, output.contains("its pipeline is refused")), (2, true), "{output}");
    }
    assert!(!marker.exists());
}

#[test]
fn bad_input_gets_a_message() {
    assert_eq!(replay(Path::new("absent.mlir")).0, 2);
    let (status, output) = replay_text("notes\u{1b}[2J.txt", "Nothing to see.");
    assert_eq!(
        (status, output.contains("holds no MLIR program"), output.contains('\u{1b}')),
        (2, true, false)
    );
}

#[test]
fn known_bugs_come_from_campaigns_logs_and_cases() {
    let dir = tempdir().unwrap();
    let [fold, cast, verifier] = campaign(dir.path());
    let known = |paths: &[&Path]| {
        let known = Known::load(target(), &paths.iter().map(Into::into).collect::<Vec<_>>()).unwrap();
        [&fold, &cast, &verifier].map(|bug| known.holds(bug))
    };
    fs::write(dir.path().join("case.mlir"), case(FOLD, "sccp")).unwrap();
    assert_eq!(known(&[dir.path()]), [true, true, true]);
    assert_eq!(known(&[&dir.path().join("case.mlir"), &cast.folder.join("stderr.txt")]), [true, true, false]);
    assert!(Known::load(target(), &[tempdir().unwrap().path().into()]).is_err());
}

#[test]
fn bytecode_is_read_through_the_target() {
    let dir = tempdir().unwrap();
    let (text, bytecode) = (tempfile::NamedTempFile::new().unwrap(), dir.path().join("sum.mlirbc"));
    fs::write(&text, "func.func @f(%a: i8) -> i8 { %b = arith.muli %a, %a : i8\n return %b : i8 }").unwrap();
    let mut writer = std::process::Command::new(target().path());
    assert!(
        writer.arg(text.path()).args(["--emit-bytecode", "-o"]).arg(&bytecode).status().unwrap().success()
    );
    fs::write(dir.path().join("torn.mlirbc"), &fs::read(&bytecode).unwrap()[..40]).unwrap();
    let seeds = inputs::load(target(), dir.path()).unwrap();
    assert_eq!((seeds.cases.len(), seeds.skipped.len()), (1, 1));
    assert!(Case::parse(&seeds.cases[0].case.text()).unwrap().to_string().contains("\"arith.muli\""));
}

#[test]
fn a_case_keeps_every_setting_of_its_reproducer() {
    // The second pass crashes on what the first leaves, which the verifier would refuse.
    let strict = case(CAST, "convert-func-to-emitc,convert-math-to-apfloat");
    assert_eq!(replay_text("a.mlir", &strict).0, 0);
    let lax = strict.replace("verify_each: true", "// why\n verify_each: false // not\n");
    let flag =
        format!("// RUN: mlir-opt %s -convert-func-to-emitc -convert-math-to-apfloat -verify-each=0\n{CAST}");
    for text in [&lax, &flag] {
        assert!(replay_text("a.mlir", text).1.contains("1 case; crashes: 1"), "{text}");
    }
    let odd = case("module {}", "transform-interpreter{debug-payload-root-tag= entry-point=a}")
        .replace("disable_threading: true", "disable_threading: false")
        .replace("verify_each: true", "verify_each: false, later: \"x\"");
    assert!(odd.contains("tag= entry"));
    assert_eq!(mlirfuzz::ir::CaseText::parse(&odd).unwrap().to_string(), odd);
}
