//! `report.html`: one page that needs no other file. The browser draws it from embedded JSON, so
//! writing it costs little more than reading the bug folders.

mod coverage;

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use serde_json::{Value, json};

pub use self::coverage::save_coverage;
use super::crash::symbol::short_name;
use super::text::{one_line, shorten};
use super::{Bug, Progress, folders, rank, write_atomically};

pub const FILE: &str = "report.html";
/// A longer reproducer is linked, not embedded.
const REPRO_BYTES: usize = 16 << 10;

/// Writes the page of the campaign in `dir`, with the coverage that [`save_coverage`] last left there.
pub fn write(dir: &Path, progress: &Progress) -> Result<()> {
    let mut bugs = folders::list(dir)?.bugs;
    rank::sort(&mut bugs);
    let data = json!({
        "name": dir.canonicalize()?.file_name().map(|name| name.to_string_lossy()),
        "target": progress.target,
        "written": SystemTime::UNIX_EPOCH.elapsed()?.as_secs(),
        "history": progress.history,
        "bugs": bugs.iter().map(row).collect::<Vec<_>>(),
    });
    // `<` occurs only within JSON's strings, and without it nothing can end the script element.
    let inert = |json: &str| json.replace('<', r"\u003c");
    let parts = include_str!("page.html").split('@').map(|part| match part {
        "STYLE" => include_str!("page.css").into(),
        "SCRIPT" => include_str!("page.js").into(),
        "DATA" => inert(&data.to_string()),
        "COVERAGE" => inert(&coverage::saved_json(dir)),
        markup => markup.to_string(),
    });
    write_atomically(&dir.join(FILE), parts.collect::<String>().as_bytes())
}

fn row(bug: &Bug) -> Value {
    let folder: Vec<_> = bug.folder.iter().map(|part| part.to_string_lossy()).collect();
    json!({
        "folder": folder[folder.len() - 2..],
        "place": one_line(short_name(&bug.signature.place)),
        "summary": one_line(&shorten(&bug.signature.summary(), 300)),
        "kind": bug.signature.kind,
        "crash": bug.signature.kind.is_crash(),
        "passes": bug.shape.passes,
        "dialects": bug.shape.dialects,
        "ops": bug.shape.ops,
        "verifies": bug.verifies,
        "reduced": bug.reduced,
        "gone": bug.gone,
        "flaky": bug.rate.filter(|_| bug.is_flaky()),
        "repro": bug.repro().ok().filter(|text| text.len() <= REPRO_BYTES),
    })
}
