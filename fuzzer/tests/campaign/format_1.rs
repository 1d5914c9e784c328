//! A campaign folder that commit 5b09dd8 wrote (see `format-1/make`) opens whole.

use mlirfuzz::bugs;

use super::*;

const ARGUMENT: &str = "--target-arg=--allow-unregistered-dialect";
const OWN_FILES: [&str; 2] = ["notes.txt", "state/notes.txt"];

fn unpacked() -> Campaign {
    let campaign = Campaign::new();
    fs::create_dir(campaign.path("")).unwrap();
    let archive = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzzer/tests/format-1/campaign.tar.xz");
    expect(
        Command::new("tar").args(["--strip-components=1", "-xf"]).arg(archive).current_dir(campaign.path("")),
        0,
    );
    for folder in bug_folders(&campaign) {
        fs::write(folder.join("notes.txt"), "mine").unwrap();
    }
    for name in OWN_FILES {
        fs::write(campaign.path(name), "mine").unwrap();
    }
    campaign
}

fn bug_folders(campaign: &Campaign) -> Vec<PathBuf> {
    let entries =
        ["crashes", "findings"].into_iter().flat_map(|name| fs::read_dir(campaign.path(name)).unwrap());
    let mut folders: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    folders
}

fn json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Every file, by its path.
fn files(campaign: &Campaign) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths =
        walkdir::WalkDir::new(campaign.path("")).into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect()
}

/// Resumes for one case, and checks all that the folder held against `before`.
fn assert_resumes_whole(campaign: &Campaign, before: &BTreeMap<PathBuf, Vec<u8>>) -> String {
    let text = campaign.run(&format!("--runs 1 --without reduction,findings,seeds {ARGUMENT}"));
    assert!(!text.contains("damaged") && !text.contains("has changed"), "{text}");
    assert_eq!(fs::read_to_string(campaign.path("FORMAT")).unwrap(), "mlirfuzz campaign 2\n");
    let after = files(campaign);
    for (path, bytes) in before {
        let (old, name) = (|| serde_json::from_slice::<Value>(bytes).unwrap(), path.file_name().unwrap());
        if name == "bug.json" {
            let (old, new) = (old(), json(path));
            for field in ["signature", "verifies", "shape", "seed", "reduced", "rate", "found_at"] {
                assert_eq!(new[field], old[field], "{field} of {}", path.display());
            }
            // Format 1 also called a bug gone whose case crashed in another way.
            let latest = new["builds"].as_array().unwrap().last().unwrap();
            assert_eq!(old["gone"], latest["verdict"] != "happens");
            assert_eq!(new["gone"], latest["verdict"] == "does-not-happen");
            assert_eq!(new["recipe"]["program"], old["recipe"]["program"]);
            assert_eq!(new["builds"][0]["version"], old["version"]);
            assert_eq!(new["steps"][0][1], "--allow-unregistered-dialect");
            assert_eq!(new["stack"][0].is_object(), path.to_str().unwrap().contains("/crashes/"));
        } else if name == "stats.json" {
            let (old, new) = (old(), json(path));
            assert_eq!(new["runs"], old["runs"].as_u64().unwrap() + 1);
            assert_eq!(new["corpus_rerun"], old["corpus_rerun"]);
            for figure in [
                "/blocks",
                "/valid",
                "/reductions",
                "/learned/ways/fresh/runs",
                "/learned/dialects/tosa/runs",
            ] {
                let [old, new] = [&old, &new].map(|stats| stats.pointer(figure).unwrap().as_u64().unwrap());
                assert!(old > 0 && new >= old, "{figure}");
            }
        } else if !["FORMAT", "progress.json"].contains(&name.to_str().unwrap()) {
            let is_state = path.starts_with(campaign.path("state")) && name != "notes.txt";
            assert!(is_state || after.get(path) == Some(bytes), "{}", path.display());
        }
    }
    text
}

#[test]
fn it_is_read_unchanged_and_then_migrated_whole() {
    let campaign = unpacked();
    let before = files(&campaign);
    let text = expect(mlirfuzz().arg("replay").arg(campaign.path("")).arg(ARGUMENT), 1);
    assert!(text.contains("still crashes: 12") && text.contains("still fails: 3"), "{text}");
    assert_eq!(files(&campaign), before);
    let text = expect(mlirfuzz().arg("report").arg(campaign.path("")), 0);
    assert!(text.starts_with("12 crashes") && text.contains("3 gone"), "{text}");

    assert_says(&assert_resumes_whole(&campaign, &before), "from format 1 to 2");
    // The one that is skipped happens differently on this build.
    assert_says(&expect(mlirfuzz().arg("reduce").arg(campaign.path("")), 0), "bugs, skipped 1");
}

#[test]
fn its_tool_and_arguments_are_recovered() {
    let (campaign, home) = (unpacked(), tempfile::tempdir().unwrap());
    let text =
        expect(campaign.command("--runs 1").env_remove("MLIR_OPT").env("XDG_STATE_HOME", home.path()), 2);
    assert_says(&text, &format!("--mlir-opt=/opt/mlir-22/bin/mlir-opt {ARGUMENT}"));
}

#[test]
fn a_kill_in_the_middle_loses_nothing() {
    let is_migrated = |folder: &PathBuf| json(&folder.join("bug.json"))["steps"].is_array();
    // The kill races with the migration, so it is repeated until it comes in time.
    for _ in 0..20 {
        let campaign = unpacked();
        let crash = bug_folders(&campaign)
            .into_iter()
            .find(|it| json(&it.join("bug.json"))["gone"] == false)
            .unwrap();
        for copy in 0..400 {
            expect(
                Command::new("cp").arg("-r").arg(&crash).arg(campaign.path(&format!("crashes/copy-{copy}"))),
                0,
            );
        }
        let (before, folders) = (files(&campaign), bug_folders(&campaign));
        let running = campaign.start(&format!("--runs 1 {ARGUMENT}"));
        let started = Instant::now();
        while !is_migrated(&folders[0]) {
            assert!(started.elapsed() < Duration::from_secs(180), "waited in vain");
        }
        drop(running);
        if !folders.iter().all(is_migrated) {
            assert_eq!(bugs::list(&campaign.path("")).unwrap().bugs.len(), folders.len());
            assert_resumes_whole(&campaign, &before);
            return;
        }
    }
    panic!("no kill came in the middle");
}
