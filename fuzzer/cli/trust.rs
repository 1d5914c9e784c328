//! Which tools, flags and passes this user has run: a small file for each, in the user's own state folder.

use std::fs;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use crate::campaign::SavedOptions;
use crate::support::files::write_atomically;

/// Where the record of one option with these values is, and what it holds. The hash only names the file.
fn record_of(options: &SavedOptions, name: &str) -> Option<(PathBuf, Vec<u8>)> {
    let text = serde_json::to_vec(&options.only(|other| other == name)).ok()?;
    Some((dirs::state_dir()?.join(format!("mlirfuzz/run-before/{:016x}.json", xxh3_64(&text))), text))
}

pub fn is_recorded(options: &SavedOptions, name: &str) -> bool {
    record_of(options, name).is_some_and(|(path, text)| fs::read(path).is_ok_and(|found| found == text))
}

/// A user who cannot write there has to name these options each time, so failure is not reported.
pub fn record(options: &SavedOptions) {
    for name in options.0.keys().filter(|name| !is_recorded(options, name)) {
        if let Some((path, text)) = record_of(options, name)
            && path.parent().is_some_and(|folder| fs::create_dir_all(folder).is_ok())
        {
            let _ = write_atomically(&path, &text);
        }
    }
}
