//! Bug folders: what is saved, when, and what survives.

use std::fs;
use std::process::Command;

use mlirfuzz::bugs::{Bug, Recorded};
use mlirfuzz::oracle::Failure;
use mlirfuzz::oracle::crash::{STACK_OVERFLOW, signature_of_log};
use tempfile::tempdir;

use crate::common::{self, case, raw, target};
use crate::crashes::{
    self, CAST, FOLD, HARMLESS, VERIFIER, campaign, failure, lab, outcome, record, record_new,
};

fn file(bug: &Bug, name: &str) -> String {
    fs::read_to_string(bug.folder.join(name)).unwrap()
}

/// Follows `report.md` as a maintainer would, and gives what the tool printed.
pub fn follow_report(bug: &Bug) -> String {
    let report = file(bug, "report.md");
    let block =
        |language| report.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0;
    let dir = tempdir().unwrap();
    fs::write(dir.path().join("a.mlir"), block("mlir")).unwrap();
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", block("sh")]).current_dir(&dir).env("PATH", target().path().parent().unwrap());
    outcome(shell.env("LLVM_DISABLE_SYMBOLIZATION", "1")).1
}

#[test]
fn a_new_bug_is_saved_whole_and_its_report_is_true() {
    let dir = tempdir().unwrap();
    let [fold, cast, verifier] = campaign(dir.path());
    assert_eq!([fold.verifies, cast.verifies, verifier.verifies], [true, true, false]);
    assert_eq!(
        cast.title(),
        "[mlir] --convert-math-to-apfloat crashes in FmaOpToAPFloatConversion::matchAndRewrite: cast<FloatType> failed"
    );
    assert_eq!(file(&fold, "repro.mlir"), case(FOLD, "canonicalize"));
    assert_eq!(signature_of_log(&file(&fold, "stderr.txt")).unwrap(), fold.signature);
    assert!(file(&fold, "report.md").contains("mlirfuzz --seed 7"));
    assert!(follow_report(&fold).contains(&fold.signature.message));
}

#[test]
fn one_bug_through_several_passes_and_workers_has_one_folder() {
    let dir = tempdir().unwrap();
    let outcomes = std::thread::scope(|scope| {
        let worker = |passes| {
            let store = crashes::store(dir.path());
            scope.spawn(move || record(&store, FOLD, passes))
        };
        ["canonicalize", "sccp", "cse,inline"].map(worker).map(|thread| thread.join().unwrap())
    });
    assert_eq!(
        outcomes.iter().filter(|outcome| matches!(outcome, Recorded::New(_))).count(),
        1,
        "{outcomes:?}"
    );
    assert_eq!(fs::read_dir(dir.path().join("crashes")).unwrap().count(), 1);
}

#[test]
fn a_signature_that_never_confirms_is_given_up() {
    let dir = tempdir().unwrap();
    let store = crashes::store(dir.path());
    let crash = failure(&case(FOLD, "sccp"));
    let offer = |failure| store.offer(&mut lab(target()), failure, None).unwrap();
    for _ in 0..255 {
        let phantom = Failure { case: raw(&case(HARMLESS, "sccp")), ..crash.clone() };
        assert!(matches!(offer(phantom), Recorded::Unconfirmed));
    }
    // This one would confirm, were it tried.
    assert!(matches!(offer(crash), Recorded::Unconfirmed));
    assert!(store.bugs().unwrap().is_empty());
}

#[test]
fn a_sample_that_verifies_replaces_one_that_does_not() {
    let dir = tempdir().unwrap();
    let bug = record_new(&crashes::store(dir.path()), FOLD, "sccp");
    let mut unverified = bug.clone();
    unverified.verifies = false;
    fs::write(bug.folder.join("bug.json"), serde_json::to_vec(&unverified).unwrap()).unwrap();
    fs::write(bug.folder.join("notes.txt"), "mine").unwrap();
    let store = crashes::store(dir.path());
    assert!(matches!(record(&store, FOLD, "canonicalize"), Recorded::Improved(_)));
    assert!(matches!(record(&store, FOLD, "sccp"), Recorded::Known));
    assert_eq!(store.get(&bug.signature).unwrap().shape.passes, ["canonicalize"]);
    assert_eq!(file(&bug, "notes.txt"), "mine");
}

