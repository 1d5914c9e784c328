//! Running cases: the fast way must tell what a plain process tells.

use std::time::Duration;

use mlirfuzz::fit::generator_for;
use mlirfuzz::generate::Settings;
use mlirfuzz::grammar::Grammar;
use mlirfuzz::ir::{Anchor, Pipeline, RawCase, ToolStep};
use mlirfuzz::oracle::crash::signature_of_run;
use mlirfuzz::tool::diagnostic::first_error;
use mlirfuzz::tool::{
    Inquiry, Limits, Outcome, Run, Runner, RunnerOptions, Target, TargetInfo, ToolKind, opt,
};

use crate::common::{DEBIAN_19, DEBIAN_22, case, needed, open, script, target};

const FINE: &str = "func.func @f(%a: i32) -> i32 { %b = arith.addi %a, %a : i32\n return %b : i32 }";

fn generic(cases: &[String]) -> Vec<RawCase> {
    cases.iter().map(|text| RawCase::new(&**text, [opt::generic_step()])).collect()
}

fn runner(target: &Target, options: RunnerOptions, coverage: bool) -> Runner {
    let runner = Runner::started(target, options, &opt::generic_step(), coverage).unwrap();
    assert_eq!(runner.notice(), None);
    runner
}

fn run_all(target: &Target, options: RunnerOptions, cases: &[String]) -> Vec<Run> {
    runner(target, options, false).run(&generic(cases)).unwrap()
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
        let runs = run_all(target(), RunnerOptions { limits, fork }, &cases);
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

/// Some passes walk a hash set of pointers. Our own runs hide that, as they are not laid out at random.
fn depends_on_addresses(case: &str) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, case).unwrap();
    let mut command = std::process::Command::new(target().path());
    command.arg(opt::RUN_REPRODUCER).arg(file.path());
    let first = command.output().unwrap().stdout;
    (0..50).any(|_| command.output().unwrap().stdout != first)
}

#[test]
fn coverage_and_rewinding_change_neither_outcome_nor_output() {
    let generator =
        generator_for(Grammar::load(&[]).unwrap().into(), Settings::default(), target(), &|_| {}).unwrap();
    let cases: Vec<String> = (0..120).map(|seed| generator.case_from_seed(seed).to_string()).collect();
    let limits = Limits { time: Duration::from_secs(1), ..Limits::default() };
    let fast = runner(target(), RunnerOptions { limits, fork: true }, true).run(&generic(&cases)).unwrap();
    let plain = run_all(target(), RunnerOptions { limits, fork: false }, &cases);
    // A checkpoint has the target take a case for one long line, which shows where a pass quotes a location.
    let position = regex::Regex::new(r"<stdin>\\22:\d+:\d+").unwrap();
    let printed = |run: &mlirfuzz::tool::Run| position.replace_all(&run.printed(), "").into_owned();
    for ((fast, plain), case) in fast.iter().zip(&plain).zip(&cases) {
        assert_eq!(fast.outcome, plain.outcome, "{case}");
        assert_eq!(signature_of_run(fast), signature_of_run(plain), "{case}");
        if !plain.outcome.is_fatal() {
            if printed(fast) != printed(plain) && !depends_on_addresses(case) {
                assert_eq!(printed(fast), printed(plain), "{case}");
            }
            assert_eq!(first_error(&fast.stderr), first_error(&plain.stderr), "{case}");
        }
    }
}

#[test]
fn output_is_whole_however_long_and_whatever_its_bytes() {
    let long = case(&format!("module attributes {{a.b = \"{}\"}} {{}}", "x".repeat(5 << 20)), "cse");
    let runs = run_all(target(), RunnerOptions::default(), &[long, case(FINE, "cse")]);
    assert!(runs.iter().all(|run| run.outcome == Outcome::Fine) && runs[0].stdout.len() > 5 << 20);

    let steps = [opt::step_with(&["--emit-bytecode"]), opt::generic_step()];
    let run = &runner(target(), RunnerOptions::default(), false)
        .run(&[RawCase::new(case(FINE, "cse"), steps)])
        .unwrap()[0];
    assert!(run.step_input.as_ref().unwrap().starts_with(b"ML\xefR"));
    assert_eq!((run.outcome, run.printed()), (Outcome::Fine, runs[1].printed()));
}

