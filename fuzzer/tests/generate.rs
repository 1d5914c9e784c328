//! The generator and the mutators, judged by a real verifier.

use std::collections::BTreeSet;
use std::fs;
use std::sync::OnceLock;

use mlirfuzz::fit::{Verdict, Verifier, generator_for};
use mlirfuzz::generate::{Experience, Generator, Lesson, Settings};
use mlirfuzz::grammar::{Grammar, Source};
use mlirfuzz::ir::{Case, Pipeline};
use mlirfuzz::tool::Target;
use proptest::prelude::*;

use crate::common::{DEBIAN_19, OPT_21, mlirfuzz, needed, open, raw, target};

fn generator_on(target: &Target, settings: Settings) -> Generator {
    generator_for(Grammar::load(&[]).unwrap().into(), settings, target, &|_| {}).unwrap()
}

fn usual() -> &'static Generator {
    static GENERATOR: OnceLock<Generator> = OnceLock::new();
    GENERATOR.get_or_init(|| generator_on(target(), Settings::default()))
}

fn cases(generator: &Generator, count: u64) -> Vec<Case> {
    (0..count).map(|seed| generator.case_from_seed(seed)).collect()
}

fn valid_share<'c>(target: &Target, cases: impl IntoIterator<Item = &'c Case>) -> f64 {
    let verdicts =
        Verifier::new(target).unwrap().verdicts(cases.into_iter().map(|case| &case.program)).unwrap();
    verdicts.iter().filter(|verdict| **verdict == Verdict::Accepted).count() as f64 / verdicts.len() as f64
}

