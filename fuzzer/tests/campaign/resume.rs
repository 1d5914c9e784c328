//! Nothing is lost, and nothing is overwritten.

use super::*;
use crate::common::{script, target};
use crate::crashes;

#[test]
fn a_killed_campaign_leaves_no_process_and_resumes_with_all_it_had() {
    let campaign = Campaign::new();
    let running = campaign.start(&format!("--seed 2 {LEAN}"));
    wait_until(|| campaign.stat("runs") > 0 && campaign.stat("crashes") > 0);
    assert_says(&expect(&mut campaign.command("--runs 1"), 2), "another campaign is running");
    assert_eq!(listeners(running.id()), [""; 0]);
    let processes = family(running.id());
    assert!(processes.len() >= 3);
    drop(running);
    wait_until(|| !processes.iter().copied().any(is_alive));

    let (runs, corpus, crashes) =
        (campaign.stat("runs"), campaign.cases("corpus"), campaign.cases("crashes"));
    let text = campaign.run(&format!("--seed 2 --runs 100 {LEAN}"));
    assert_says(&text, "resuming");
    assert_says(&text, "100 runs");
    assert!(!text.contains("damaged"), "{text}");
    assert!(campaign.stat("runs") >= runs + 100);
    let (corpus_now, crashes_now) = (campaign.cases("corpus"), campaign.cases("crashes"));
    assert!(corpus.keys().all(|name| corpus_now.contains_key(name)));
    assert!(crashes.keys().all(|name| crashes_now.contains_key(name)));
}

#[test]
fn a_resume_runs_the_corpus_again_only_if_it_must_and_names_damaged_files() {
    let campaign = Campaign::new();
    let flags = format!("--runs 100 {LEAN}");
    campaign.run(&flags);
    campaign.run(&flags);
    assert_eq!(["runs", "corpus_rerun"].map(|name| campaign.stat(name)), [200, 0]);

    let case = campaign.path("corpus").join(campaign.cases("corpus").keys().next().unwrap());
    let damaged =
        [case, campaign.path("state/worker-0"), campaign.path("state/coverage"), campaign.path("FORMAT")];
    damaged.iter().for_each(|path| fs::write(path, b"\0\xff torn").unwrap());
    let text = campaign.run(&flags);
    for path in &damaged {
        assert_says(&text, &format!("{} is damaged", path.display()));
        assert_eq!(
            fs::read(campaign.path("damaged").join(path.file_name().unwrap())).unwrap(),
            b"\0\xff torn"
        );
    }
    assert_eq!(campaign.stat("runs"), 300);
    assert!(campaign.stat("corpus_rerun") > 0);
}

#[test]
fn a_target_that_is_rebuilt_in_mid_run_gives_no_false_crash() {
    let campaign = Campaign::new();
    let tool = campaign.scratch.path().join("opt");
    let launch = format!("exec '{}' \"$@\"", target().path().display());
    script(&tool, &launch);
    let mut command = campaign.command(&format!("--dialects arith --passes cse {LEAN}"));
    let running = Running::start(command.arg("--mlir-opt").arg(&tool));
    wait_until(|| !campaign.cases("corpus").is_empty());
    script(&tool, "kill -SEGV $$");
    wait_until(|| family(running.id()).len() == 1);
    script(&tool, &format!("# rebuilt\n{launch}"));
    wait_until(|| campaign.stat("corpus_rerun") > 0);
    assert_says(&running.stop(), "the target has changed");
    for case in campaign.cases("crashes").values() {
        let run = crashes::run(case);
        assert!(matches!(run.outcome, mlirfuzz::tool::Outcome::Crash { .. }), "{case}");
    }
}

#[test]
fn a_folder_that_is_not_ours_is_refused_untouched() {
    for (name, text, complaint) in
        [("notes.txt", "mine", "holds other files"), ("FORMAT", "mlirfuzz campaign 999\r\n", "format 999")]
    {
        let campaign = Campaign::new();
        fs::create_dir(campaign.path("")).unwrap();
        fs::write(campaign.path(name), text).unwrap();
        assert_says(&expect(&mut campaign.command("--runs 1"), 2), complaint);
        assert_eq!(fs::read_dir(campaign.path("")).unwrap().count(), 1);
        assert_eq!(fs::read_to_string(campaign.path(name)).unwrap(), text);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_says(&expect(mlirfuzz().args(["run", "--out"]).arg(file.path().join("below")), 2), "cannot use");
}

#[test]
fn wrong_options_get_one_message_and_make_no_folder() {
    for (flags, complaint) in [
        ("--dialects vectr", "vector"),
        ("--passes canonicalise", "canonicalize"),
        ("--pipeline builtin.module(cse", "--pipeline"),
        ("--mlir-opt no/such/tool", "does not exist"),
        ("--seeds no/such/folder", "no/such/folder"),
        ("--known no/such/folder", "no/such/folder"),
        ("--time soon", "expected a time"),
        ("--invalid-share NaN", "from 0 to 1"),
    ] {
        let campaign = Campaign::new();
        let text = expect(&mut campaign.command(&format!("--runs 1 {flags}")), 2);
        assert_says(&text, complaint);
        assert_eq!(text.matches("error:").count(), 1, "{text}");
        assert!(!campaign.path("").exists());
    }
}