/// The least that a further tool needs.
struct Translate;

impl ToolKind for Translate {
    fn usual_name(&self) -> &'static str {
        "mlir-translate"
    }

    fn describe(&self, tool: &dyn Inquiry) -> anyhow::Result<TargetInfo> {
        anyhow::ensure!(tool.ask("--help")?.printed().contains("--mlir-to-llvmir"), "it translates nothing");
        Ok(TargetInfo::default())
    }

    fn trial(&self) -> (&'static str, Vec<String>) {
        ("module {}", vec!["--mlir-to-llvmir".into()])
    }

    fn passes_in(&self, flags: &[String], _: &TargetInfo) -> anyhow::Result<Pipeline> {
        anyhow::ensure!(flags == self.trial().1, "an unknown flag");
        Ok(Pipeline::default())
    }
}

#[test]
fn a_case_goes_through_tools_of_several_kinds_until_one_fails() {
    let both =
        target().clone().with_tool(&Translate, &target().path().with_file_name("mlir-translate"), &|_| {});
    let steps = [opt::custom_step(), ToolStep::new("mlir-translate", &["--mlir-to-llvmir"])];
    let cases = [case(FINE, "convert-to-llvm"), case(FINE, "cse"), crashing()]
        .map(|text| RawCase::new(text, steps.clone()));
    let runs = Runner::new(&both.unwrap(), RunnerOptions::default()).run(&cases).unwrap();
    let ends = Vec::from_iter(runs.iter().map(|run| (run.step, run.outcome)));
    assert_eq!(
        ends,
        [(1, Outcome::Fine), (1, Outcome::Rejected), (0, Outcome::Crash { signal: libc::SIGABRT })]
    );
    assert!(runs[0].printed().contains("define i32 @f"));
    assert_eq!(target().run_plain(&cases[0], Limits::default()).unwrap().outcome, Outcome::Refused);
}

fn assert_blocks_are_credited_once(target: &Target) {
    let cases = ["cse", "cse", "cse", "convert-arith-to-llvm"].map(|passes| case(FINE, passes));
    let runs = runner(target, RunnerOptions::default(), true).run(&generic(&cases)).unwrap();
    let new = Vec::from_iter(runs.iter().map(|run| run.new_blocks.len()));
    assert!(new[0] > 500 && new[2] == 0 && new[3] > 500, "{new:?} on {}", target.path().display());
}

#[test]
fn a_block_is_credited_once_to_the_case_that_reached_it() {
    assert_blocks_are_credited_once(target());
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn so_it_is_in_stripped_builds() {
    for variable in [DEBIAN_19, DEBIAN_22] {
        assert_blocks_are_credited_once(&open(&needed(variable)));
    }
}

#[test]
fn a_run_says_which_blocks_it_reached() {
    let mut runner = runner(target(), RunnerOptions::default(), true);
    let cases = generic(&["sccp", "cse", "sccp"].map(|passes| case(FINE, passes)));
    let functions = runner.coverage().unwrap().by_function();
    let pass = functions.iter().filter(|function| function.name.contains("SCCP::runOnOperation"));
    let pass = Vec::from_iter(pass.flat_map(|function| function.blocks.clone()));
    let first = runner.run(&cases[..1]).unwrap().remove(0);
    let reached = Vec::from_iter(first.new_blocks.into_iter().filter(|block| pass.contains(block)));
    assert!(!reached.is_empty() && reached.len() < pass.len());

    runner.coverage_mut().unwrap().watch(pass).unwrap();
    let runs = runner.run(&cases).unwrap();
    assert_eq!(Vec::from_iter(runs.iter().map(|run| &run.watched_blocks[..])), [&reached[..], &[], &reached]);
    assert_eq!(runs[2].new_blocks, [0; 0]);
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
