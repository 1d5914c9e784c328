//! Logs that real tools printed, each headed by the signature that it must give.

use std::fs;
use std::path::Path;

use mlirfuzz::oracle::crash::signature_of_log;
use regex::{Captures, Regex};

fn logs() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzzer/tests/logs");
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        let (title, log) = text.strip_prefix("TITLE: ").unwrap().split_once('\n').unwrap();
        (title.to_string(), log.to_string())
    };
    fs::read_dir(folder).unwrap().map(read).collect()
}

#[test]
fn each_log_gives_its_title() {
    assert!(logs().len() >= 12);
    for (title, log) in logs() {
        assert_eq!(signature_of_log(&log).expect(&title).to_string(), title);
    }
}

#[test]
fn addresses_paths_and_line_numbers_do_not_matter() {
    let changes =
        [(r"0x0000[0-9a-f]{6}", "0x0000123456"), (r"/[a-z]+/", "/else/where/"), (r"(cpp|h):[0-9]+", "")];
    for (title, log) in logs() {
        let changed = changes.iter().fold(log.clone(), |log, (pattern, new)| {
            let replace =
                |found: &Captures| if new.is_empty() { format!("{}7", &found[0]) } else { new.to_string() };
            Regex::new(pattern).unwrap().replace_all(&log, replace).into_owned()
        });
        assert_ne!(changed, log, "{title}");
        assert_eq!(signature_of_log(&changed), signature_of_log(&log), "{title}");
    }
}
