//! `report.html`: one page that needs no other file. The browser draws it from embedded JSON, so
//! writing it costs little more than reading the bug folders.

mod coverage;

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use minijinja::{Environment, context};
use serde_json::{Value, json};

pub use self::coverage::save_coverage;
use super::progress::Progress;
use crate::bugs::{self, Bug, rank};
use crate::support::files::write_atomically;
use crate::support::shell;
use crate::support::text::{one_line, shorten};

pub const FILE: &str = "report.html";
/// A longer reproducer is linked, not embedded.
const REPRO_BYTES: usize = 16 << 10;

/// Writes the page of the campaign in `dir`, with the coverage that [`save_coverage`] last left there.
pub fn write(dir: &Path, progress: &Progress) -> Result<()> {
    let dir = &dir.canonicalize()?;
    let mut bugs = bugs::list(dir)?.bugs;
    rank::sort(&mut bugs);
    let data = json!({
        "name": dir.file_name().map(|name| name.to_string_lossy()),
        "target": progress.target,
        "written": SystemTime::UNIX_EPOCH.elapsed()?.as_secs(),
        "history": progress.history,
        "bugs": bugs.iter().map(row).collect::<Vec<_>>(),
    });
    // `<` occurs only within JSON's strings, and without it nothing can end the script element.
    let inert = |json: &str| json.replace('<', r"\u003c");
    let parts = context! {
        style => include_str!("page.css"),
        script => include_str!("page.js"),
        data => inert(&data.to_string()),
        coverage => inert(&coverage::saved_json(dir)),
    };
    write_atomically(
        &dir.join(FILE),
        Environment::new().render_str(include_str!("page.html"), parts)?.as_bytes(),
    )
}

fn row(bug: &Bug) -> Value {
    let folder: Vec<_> = bug.folder.iter().map(|part| part.to_string_lossy()).collect();
    json!({
        "folder": folder[folder.len() - 2..],
        "place": one_line(bug.signature.short_place()),
        "summary": one_line(&shorten(&bug.signature.summary(), 300)),
        "kind": bug.signature.kind,
        "crash": bug.signature.kind.is_crash(),
        "passes": bug.shape.passes,
        "dialects": bug.shape.dialects,
        "ops": bug.shape.ops,
        "verifies": bug.verifies,
        "reduced": bug.reduced,
        "gone": bug.is_gone(),
        "standing": bug.standing(),
        "replay": shell::command(["mlirfuzz", "replay", &shell::path_word(&bug.folder)]),
        "flaky": bug.rate.filter(|_| bug.is_flaky()),
        "repro": bug.case().ok().filter(|case| case.input.len() <= REPRO_BYTES).map(|case| case.text().into_owned()),
    })
}
