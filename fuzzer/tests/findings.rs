//! Failures that are not crashes: which cases count, and what becomes of them.

use std::fs;
use std::time::Duration;

use mlirfuzz::bugs::{Bug, BugStore, Recorded};
use mlirfuzz::oracle::{Kind, Lab};
use mlirfuzz::tool::Limits;
use tempfile::tempdir;

use crate::bug_store::follow_report;
use crate::common::{case, mlirfuzz, raw, target};
use crate::crashes::{self, HARMLESS, outcome};

/// `convert-func-to-emitc` makes a return of a type that EmitC lacks.
pub const RETURNS_VECTOR: &str =
    "func.func @g(%a: vector<1xi32>) -> vector<1xi32> { return %a : vector<1xi32> }\n";
/// The custom syntax has one type for two values that may differ.
const TWO_TYPES: &str = r#"func.func @g(%a: vector<1x2xi16>, %b: f32) {
  %r = "rocdl.cvt.scalef32.pk.bf8.f32"(%a, %b, %b, %b) <{dstLoHiSel = true}> : (vector<1x2xi16>, f32, f32, f32) -> vector<2xi16>
  return
}
"#;
/// Bytecode forgets that the two ids are one.
const LOST_IN_BYTECODE: &str =
    "func.func private @g() attributes {a = distinct[0]<>, b = #llvm.access_group<id = distinct[0]<>>}\n";
const COPY: &str = "func.func @g(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.copy ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
";
/// These undo each other without end.
const MORPH: &str = "linalg-morph-ops{named-to-generic=true generic-to-named=true}";

/// Has the oracle of a kind examine a case, and gives the bug if it saves a new one.
pub fn find(store: &BugStore, kind: &str, program: &str, passes: &str) -> Option<Bug> {
    let mut lab = Lab::new(target(), Limits { time: Duration::from_secs(1), ..Limits::default() }, true);
    let failure =
        Kind::named(kind).unwrap().oracle().examine(&mut lab, &raw(&case(program, passes))).unwrap()?;
    match store.offer(&mut lab, failure, None).unwrap() {
        Recorded::New(bug) => Some(*bug),
        _ => None,
    }
}

#[test]
fn findings_are_saved_reduced_and_replayed() {
    let dir = tempdir().unwrap();
    let store = crashes::store(dir.path());
    let (invalid, unreadable) = (format!("{HARMLESS}{RETURNS_VECTOR}"), format!("{HARMLESS}{TWO_TYPES}"));
    let invalid = find(&store, "invalid-output", &invalid, "cse,convert-func-to-emitc,sccp").unwrap();
    assert_eq!(
        invalid.title(),
        "[mlir] --convert-func-to-emitc makes invalid IR: operand N must be type supported by EmitC"
    );
    assert!(find(&store, "invalid-output", RETURNS_VECTOR, "convert-func-to-emitc").is_none());
    let unreadable = find(&store, "text-round-trip", &unreadable, "cse").unwrap();
    assert_eq!(unreadable.signature.place, "rocdl.cvt.scalef32.pk.bf8.f32");

    assert_eq!(outcome(mlirfuzz().arg("reduce").arg(dir.path())).0, 0);
    for (bug, error) in [(invalid, "must be type supported by EmitC"), (unreadable, "expects different type")]
    {
        assert!(bug.folder.starts_with(dir.path().join("findings")));
        assert!(!crashes::repro(&bug).contains("addi"));
        assert!(follow_report(&bug).contains(error));
    }
    let (status, output) = outcome(mlirfuzz().arg("replay").arg(dir.path()));
    assert_eq!((status, output.contains("2 cases; still fails: 2")), (1, true), "{output}");
}

#[test]
fn the_test_of_a_finding_fails_until_it_is_fixed_or_its_input_is_refused() {
    let (dir, out) = (tempdir().unwrap(), tempdir().unwrap());
    let store = crashes::store(dir.path());
    find(&store, "invalid-output", RETURNS_VECTOR, "convert-func-to-emitc").unwrap();
    find(&store, "text-round-trip", TWO_TYPES, "").unwrap();
    find(&store, "bytecode-round-trip", LOST_IN_BYTECODE, "").unwrap();
    find(&store, "hang", COPY, MORPH).unwrap();
    let said = outcome(mlirfuzz().arg("export").arg(dir.path()).arg("--out").arg(out.path())).1;
    assert!(said.contains("Finding tests: 4 added"), "{said}");
    assert_eq!(crate::export::lit(out.path()), ["FAIL"; 4]);
    let said = outcome(mlirfuzz().args(["replay", "--timeout", "1s"]).arg(out.path())).1;
    assert!(said.contains("4 cases; still fails: 4"), "{said}");

    // In place of fixes.
    for program in [HARMLESS, "no.such_op"] {
        let paths = fs::read_dir(out.path().join("findings")).unwrap().map(|entry| entry.unwrap().path());
        for test in paths.filter(|path| path.is_file()) {
            let text = fs::read_to_string(&test).unwrap();
            let run_lines = text.lines().filter(|line| line.starts_with("// RUN:"));
            fs::write(&test, Vec::from_iter(run_lines.chain([program])).join("\n")).unwrap();
        }
        assert_eq!(crate::export::lit(out.path()), ["PASS"; 4]);
    }
}

#[test]
fn a_hang_is_pinned_on_its_pass() {
    let dir = tempdir().unwrap();
    let store = crashes::store(dir.path());
    let hang = find(&store, "hang", COPY, &format!("cse,{MORPH},sccp")).unwrap();
    assert_eq!((hang.signature.kind.name(), &*hang.signature.place), ("hang", "linalg-morph-ops"));
    assert!(fs::read_to_string(hang.folder.join("stderr.txt")).unwrap().contains("after 1s of CPU time"));
}

#[test]
fn sound_cases_and_passes_that_decline_are_no_findings() {
    let dir = tempdir().unwrap();
    let store = crashes::store(dir.path());
    for kind in Kind::all() {
        assert!(find(&store, kind.name(), HARMLESS, "canonicalize").is_none());
    }
    let declined = case(HARMLESS, "transform-interpreter");
    assert_eq!(crashes::run(&declined).outcome, mlirfuzz::tool::Outcome::PassFailed);
    assert!(find(&store, "invalid-output", HARMLESS, "transform-interpreter").is_none());
    // Slow, but by the program's own wish.
    assert!(find(&store, "hang", &COPY.replace("<4x", "<400000x"), MORPH).is_none());
}
