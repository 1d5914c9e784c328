//! A campaign remembers its target and options, and the commands that it prints work as pasted.

use super::*;
use crate::common::{case, script, target};
use crate::crashes::{self, CAST};

/// A launcher of the main target that writes its arguments to `log` beside it.
fn logging_tool(campaign: &Campaign) -> (PathBuf, PathBuf) {
    let (tool, log) = (campaign.scratch.path().join("my own-opt"), campaign.scratch.path().join("log"));
    script(&tool, &format!("echo \"$@\" >>'{}'\nexec '{}' \"$@\"", log.display(), target().path().display()));
    (tool, log)
}

/// A shell without `$MLIR_OPT`, in which `mlirfuzz` is ours.
fn paste(command: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).envs(mlirfuzz().get_envs().filter_map(|(name, value)| Some((name, value?))));
    let folder = Path::new(env!("CARGO_BIN_EXE_mlirfuzz")).parent().unwrap().display();
    shell.env_remove("MLIR_OPT").env("PATH", format!("{folder}:/usr/bin:/bin")).current_dir("/");
    shell
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.rsplit_once(start).expect(text).1.split_once(end).expect(text).0
}

#[test]
fn a_resume_keeps_the_target_and_the_options_and_announces_a_change() {
    let campaign = Campaign::new();
    let (tool, log) = logging_tool(&campaign);
    let flags =
        format!("--runs 100 --passes cse --dialects arith --target-arg=--mlir-print-local-scope {LEAN}");
    expect(campaign.command(&flags).arg("--mlir-opt").arg(&tool), 0);
    fs::remove_file(&log).unwrap();

    let text = expect(campaign.command("--runs 200").env_remove("MLIR_OPT"), 0);
    assert_says(&text, &format!("resuming on {}", tool.display()));
    assert!(!text.contains("changed") && text.contains("--passes=cse"), "{text}");
    assert_says(&fs::read_to_string(&log).unwrap(), "--mlir-print-local-scope");
    let passes = || {
        let cases = campaign.cases("corpus").into_values();
        let steps = cases.flat_map(|text| mlirfuzz::ir::CaseText::parse(&text).unwrap().pipeline.steps);
        Vec::from_iter(std::collections::BTreeSet::from_iter(steps.map(|step| step.pass)))
    };
    assert_eq!(passes(), ["cse"]);

    let text = expect(campaign.command("--runs 100 --pipeline sccp").env_remove("MLIR_OPT"), 0);
    assert_says(&text, "options changed: --pipeline=sccp, in place of --passes=cse");
    assert_says(&campaign.run("--runs 100"), "options changed: --mlir-opt=");
    assert_eq!(passes(), ["cse", "sccp"]);
    campaign.run(&format!("--runs 100 --forget-options {LEAN}"));
    assert!(passes().len() > 5);
}