#[test]
fn most_default_programs_verify() {
    let share = valid_share(target(), &cases(usual(), 1000));
    assert!(share > 0.95, "{share}");
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn the_tables_fit_older_targets() {
    for path in [OPT_21, DEBIAN_19].map(needed) {
        let target = open(&path);
        let share = valid_share(&target, &cases(&generator_on(&target, Settings::default()), 500));
        assert!(share > 0.8, "{share} on {}", path.display());
    }
}

#[test]
fn the_invalid_share_is_a_dial() {
    let share = |invalid_share| {
        valid_share(
            target(),
            &cases(&generator_on(target(), Settings { invalid_share, ..Settings::default() }), 300),
        )
    };
    let (never, always) = (share(0.0), share(1.0));
    assert!(never > 0.98 && always < 0.55, "{never} and {always}");
}

/// The share of the programs that have an op whose name starts so.
fn share_with(cases: &[Case], start: &str) -> f64 {
    let has_it = |case: &&Case| {
        let mut found = false;
        case.program.root.walk(&mut |op| found |= op.name.starts_with(start));
        found
    };
    cases.iter().filter(has_it).count() as f64 / cases.len() as f64
}

const CAST: &str = "builtin.unrealized_conversion_cast";

#[test]
fn the_central_dialects_are_well_represented() {
    let cases = cases(usual(), 1000);
    for dialect in ["tosa.", "vector.", "memref.", "spirv.", "llvm."] {
        assert!(share_with(&cases, dialect) > 0.09, "{} have {dialect}", share_with(&cases, dialect));
    }
}

#[test]
fn the_cast_share_is_a_dial() {
    let share = |cast_share| {
        share_with(&cases(&generator_on(target(), Settings { cast_share, ..Settings::default() }), 500), CAST)
    };
    let (never, always) = (share(0.0), share(1.0));
    assert!(never < 0.08 && always > 0.65, "{never} and {always}");
}

#[test]
fn mixed_programs_pass_values_by_real_bridges() {
    let settings = Settings { mixed_share: 1.0, cast_share: 0.0, ..Settings::default() };
    let cases = cases(&generator_on(target(), settings), 500);
    for bridge in
        ["bufferization.to_buffer", "bufferization.to_tensor", "memref.extract_aligned", "arith.index_cast"]
    {
        assert!(share_with(&cases, bridge) > 0.02, "{} have {bridge}", share_with(&cases, bridge));
    }
    assert!(share_with(&cases, CAST) < 0.08, "{}", share_with(&cases, CAST));
    let valid = valid_share(target(), &cases);
    assert!(valid > 0.92, "{valid}");
}

#[test]
fn an_experience_that_favours_nothing_changes_no_case() {
    let (nothing, mut neutral) = (Experience::default(), Experience::default());
    // A case that earns nothing hardly moves a score, and this one names no dialect, rule or pass.
    let candidate = usual().continue_from(usual().case_from_seed(0).program, 0, &nothing);
    neutral.record(&candidate.case, &candidate.origin, &Lesson::default());
    for seed in 0..50 {
        let (first, second) = (usual().fresh(seed, &nothing), usual().fresh(seed, &neutral));
        assert!(first.origin.way != second.origin.way || first.case == second.case, "{seed}");
    }
    let ways =
        BTreeSet::from_iter((0..50).map(|seed| format!("{:?}", usual().fresh(seed, &nothing).origin.way)));
    assert_eq!(ways.len(), 4, "{ways:?}");
}

#[test]
fn settings_narrow_dialects_passes_and_size() {
    let narrowed = |size| {
        let (dialects, passes) = (vec!["index".into()], vec!["convert-index-*".into(), "cse".into()]);
        let exclude_passes = vec!["convert-index-to-spirv".into()];
        cases(
            &generator_on(
                target(),
                Settings { dialects, passes, exclude_passes, size, ..Settings::default() },
            ),
            50,
        )
    };
    let (small, large) = (narrowed(2), narrowed(60));
    let passes: BTreeSet<&str> =
        small.iter().flat_map(|case| &case.pipeline.steps).map(|step| &*step.pass).collect();
    assert_eq!(Vec::from_iter(passes), ["convert-index-to-llvm", "cse"]);
    let mut dialects = BTreeSet::new();
    large.iter().for_each(|case| case.program.root.walk(&mut |op| dialects.extend([op.dialect()])));
    assert!(dialects.is_subset(&["arith", "builtin", "func", "index", "ub"].into()), "{dialects:?}");
    let ops = |cases: &[Case]| cases.iter().map(|case| case.program.op_count()).sum::<usize>();
    assert!(ops(&large) > 8 * ops(&small));
}

#[test]
fn default_pipelines_are_safe_and_hold_no_test_pass() {
    for case in cases(usual(), 3000) {
        target().admit(&raw(&case.to_string())).unwrap();
        assert!(case.pipeline.steps.iter().all(|step| !step.pass.starts_with("test-")), "{}", case.pipeline);
    }
}

#[test]
fn every_mutator_makes_sound_programs_that_often_verify() {
    let (parents, nothing) = (cases(usual(), 400), Experience::default());
    let mut by_mutator = std::collections::BTreeMap::<&str, Vec<Case>>::new();
    for (seed, pair) in (0..8000).zip(parents.windows(2).cycle()) {
        let Some(mutant) = usual().mutate(&pair[0], &pair[1], seed, &nothing) else { continue };
        mutant.case.program.validate().unwrap();
        if let [only] = mutant.origin.mutators[..] {
            by_mutator.entry(only).or_default().push(mutant.case);
        }
    }
    assert!(by_mutator.len() >= 17, "{:?}", by_mutator.keys());
    for (mutator, mutants) in by_mutator.iter().filter(|(mutator, _)| **mutator != "insert_broken_op") {
        let share = valid_share(target(), mutants.iter().take(80));
        let least = match *mutator {
            "retype_group" => 0.25,
            "change_attribute" | "replace_element" | "replace_size" => 0.55,
            _ => 0.75,
        };
        assert!(share > least, "{share} of the programs from {mutator} verify");
    }
}

#[test]
fn a_fixed_pipeline_survives_mutation() {
    let pipeline = Pipeline::parse("builtin.module(func.func(cse))").unwrap();
    let generator =
        generator_on(target(), Settings { pipeline: Some(pipeline.clone()), ..Settings::default() });
    let (parent, donor) = (generator.case_from_seed(1), usual().case_from_seed(2));
    for mutant in (0..300).filter_map(|seed| generator.mutate(&parent, &donor, seed, &Experience::default()))
    {
        assert_eq!(mutant.case.pipeline, pipeline);
    }
}

#[test]
fn experience_steers_away_from_a_pass_that_wastes_time() {
    let runs_it = |case: &Case| case.pipeline.steps.iter().any(|step| step.pass == "canonicalize");
    let uses = |experience: &Experience| {
        (0..1500).filter(|&seed| runs_it(&usual().fresh(seed, experience).case)).count()
    };
    let mut experience = Experience::default();
    let before = uses(&experience);
    for seed in 2000..5000 {
        let candidate = usual().fresh(seed, &experience);
        let wasted = runs_it(&candidate.case);
        let lesson = Lesson { verified: true, wasted, new_blocks: u32::from(!wasted), ..Lesson::default() };
        experience.record(&candidate.case, &candidate.origin, &lesson);
    }
    assert!(uses(&experience) * 3 < before * 2, "{} after, {before} before", uses(&experience));
}

#[test]
fn a_fresh_case_that_names_a_seed_is_that_seeds_case() {
    let mut experience = Experience::default();
    let mut named = 0;
    for seed in 0..200 {
        let candidate = usual().fresh(seed, &experience);
        if let Some(seed) = candidate.origin.seed {
            assert_eq!(candidate.case, usual().case_from_seed(seed));
            named += 1;
        }
        experience.record(
            &candidate.case,
            &candidate.origin,
            &Lesson { new_blocks: (seed % 2) as u32, ..Lesson::default() },
        );
    }
    assert!(named > 10);
}

#[test]
fn an_op_that_the_target_lacks_costs_that_op_alone() {
    let tables = tempfile::tempdir().unwrap();
    let renamed =
        "declare index.renamed\n  in lhs: index\n  out result: index\n\nop index.renamed\n  weight 500\n";
    fs::write(tables.path().join("index-more.rules"), renamed).unwrap();
    let run = |arguments: &[&str]| {
        let output =
            mlirfuzz().args(arguments).args(["--dialects", "index", "--grammar"]).arg(tables.path()).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert!(run(&["gen", "--count", "20", "--no-target"]).contains("index.renamed"));
    let fitted = run(&["gen", "--count", "50"]);
    assert!(!fitted.contains("index.renamed") && fitted.contains("index.add"));
    let checked = run(&["grammar", "check"]);
    assert!(
        checked.contains("never verified: index.renamed\n") && checked.contains("24 rejected"),
        "{checked}"
    );
}

#[test]
fn a_fit_follows_the_tables_of_other_dialects() {
    let source =
        |name: &str, text: &str| Source { path: name.into(), text: text.to_owned().into(), shipped: false };
    let rules = "declare index.constant\n  attr value: Integer(index)\n  out result: Result\n\
                 declare index.sizeof\n  out result: index\n";
    let makes_constants = |result: &str| {
        let tables = [source("index.rules", rules), source("other.rules", &format!("def Result = {result}"))];
        let grammar = Grammar::from_sources(&tables).unwrap();
        let generator = generator_for(grammar.into(), Settings::default(), target(), &|_| {}).unwrap();
        share_with(&cases(&generator, 20), "index.constant") > 0.0
    };
    assert!(!makes_constants("f32"));
    assert!(makes_constants("index"));
}

#[test]
fn a_type_error_in_a_table_stops_every_command_with_its_line() {
    let (tables, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let run = ["run", "--time", "1s", "--out", out.path().to_str().unwrap()];
    // The first is found by reading the table, the others by trying the rule.
    for mistake in ["len(3)", "rank([\"x\"][0])", "identity_map(f32)"] {
        fs::write(
            tables.path().join("mine.rules"),
            format!("op index.add\n  weight 5\n  let n = {mistake}\n"),
        )
        .unwrap();
        for command in [&["gen"][..], &["gen", "--no-target"], &["--seed", "1"], &run, &["grammar", "check"]]
        {
            let output = mlirfuzz().args(command).arg("--grammar").arg(tables.path()).output().unwrap();
            let message = String::from_utf8(output.stderr).unwrap();
            assert_eq!(output.status.code(), Some(2), "{command:?} on {mistake}: {message}");
            assert!(message.contains("mine.rules:3: type error: "), "{command:?}: {message}");
        }
    }
}

#[test]
fn the_shipped_tables_pass_the_checks_for_a_users() {
    let mut sources = Source::gather(&[]).unwrap();
    sources.iter_mut().for_each(|source| source.shipped = false);
    Generator::new(Grammar::from_sources(&sources).unwrap().into(), Settings::default(), None).unwrap();
}

#[test]
fn a_rule_that_gives_up_or_only_at_times_meets_another_sort_is_no_error() {
    let text = "declare t.a\ndeclare t.b\nop t.a\n  require false\nop t.b\n  rank(choose([i1, 3]))\n";
    let grammar =
        Grammar::from_sources(&[Source { path: "t.rules".into(), text: text.into(), shipped: false }]);
    let generator = Generator::new(grammar.unwrap().into(), Settings::default(), None).unwrap();
    assert!(share_with(&cases(&generator, 20), "t.b") > 0.5);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_bytes_give_a_sound_case_that_reads_back(bytes in prop::collection::vec(any::<u8>(), 0..3000)) {
        let case = usual().case(&mut arbitrary::Unstructured::new(&bytes));
        case.program.validate().unwrap();
        let text = case.to_string();
        prop_assert_eq!(Case::parse(&text).unwrap().to_string(), text);
    }
}
