//! What each build shows of a bug.

use std::fs;
use std::path::Path;

use mlirfuzz::bugs::{Bug, Verdict};
use mlirfuzz::oracle::{Doubt, Lab};
use mlirfuzz::tool::{Limits, Target};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::common::{self, DEBIAN_22, case, mlirfuzz, needed, open, target};
use crate::crashes::{CAST, FOLD, HARMLESS, campaign, outcome, record, record_new, store};
use crate::findings::{RETURNS_VECTOR, find};
use mlirfuzz::bugs::Recorded;

/// The main target under another fingerprint.
fn rebuilt(dir: &Path) -> Target {
    common::script(&dir.join("opt"), &format!("exec '{}' \"$@\"", target().path().display()));
    open(&dir.join("opt"))
}

fn recheck(dir: &Path, bug: &mut Bug, on: &Target) -> Verdict {
    store(dir).recheck(&mut Lab::new(on, Limits::default(), true), bug).unwrap()
}

fn record_of(bug: &Bug) -> Value {
    serde_json::from_slice(&fs::read(bug.folder.join("bug.json")).unwrap()).unwrap()
}

#[test]
fn a_record_holds_its_input_steps_and_stack() {
    let dir = tempdir().unwrap();
    let record = record_of(&record_new(&store(dir.path()), CAST, "convert-math-to-apfloat"));
    assert_eq!(
        [&record["input"], &record["steps"]],
        [&json!("repro.mlir"), &json!([["mlir-opt", "--run-reproducer"]])]
    );
    let functions = record["stack"].as_array().unwrap().iter().map(|frame| frame["function"].to_string());
    assert!(String::from_iter(functions).contains("FmaOpToAPFloatConversion::matchAndRewrite"), "{record}");
    assert_eq!(record["builds"][0]["verdict"], "happens");
}

#[test]
fn only_a_case_that_passes_is_gone_until_it_returns() {
    let dir = tempdir().unwrap();
    let (other, [mut fold, mut cast, mut verifier]) = (rebuilt(dir.path()), campaign(dir.path()));
    assert_eq!(store(dir.path()).unchecked(target()).unwrap().len(), 0);
    assert_eq!(store(dir.path()).unchecked(&other).unwrap().len(), 3);
    assert!(recheck(dir.path(), &mut fold, &other).happens());

    // In place of builds that differ.
    fs::write(fold.folder.join("repro.mlir"), case(HARMLESS, "sccp")).unwrap();
    fs::write(cast.folder.join("repro.mlir"), case(FOLD, "sccp")).unwrap();
    fs::write(verifier.folder.join("repro.mlir"), case("arith.renamed", "cse")).unwrap();
    let verdicts = [&mut fold, &mut cast, &mut verifier].map(|bug| recheck(dir.path(), bug, &other));
    assert_eq!(verdicts[0], Verdict::DoesNotHappen { declined: None });
    assert_eq!(verdicts[1], Verdict::HappensDifferently { signature: fold.signature.clone() });
    assert!(matches!(verdicts[2], Verdict::CannotBeTold { doubt: Doubt::DoesNotParse(_) }));
    assert_eq!([&fold, &cast, &verifier].map(|bug| record_of(bug)["gone"] == true), [true, false, false]);
    assert_eq!(fold.builds.len(), 2);

    assert!(matches!(record(&store(dir.path()), FOLD, "sccp"), Recorded::Improved(_)));
    assert!(!store(dir.path()).get(&fold.signature).unwrap().is_gone());
}

#[test]
fn findings_are_rechecked_like_crashes() {
    let dir = tempdir().unwrap();
    let other = rebuilt(dir.path());
    let mut bug =
        find(&store(dir.path()), "invalid-output", RETURNS_VECTOR, "convert-func-to-emitc").unwrap();
    assert!(recheck(dir.path(), &mut bug, &other).happens());
    fs::write(bug.folder.join("repro.mlir"), case(HARMLESS, "convert-func-to-emitc")).unwrap();
    recheck(dir.path(), &mut bug, &other);
    assert!(bug.is_gone());
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn a_build_without_assertions_cannot_tell() {
    let dir = tempdir().unwrap();
    let mut bug = record_new(&store(dir.path()), FOLD, "sccp");
    let said = outcome(mlirfuzz().arg("replay").arg(dir.path()).arg("--mlir-opt").arg(needed(DEBIAN_22))).1;
    assert!(said.contains("cannot be told: this build has no assertions"), "{said}");
    let verdict = recheck(dir.path(), &mut bug, &open(&needed(DEBIAN_22)));
    assert!(matches!(verdict, Verdict::CannotBeTold { .. }) && !bug.is_gone(), "{verdict:?}");
}

#[test]
fn a_bug_that_another_build_names_otherwise_stays_one_bug() {
    let dir = tempdir().unwrap();
    let real = record_new(&store(dir.path()), FOLD, "sccp");
    // As a stripped build would have saved it.
    let mut stripped = real.clone();
    (stripped.signature.place, stripped.builds[0].build.fingerprint) =
        ("opt+0x1234".into(), "stripped".into());
    stripped.folder = real.folder.with_file_name(stripped.signature.folder_name());
    fs::rename(&real.folder, &stripped.folder).unwrap();
    fs::write(stripped.folder.join("bug.json"), serde_json::to_vec(&stripped).unwrap()).unwrap();

    let known = mlirfuzz::inputs::Known::load(target(), &[dir.path().into()]).unwrap();
    assert!(known.holds(&real));
    assert!(outcome(mlirfuzz().arg("replay").arg(dir.path())).1.contains("still crashes: 1"));
    let verdict = recheck(dir.path(), &mut stripped, target());
    assert_eq!(verdict, Verdict::Happens { renamed: Some(real.signature) });
    assert!(matches!(record(&store(dir.path()), FOLD, "canonicalize"), Recorded::Known));
    assert_eq!(outcome(mlirfuzz().arg("reduce").arg(dir.path())), (0, "Reduced 1 bug, skipped 0\n".into()));
}
