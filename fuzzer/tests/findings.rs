//! Failures that are not crashes: which cases count, and what becomes of them.

use std::fs;
use std::time::Duration;

use mlirfuzz::tool::Limits;
use mlirfuzz::triage::findings::{Suspect, Suspicion, investigate};
use mlirfuzz::triage::lab::Lab;
use mlirfuzz::triage::{Bug, BugStore, Kind, Recorded};
use tempfile::tempdir;

use crate::bug_store::follow_report;
use crate::common::{case, mlirfuzz, target};
use crate::crashes::{HARMLESS, outcome};

/// `convert-func-to-emitc` makes a return of a type that EmitC lacks.
pub const RETURNS_VECTOR: &str =
    "func.func @g(%a: vector<1xi32>) -> vector<1xi32> { return %a : vector<1xi32> }\n";
/// The custom syntax has one type for two values that may differ.
const TWO_TYPES: &str = r#"func.func @g(%a: vector<1x2xi16>, %b: f32) {
  %r = "rocdl.cvt.scalef32.pk.bf8.f32"(%a, %b, %b, %b) <{dstLoHiSel = true}> : (vector<1x2xi16>, f32, f32, f32) -> vector<2xi16>
  return
}
"#;
const COPY: &str = "func.func @g(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.copy ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
";
/// These undo each other without end.
const MORPH: &str = "linalg-morph-ops{named-to-generic=true generic-to-named=true}";

fn check(store: &BugStore, suspicion: Suspicion, program: &str, passes: &str) -> Option<Bug> {
    let mut lab = Lab::new(target(), Limits { time: Duration::from_secs(1), ..Limits::default() }, true);
    let suspect = Suspect { suspicion, case_text: case(program, passes).into(), seed: None };
    match investigate(&mut lab, store, &suspect).unwrap()? {
        Recorded::New(bug) => Some(*bug),
        _ => None,
    }
}

#[test]
fn findings_are_saved_reduced_and_replayed() {
    let dir = tempdir().unwrap();
    let store = BugStore::open(dir.path()).unwrap();
    let (invalid, unreadable) = (format!("{HARMLESS}{RETURNS_VECTOR}"), format!("{HARMLESS}{TWO_TYPES}"));
    let invalid =
        check(&store, Suspicion::InvalidOutput, &invalid, "cse,convert-func-to-emitc,sccp").unwrap();
    assert_eq!(
        invalid.title(),
        "[mlir] --convert-func-to-emitc makes invalid IR: operand N must be type supported by EmitC"
    );
    assert!(check(&store, Suspicion::InvalidOutput, RETURNS_VECTOR, "convert-func-to-emitc").is_none());
    let unreadable = check(&store, Suspicion::Text, &unreadable, "cse").unwrap();
    assert_eq!(unreadable.signature.place, "rocdl.cvt.scalef32.pk.bf8.f32");

    assert_eq!(outcome(mlirfuzz().arg("reduce").arg(dir.path())).0, 0);
    for (bug, error) in [(invalid, "must be type supported by EmitC"), (unreadable, "expects different type")]
    {
        assert!(bug.folder.starts_with(dir.path().join("findings")));
        assert!(!bug.repro().unwrap().contains("addi"));
        assert!(follow_report(&bug).contains(error));
    }
    let (status, output) = outcome(mlirfuzz().arg("replay").arg(dir.path()));
    assert_eq!((status, output.contains("2 cases; still fails: 2")), (1, true), "{output}");
}

#[test]
fn a_hang_is_pinned_on_its_pass() {
    let dir = tempdir().unwrap();
    let store = BugStore::open(dir.path()).unwrap();
    let hang = check(&store, Suspicion::Exhaustion, COPY, &format!("cse,{MORPH},sccp")).unwrap();
    assert_eq!((hang.signature.kind, &*hang.signature.place), (Kind::Hang, "linalg-morph-ops"));
    assert!(fs::read_to_string(hang.folder.join("stderr.txt")).unwrap().contains("after 1s of CPU time"));
}

#[test]
fn sound_cases_and_passes_that_decline_are_no_findings() {
    let dir = tempdir().unwrap();
    let store = BugStore::open(dir.path()).unwrap();
    for suspicion in Suspicion::ALL {
        assert!(check(&store, suspicion, HARMLESS, "canonicalize").is_none());
    }
    let declined = case(HARMLESS, "transform-interpreter");
    assert_eq!(crate::crashes::run(&declined).outcome, mlirfuzz::tool::Outcome::PassFailed);
    assert!(check(&store, Suspicion::InvalidOutput, HARMLESS, "transform-interpreter").is_none());
    // Slow, but by the program's own wish.
    assert!(check(&store, Suspicion::Exhaustion, &COPY.replace("<4x", "<400000x"), MORPH).is_none());
}
