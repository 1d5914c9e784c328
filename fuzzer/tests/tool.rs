//! Running cases: the fast way must tell what a plain process tells.

use std::time::Duration;

use mlirfuzz::fit::generator_for;
use mlirfuzz::generate::Settings;
use mlirfuzz::grammar::Grammar;
use mlirfuzz::ir::Anchor;
use mlirfuzz::tool::{Limits, Outcome, Run, Runner, RunnerOptions, Target};

use crate::common::{case, open, optional, script, target};

const FINE: &str = "func.func @f(%a: i32) -> i32 { %b = arith.addi %a, %a : i32\n return %b : i32 }";

fn run_all(target: &Target, options: RunnerOptions, cases: &[String]) -> Vec<Run> {
    let mut runner = Runner::new(target, options).unwrap();
    assert_eq!(runner.notice(), None);
    runner.run(&Vec::from_iter(cases.iter().map(String::as_str))).unwrap()
}

/// No integer type is that wide, and the pass does not check.
fn crashing() -> String {
    case(
        "func.func @f(%a: index) -> index { return %a : index }",
        "convert-func-to-llvm{index-bitwidth=99999999}",
    )
}

fn unrolled(times: u64) -> String {
    let program = format!(
        "func.func @f(%m: memref<f32>, %v: f32) {{ affine.for %i = 0 to {times} {{ affine.store %v, %m[] : memref<f32> }}\n return }}"
    );
    case(&program, "func.func(affine-loop-unroll{unroll-factor=-1})")
}

#[test]
fn each_outcome_is_pinned_on_its_own_case() {
    let failing = case("func.func @f() { return }", "transform-interpreter");
    let cases = [
        case(FINE, "cse"),
        crashing(),
        case("func.func @f() -> i1 { return }", "cse"),
        failing,
        unrolled(1 << 30),
        case(FINE, "cse"),
    ];
    for fork in [true, false] {
        let limits = Limits { time: Duration::from_millis(400), ..Limits::default() };
        let runs = run_all(target(), RunnerOptions { limits, fork, ..RunnerOptions::default() }, &cases);
        let crash = Outcome::Crash { signal: libc::SIGABRT };
        let expected =
            [Outcome::Fine, crash, Outcome::Rejected, Outcome::PassFailed, Outcome::Timeout, Outcome::Fine];
        assert_eq!(Vec::from_iter(runs.iter().map(|run| run.outcome)), expected, "fork: {fork}");
        assert!(runs[1].stderr.contains("Assertion"));
        assert!(
            runs[1]
                .frames
                .iter()
                .any(|frame| frame.function.as_deref().is_some_and(|name| name.contains("mlir::")))
        );
    }
}

#[test]
fn a_memory_hog_is_stopped() {
    let limits = Limits { time: Duration::from_secs(60), memory_mb: 100 };
    let runs = run_all(
        target(),
        RunnerOptions { limits, ..RunnerOptions::default() },
        &[unrolled(1 << 30), case(FINE, "cse")],
    );
    assert_eq!((runs[0].outcome, runs[1].outcome), (Outcome::OutOfMemory, Outcome::Fine));
}

#[test]
fn coverage_and_rewinding_change_no_outcome() {
    let generator =
        generator_for(Grammar::load(&[]).unwrap().into(), Settings::default(), target(), &|_| {}).unwrap();
    let cases: Vec<String> = (0..120).map(|seed| generator.case_from_seed(seed).to_string()).collect();
    let limits = Limits { time: Duration::from_secs(1), ..Limits::default() };
    let fast =
        run_all(target(), RunnerOptions { limits, coverage: true, ..RunnerOptions::default() }, &cases);
    let plain = run_all(target(), RunnerOptions { limits, fork: false, ..RunnerOptions::default() }, &cases);
    for ((fast, plain), case) in fast.iter().zip(&plain).zip(&cases) {
        assert_eq!(fast.outcome, plain.outcome, "{case}");
    }
}

#[test]
fn a_block_is_credited_once_to_the_case_that_reached_it() {
    let others = ["MLIRFUZZ_TEST_DEBIAN_19", "MLIRFUZZ_TEST_DEBIAN_22"].into_iter().filter_map(optional);
    for target in others.map(|path| open(&path)).chain([target().clone()]) {
        let cases = ["cse", "cse", "cse", "convert-arith-to-llvm"].map(|passes| case(FINE, passes));
        let runs = run_all(&target, RunnerOptions { coverage: true, ..RunnerOptions::default() }, &cases);
        let new = Vec::from_iter(runs.iter().map(|run| run.new_blocks));
        assert!(new[0] > 500 && new[2] == 0 && new[3] > 500, "{new:?} on {}", target.path().display());
    }
}

#[test]
fn a_probe_finds_passes_options_and_anchors() {
    let info = target().info();
    let pass = |name: &str| info.passes.iter().find(|pass| pass.name == name).unwrap();
    assert!(info.assertions && info.dialects.iter().any(|name| name == "tosa"));
    assert_eq!(pass("cse").anchor, Anchor::Any);
    assert_eq!(pass("affine-scalrep").anchor, Anchor::Op("func.func".into()));
    assert_eq!(pass("tosa-to-linalg").anchor, Anchor::Interface);
    assert!(pass("canonicalize").options.iter().any(|option| option.name == "top-down"));
}

#[test]
fn a_launcher_script_in_a_path_with_spaces_serves_as_a_target() {
    let folder = tempfile::Builder::new().prefix("my tools").tempdir().unwrap();
    let launcher = folder.path().join("an opt");
    script(&launcher, &format!("'{}' \"$@\"", target().path().display()));
    let runs = run_all(&open(&launcher), RunnerOptions::default(), &[crashing(), case(FINE, "cse")]);
    assert!(matches!(runs[0].outcome, Outcome::Crash { .. }) && runs[1].outcome == Outcome::Fine);
}