#[test]
fn a_reduced_bug_gets_custom_syntax_and_plain_flags() {
    let dir = tempdir().unwrap();
    let store = crashes::store(dir.path());
    let bug = record_new(&store, FOLD, "cse,canonicalize");
    assert!(
        !store
            .replace_case(&mut lab(target()), &bug, &raw(&case(CAST, "convert-math-to-apfloat")), false)
            .unwrap()
    );
    assert_eq!(store.unreduced().unwrap().len(), 1);
    let smaller = case(FOLD, "canonicalize{max-iterations=2 top-down=false}");
    assert!(store.replace_case(&mut lab(target()), &bug, &raw(&smaller), true).unwrap());
    let report = file(&bug, "report.md");
    assert!(report.contains("mlir-opt --canonicalize='max-iterations=2 top-down=false' a.mlir"), "{report}");
    assert!(report.contains("math.ipowi %true, %true : i1"), "{report}");
    assert!(follow_report(&bug).contains(&bug.signature.message));
    assert!(store.unreduced().unwrap().is_empty());
}

#[test]
fn a_flaky_crash_is_marked_with_its_rate() {
    let dir = tempdir().unwrap();
    // No real crash is flaky on demand: this launcher lets every other reproducer through.
    let (launcher, toggle) = (dir.path().join("flaky-opt"), dir.path().join("toggle"));
    let skip = format!("if rm '{0}' 2>/dev/null; then exit 0; fi; touch '{0}'", toggle.display());
    let tool = target().path().display();
    common::script(
        &launcher,
        &format!("if [ \"$*\" = --run-reproducer ]; then {skip}; fi\nexec '{tool}' \"$@\""),
    );
    let flaky = common::open(&launcher);
    let store = crashes::store(dir.path());
    let bug = record_new(&store, VERIFIER, "");
    fs::write(&toggle, "").unwrap();
    store.replace_case(&mut lab(&flaky), &bug, &bug.case().unwrap(), true).unwrap();
    assert!(store.get(&bug.signature).unwrap().is_flaky());
    assert!(file(&bug, "report.md").contains("recurred in 10 of 20 runs"));
}

#[test]
fn a_stack_overflow_has_one_signature_and_a_bounded_log() {
    let nested =
        |depth| format!("module attributes {{a.b = {}{}}} {{}}\n", "[".repeat(depth), "]".repeat(depth));
    let dir = tempdir().unwrap();
    let store = crashes::store(dir.path());
    let bug = record_new(&store, &nested(100_000), "");
    assert_eq!((bug.signature.kind, bug.verifies), (STACK_OVERFLOW, false));
    assert!(matches!(record(&store, &format!("module {{ {} }}", nested(120_001)), ""), Recorded::Known));
    assert!(file(&bug, "stderr.txt").len() < 33_000);
}

#[test]
fn damaged_folders_are_set_aside_and_named() {
    let dir = tempdir().unwrap();
    let [fold, cast, verifier] = campaign(dir.path());
    fs::write(fold.folder.join("bug.json"), "{\"signa").unwrap();
    fs::write(cast.folder.join("repro.mlir"), "").unwrap();
    let store = crashes::store(dir.path());
    assert!(store.damaged().iter().any(|message| message.contains(&fold.signature.folder_name())));
    assert_eq!(store.damaged().len(), 2);
    assert!(dir.path().join("damaged").join(fold.signature.folder_name()).join("repro.mlir").exists());
    assert!(store.get(&verifier.signature).is_some() && store.get(&fold.signature).is_none());
    record_new(&store, FOLD, "sccp");
}

#[test]
fn a_failed_or_interrupted_write_leaves_no_half_folder() {
    let dir = tempdir().unwrap();
    let store = crashes::store(dir.path());
    let (staging, text) = (dir.path().join(".staging"), case(FOLD, "sccp"));
    fs::write(&staging, "in the way").unwrap();
    assert!(store.offer(&mut lab(target()), failure(&text), None).is_err());
    assert!(store.bugs().unwrap().is_empty());
    fs::remove_file(&staging).unwrap();
    fs::create_dir(&staging).unwrap();
    fs::write(staging.join("stray"), "left by a killed worker").unwrap();
    let bug = record_new(&store, FOLD, "sccp");
    assert_eq!(fs::read_dir(bug.folder).unwrap().count(), 4);
}
