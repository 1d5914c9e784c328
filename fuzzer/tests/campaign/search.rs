//! What a campaign finds and keeps.

use mlirfuzz::ir::{CaseText, RawCase};
use mlirfuzz::tool::{Limits, Outcome, Runner, RunnerOptions, opt};

use super::*;
use crate::common::target;
use crate::crashes;

#[test]
fn a_seed_repeats_a_campaign_whose_folder_keeps_its_crashes_and_blocks() {
    let [first, second] = [Campaign::new(), Campaign::new()];
    // With this limit no case is near enough to it for the machine's load to matter.
    let flags = "--seed 1 --runs 900 --timeout 2s --without findings";
    assert_says(&first.run(flags), "900 runs");
    second.run(flags);
    let (corpus, crashes) = (first.cases("corpus"), first.cases("crashes"));
    assert!(corpus.len() > 100 && !crashes.is_empty());
    assert!(corpus.keys().eq(second.cases("corpus").keys()));
    assert_eq!(crashes, second.cases("crashes"));
    assert_eq!(
        ["runs", "corpus", "crashes"].map(|name| first.stat(name)),
        [900, corpus.len() as u64, crashes.len() as u64]
    );
    assert!(first.path("report.html").is_file());

    for (name, case) in crashes.iter().take(5) {
        let run = crashes::run(case);
        assert!(matches!(run.outcome, Outcome::Crash { .. }), "{name:?}");
    }
    let limits = Limits { time: Duration::from_secs(2), ..Limits::default() };
    let mut runner =
        Runner::started(target(), RunnerOptions { limits, fork: true }, &opt::generic_step(), true).unwrap();
    runner
        .run(&Vec::from_iter(corpus.values().map(|text| RawCase::new(&**text, [opt::generic_step()]))))
        .unwrap();
    let (kept, reached) = (runner.coverage().unwrap().blocks_hit() as u64, first.stat("blocks"));
    // A few blocks depend on addresses, and so on the cases that ran before.
    assert!(reached > 100_000 && kept * 1000 >= reached * 995, "{kept} of {reached}");
}

#[test]
fn only_bugs_that_are_not_known_fail_a_run() {
    let flags = format!("--seed 1 --runs 600 --timeout 2s --fail-on-new {LEAN}");
    let [earlier, later] = [Campaign::new(), Campaign::new()];
    expect(&mut earlier.command(&flags), 1);
    let text = expect(later.command(&flags).arg("--known").arg(earlier.path("")), 0);
    assert_says(&text, &format!("0 new bugs, and {} that --known holds", earlier.stat("crashes")));
}

#[test]
fn seeds_are_taken_in_any_syntax_and_held_to_the_chosen_passes() {
    let campaign = Campaign::new();
    let seeds = campaign.scratch.path().join("seeds");
    fs::create_dir(&seeds).unwrap();
    let test = "// RUN: mlir-opt %s --canonicalize --split-input-file\n\
                func.func @my_own_seed(%a: i32) -> i32 { return %a : i32 }\n// -----\nno such op\n";
    fs::write(seeds.join("test.mlir"), format!("\u{feff}{}", test.replace('\n', "\r\n"))).unwrap();
    let text = expect(
        campaign.command(&format!("--runs 300 --passes cse,sccp {LEAN}")).arg("--seeds").arg(&seeds),
        0,
    );
    assert_says(&text, "1 seed taken, 1 skipped");
    assert_says(&text, "the target rejects it");
    let corpus = campaign.cases("corpus");
    assert!(corpus.values().any(|case| case.contains("my_own_seed")));
    for case in corpus.values() {
        assert!(
            CaseText::parse(case)
                .unwrap()
                .pipeline
                .steps
                .iter()
                .all(|step| ["cse", "sccp"].contains(&&*step.pass)),
            "{case}"
        );
    }
}

#[test]
fn a_blind_campaign_keeps_no_corpus() {
    let campaign = Campaign::new();
    campaign.run("--runs 12 --blind --without fork");
    assert_eq!(["runs", "corpus", "blocks"].map(|name| campaign.stat(name)), [12, 0, 0]);
}