#[test]
fn replay_reduce_and_export_use_the_saved_target_and_hints_work_as_pasted() {
    let campaign = Campaign::new();
    let ((tool, log), seed) = (logging_tool(&campaign), campaign.scratch.path().join("seed.mlir"));
    let program = CAST.replace("  return", "  \"my.op\"() : () -> ()\n  return");
    fs::write(&seed, case(&program, "convert-math-to-apfloat")).unwrap();
    let mut command = campaign.command(&format!("--runs 1 --target-arg=--allow-unregistered-dialect {LEAN}"));
    let text =
        expect(command.arg("--seeds").arg(&seed).arg("--mlir-opt").arg(&tool).env_remove("MLIR_OPT"), 0);
    let page = fs::read_to_string(campaign.path("report.html")).unwrap();
    let data: Value =
        serde_json::from_str(between(&page, r#"id="data" type="application/json">"#, "</script>")).unwrap();
    let tests = campaign.scratch.path().join("tests");
    let quoted = |path: &Path| format!("'{}'", path.display());
    for (command, status, words) in [
        (data["bugs"][0]["replay"].as_str().unwrap().into(), 1, "still crashes: 1"),
        (
            format!("mlirfuzz replay {}", quoted(campaign.scratch.path().join("my campaign").as_path())),
            1,
            "still crashes: 1",
        ),
        (format!("mlirfuzz reduce {}", between(&text, "`mlirfuzz reduce ", "`")), 0, "Reduced 1 bug"),
    ] {
        fs::remove_file(&log).unwrap();
        assert_says(&expect(&mut paste(&command), status), words);
        assert_says(&fs::read_to_string(&log).unwrap(), "--allow-unregistered-dialect");
    }
    let export = format!("mlirfuzz export {} --out {}", quoted(&campaign.path("")), quoted(&tests));
    assert_says(&expect(&mut paste(&export), 0), "Crash tests: 1 added");
    // Without the saved flag, the tool would decline the program.
    assert_eq!(crate::export::lit(&tests), ["FAIL"]);
}

#[test]
fn the_seed_that_a_report_names_makes_its_case_in_a_narrowed_campaign() {
    let campaign = Campaign::new();
    let flags = "--seed 1 --runs 1500 --blind --without reduction,findings --dialects tosa,vector --size 4";
    expect(campaign.command(flags).args(["--exclude-passes", "cse,sym*"]), 0);
    let bugs = mlirfuzz::bugs::list(&campaign.path("")).unwrap().bugs;
    let bug = bugs.iter().find(|bug| bug.seed.is_some()).expect("a crash with a seed");
    let report = fs::read_to_string(bug.folder.join("report.md")).unwrap();
    let text = expect(&mut paste(between(&report, "(first by `", "`)")), 1);
    assert!(text.starts_with(&crashes::repro(bug)));
    assert_says(&text, &format!("crash: {}", bug.signature));
}

#[test]
fn another_users_tool_flags_and_passes_are_named_and_not_run() {
    let campaign = Campaign::new();
    let ((tool, log), outside) = (logging_tool(&campaign), campaign.scratch.path().join("outside"));
    let pipeline = format!("builtin.module(snapshot-op-locations{{filename={}}})", outside.display());
    let mut command = campaign.command(&format!("--runs 5 --target-arg=--mlir-timing-display=list {LEAN}"));
    expect(command.arg("--mlir-opt").arg(&tool).args(["--pipeline", &pipeline]), 0);
    fs::remove_file(&log).unwrap();
    fs::remove_file(&outside).unwrap();

    let (home, folder) = (tempfile::tempdir().unwrap(), campaign.path("").display().to_string());
    let as_stranger =
        |command: &str, status| expect(paste(command).env("XDG_STATE_HOME", home.path()), status);
    let saved = fs::read(campaign.path("options.json")).unwrap();
    for command in ["run --out", "replay", "reduce", "export --out /dev/null/tests"] {
        let text = as_stranger(&format!("mlirfuzz {command} '{folder}'"), 2);
        assert!(text.contains("my own-opt") && text.contains("--mlir-timing-display=list"), "{text}");
    }
    assert!(!log.exists() && fs::read(campaign.path("options.json")).unwrap() == saved);

    let resume = format!("mlirfuzz run --runs 5 --jobs 1 --out '{folder}'");
    let named = |text: &str| between(text, "not run before:\n  ", "\n").to_string();
    let text = as_stranger(&format!("{resume} {}", named(&as_stranger(&resume, 2))), 2);
    assert!(named(&text).starts_with("--pipeline=") && !outside.exists(), "{text}");
    as_stranger(&format!("{resume} {}", named(&text)), 0);
    as_stranger(&resume, 0);
    assert!(outside.exists());
}

#[test]
fn saved_options_may_be_edited_and_wrong_ones_get_a_message() {
    let campaign = Campaign::new();
    campaign.run(&format!("--runs 1 --size 3 {LEAN}"));
    let saved = fs::read_to_string(campaign.path("options.json")).unwrap();
    let resume = |text: String, status| {
        fs::write(campaign.path("options.json"), text).unwrap();
        expect(&mut campaign.command("--runs 1"), status)
    };
    assert_says(
        &resume(format!("\u{feff}{}", saved.replace("\"3\"", "\"5\"").replace('\n', "\r\n")), 0),
        "--size=5",
    );
    assert_says(&resume(saved.replace("\"3\"", "\"0\""), 2), "--size");
    assert_says(&resume(saved.replace("\"size\"", "\"out\""), 2), "--out");
    assert_says(&resume("{\"si".into(), 2), "--forget-options");
    campaign.run(&format!("--runs 1 --forget-options {LEAN}"));
}
