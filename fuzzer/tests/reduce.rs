//! `mlirfuzz reduce`, on single cases and on campaign folders.

use std::fs;
use std::path::Path;

use mlirfuzz::bugs::Shape;
use mlirfuzz::oracle::Signature;
use mlirfuzz::oracle::crash::signature_of_run;
use tempfile::tempdir;

use crate::common::{self, case, mlirfuzz, target};
use crate::crashes::{self, CAST, FOLD, HARMLESS, campaign, outcome, record_new, run};

/// The crash of [`CAST`], inside a loop, behind a branch and a call, on odd types.
const BURIED: &str = r#"
memref.global "private" @unused : memref<4xi7> = dense<3>
func.func private @helper(%a: i32) -> i32 {
  %r = arith.muli %a, %a : i32
  return %r : i32
}
func.func @f(%a: vector<37xbf16>, %n: index, %go: i1, %x: i32) -> (vector<37xbf16>, i32) attributes {some.note} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = func.call @helper(%x) : (i32) -> i32
  cf.cond_br %go, ^work(%a : vector<37xbf16>), ^done(%a, %y : vector<37xbf16>, i32)
^work(%b: vector<37xbf16>):
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%v = %b, %s = %y) -> (vector<37xbf16>, i32) {
    %w = math.fma %v, %b, %a fastmath<fast> : vector<37xbf16>
    %t = arith.addi %s, %x : i32
    scf.yield %w, %t : vector<37xbf16>, i32
  }
  cf.br ^done(%r#0, %r#1 : vector<37xbf16>, i32)
^done(%v: vector<37xbf16>, %z: i32):
  return %v, %z : vector<37xbf16>, i32
}
"#;

fn reduce_file(path: &Path) -> String {
    let dir = tempdir().unwrap();
    let out = dir.path().join("small.mlir");
    let (status, output) = outcome(mlirfuzz().arg("reduce").arg(path).arg("-o").arg(&out));
    assert_eq!(status, 0, "{output}");
    fs::read_to_string(out).unwrap()
}

fn reduce(text: &str) -> String {
    let dir = tempdir().unwrap();
    fs::write(dir.path().join("a.mlir"), text).unwrap();
    reduce_file(&dir.path().join("a.mlir"))
}

fn crash(text: &str) -> Signature {
    signature_of_run(&run(text)).expect(text)
}

#[test]
fn all_that_does_not_matter_goes_and_the_rest_becomes_ordinary() {
    let original = case(BURIED, "cse,canonicalize{top-down=false},convert-math-to-apfloat,symbol-dce");
    let small = reduce(&original);
    assert_eq!(crash(&small), crash(&original));
    let shape = Shape::of(&small);
    assert_eq!(shape.passes, ["convert-math-to-apfloat"]);
    assert_eq!(Vec::from_iter(shape.dialects), ["func", "math"], "{small}");
    assert!(small.contains("math.fma %arg") && small.contains(" : vector<4xf32>"), "{small}");
    assert!(
        ["some.note", "fastmath", "->", "^bb", "index"].iter().all(|gone| !small.contains(gone)),
        "{small}"
    );
}

#[test]
fn a_pass_that_only_prepares_the_crash_is_run_ahead() {
    let hidden = "func.func @f(%a: vector<2xf16>) -> vector<2xf16> {
      %m = arith.mulf %a, %a fastmath<contract> : vector<2xf16>
      %r = arith.addf %m, %a fastmath<contract> : vector<2xf16>
      return %r : vector<2xf16>
    }";
    let small = reduce(&case(hidden, "math-uplift-to-fma,convert-math-to-apfloat"));
    assert_eq!(Shape::of(&small).passes, ["convert-math-to-apfloat"]);
    assert!(small.contains("math.fma") && !small.contains("arith."), "{small}");
}

#[test]
fn a_case_that_the_target_cannot_read_shrinks_as_text() {
    let original = case(
        &format!("{HARMLESS}func.func @g() {{\n  \"affine.dma_start\"() : () -> ()\n  return\n}}"),
        "cse",
    );
    let small = reduce(&original);
    assert_eq!(crash(&small), crash(&original));
    assert!(!small.contains("addi") && Shape::of(&small).passes.is_empty(), "{small}");
}

#[test]
#[cfg_attr(not(feature = "with-shared-files"), ignore = "needs $MLIRFUZZ_SHARED")]
fn a_thousand_ops_become_a_few() {
    let path = common::shared("large-crashes/01.mlir");
    let small = reduce_file(&path);
    assert_eq!(crash(&small), crash(&fs::read_to_string(path).unwrap()));
    assert!(Shape::of(&small).ops <= 10 && Shape::of(&small).passes.len() == 1, "{small}");
}

#[test]
fn a_campaign_is_reduced_in_place_and_only_once() {
    let dir = tempdir().unwrap();
    let store = crashes::store(dir.path());
    let buried = record_new(&store, BURIED, "cse,convert-math-to-apfloat");
    record_new(&store, FOLD, "cse,canonicalize");
    let reduce = || outcome(mlirfuzz().arg("reduce").arg(dir.path()).args(["--jobs", "2"]));
    assert_eq!(reduce(), (0, "Reduced 2 bugs, skipped 0\n".into()));
    let now = store.get(&buried.signature).unwrap();
    assert_eq!((now.reduced, now.verifies, now.shape.ops), (true, true, 3));
    assert_eq!(crash(&crashes::repro(&now)), buried.signature);
    assert_eq!(reduce(), (0, "Reduced 0 bugs, skipped 0\n".into()));
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn bugs_that_another_target_lacks_are_left_as_they_are() {
    let other = common::needed(common::DEBIAN_22);
    let dir = tempdir().unwrap();
    let bug = record_new(&crashes::store(dir.path()), FOLD, "sccp");
    let record = || fs::read(bug.folder.join("bug.json")).unwrap();
    let before = record();
    let (status, output) = outcome(mlirfuzz().arg("reduce").arg(dir.path()).arg("--mlir-opt").arg(other));
    assert_eq!((status, output.contains("does not happen on this target")), (2, true), "{output}");
    assert_eq!(record(), before);
}

#[test]
fn bad_input_gets_a_message_and_nothing_is_written() {
    let dir = tempdir().unwrap();
    let path = |name: &str| dir.path().join(name);
    let refuses = |input: &str, out: &str, message: &str| {
        let (status, output) = outcome(mlirfuzz().arg("reduce").arg(path(input)).arg("-o").arg(path(out)));
        assert_eq!((status, output.contains(message), path(out).exists()), (2, true, false), "{output}");
    };
    fs::write(path("fine.mlir"), case(HARMLESS, "cse")).unwrap();
    fs::write(path("crash.mlir"), case(CAST, "convert-math-to-apfloat")).unwrap();
    fs::write(path("unsafe.mlir"), case(CAST, "snapshot-op-locations")).unwrap();
    refuses("absent.mlir", "out", "cannot read");
    refuses("fine.mlir", "out", "does not fail");
    refuses("unsafe.mlir", "out", "its pipeline is refused");
    refuses("crash.mlir", "absent/out", "no such folder");
    refuses("", "out", "is not a campaign folder");
    campaign(&path("campaign"));
    refuses("campaign", "out", "in place");
}

#[test]
fn our_own_finds_still_give_their_signatures() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/regressions");
    let count = mlirfuzz::inputs::read(target(), &tests).unwrap().cases.len();
    let output = outcome(mlirfuzz().arg("replay").arg(tests)).1;
    assert!(count >= 24 && output.contains(&format!("{count} cases; still crashes: {count}\n")), "{output}");
}
