//! `mlirfuzz report`, and its page in a real browser.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use mlirfuzz::report::{Progress, Sample, html};
use mlirfuzz::tool::{Runner, RunnerOptions, opt};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::common::{case, mlirfuzz, raw, target};
use crate::crashes::{self, FOLD, HARMLESS, campaign, outcome, record_new};

const HOSTILE: &str = "</script><img src=x onerror=\"window.hit=1\"><!--<script>{{ data }}\u{1b}[2J";

fn report(dir: &Path, flags: &[&str]) -> String {
    let output = mlirfuzz().arg("report").arg(dir).args(flags).env("MLIR_OPT", "unneeded").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Loads the page, runs the body of an async function in it, and gives what that returns.
fn in_browser(dir: &Path, script: &str) -> Value {
    let page = fs::read_to_string(dir.join("report.html")).unwrap();
    let answer = "(value) => document.documentElement.replaceChildren(`ANSWER ${encodeURIComponent(JSON.stringify(value))} `)";
    let probe = format!("<script>(async () => {{ {script} }})().catch(String).then({answer})</script>");
    let scratch = tempdir().unwrap();
    fs::write(scratch.path().join("page.html"), page + &probe).unwrap();
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}/profile", scratch.path().display()));
    // Chromium refuses to run as root with its sandbox.
    chromium.args((fs::metadata(scratch.path()).unwrap().uid() == 0).then_some("--no-sandbox"));
    let output = outcome(chromium.arg(scratch.path().join("page.html"))).1;
    let encoded = output.split_once("ANSWER ").and_then(|(_, rest)| rest.split_once(' ')).expect(&output).0;
    let (first, escaped) = encoded.split_once('%').unwrap_or((encoded, ""));
    let decode =
        |part: &str| [&[u8::from_str_radix(&part[..2], 16).unwrap()], &part.as_bytes()[2..]].concat();
    serde_json::from_slice(&first.bytes().chain(escaped.split('%').flat_map(decode)).collect::<Vec<_>>())
        .unwrap()
}

#[test]
fn bugs_are_ranked_and_filtered() {
    let dir = tempdir().unwrap();
    let [fold, cast, verifier] = campaign(dir.path()).map(|bug| bug.title());
    let titles = |flags: &[&str]| -> Vec<String> {
        let rows: Vec<Value> =
            serde_json::from_str(&report(dir.path(), &[&["--json"], flags].concat())).unwrap();
        rows.iter().map(|row| row["title"].as_str().unwrap().into()).collect()
    };
    assert_eq!(titles(&[]), [&*fold, &*cast, &*verifier]);
    assert_eq!(titles(&["--dialect", "math", "--pass", "canonicalize,cse"]), [fold]);
    assert!(titles(&["--kind", "hang"]).is_empty());
    assert!(
        report(dir.path(), &[])
            .starts_with("3 crashes (2 on valid input), 0 other findings; 3 not yet reduced")
    );
}

#[test]
fn a_folder_that_is_no_campaign_is_refused_untouched() {
    let dir = tempdir().unwrap();
    let (status, output) = outcome(mlirfuzz().arg("report").arg(dir.path()));
    assert_eq!((status, output.contains("is not a campaign folder")), (2, true));
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn the_page_copes_with_two_thousand_bugs_and_hostile_text() {
    let dir = tempdir().unwrap();
    let real = record_new(&crashes::store(dir.path()), FOLD, "canonicalize");
    for number in 1..2000 {
        let mut bug = real.clone();
        bug.verifies = number % 2 == 0;
        bug.signature.place = format!("Pattern{number}::run");
        if number == 1234 {
            (bug.signature.message, bug.shape.passes) = (HOSTILE.into(), vec![HOSTILE.into()]);
        }
        let folder = dir.path().join("crashes").join(bug.signature.folder_name());
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("bug.json"), serde_json::to_vec(&bug).unwrap()).unwrap();
        fs::write(folder.join("repro.mlir"), if number == 1234 { HOSTILE } else { FOLD }).unwrap();
    }
    let mut progress = Progress { target: HOSTILE.into(), ..Progress::default() };
    (0..100).for_each(|step| {
        progress.push(Sample { seconds: step as f64, runs: step * step, ..Sample::default() })
    });
    progress.save(dir.path()).unwrap();
    assert!(!report(dir.path(), &["--top", "2000"]).contains('\u{1b}'));
    let answer = in_browser(
        dir.path(),
        r##"const counts = [byId("bug-count").textContent];
        byId("bug-more").click();
        const rows = byId("bug-rows").children.length;
        byId("bug-valid").click();
        counts.push(byId("bug-count").textContent);
        byId("bug-search").value = "ONERROR pattern12";
        byId("bug-search").dispatchEvent(new Event("input", { bubbles: true }));
        counts.push(byId("bug-count").textContent);
        byId("bug-rows").firstChild.click();
        let copied;
        navigator.clipboard.writeText = async (text) => { copied = text; };
        document.querySelector(".copy").click();
        const found = (selector) => document.querySelectorAll(selector).length;
        return { counts, rows, copied, images: found("img"), plots: found("polyline"), hit: !!window.hit };"##,
    );
    let counts = ["2,000 listed", "1,000 listed", "1 listed"];
    assert_eq!(
        answer,
        json!({ "counts": counts, "rows": 100, "copied": HOSTILE, "images": 0, "plots": 4, "hit": false })
    );
}

#[test]
#[cfg_attr(not(feature = "with-debian-packages"), ignore = "needs Debian's packages")]
fn the_page_shows_which_patterns_of_a_pass_never_ran() {
    let dir = tempdir().unwrap();
    crashes::store(dir.path());
    let mut runner = Runner::started(target(), RunnerOptions::default(), &opt::custom_step(), true).unwrap();
    runner.run(&[raw(&case(HARMLESS, "convert-arith-to-spirv"))]).unwrap();
    html::save_coverage(dir.path(), target(), runner.coverage().unwrap()).unwrap();
    html::write(dir.path(), &Progress::default()).unwrap();
    let answer = in_browser(
        dir.path(),
        r#"const set = (id, value) => { byId(id).value = value; byId(id).dispatchEvent(new Event("input", { bubbles: true })); };
        const listed = (search) => { set("coverage-search", search); return byId("coverage-rows").textContent; };
        const dialect = listed("arith");
        set("coverage-view", "passes");
        listed("ConvertArithToSPIRVPass");
        byId("coverage-rows").firstChild.click();
        return [dialect, listed("matchAndRewrite(arith::AddIOp)"), listed("matchAndRewrite(arith::MulIOp)")];"#,
    );
    let has_run = [0, 1, 2].map(|index| answer[index].as_str().expect("three rows").contains('%'));
    assert_eq!(has_run, [true, true, false], "{answer}");
    assert!(answer[2].as_str().unwrap().contains("never ran"), "{answer}");
}
