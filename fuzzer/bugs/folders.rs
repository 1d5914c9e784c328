//! Bug folders on disk. A reader never sees half a file, whenever a writer is killed or the disk fills.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::bug::{Bug, LOG_FILE, RECORD_FILE, REPORT_FILE};
use super::format_1;
use crate::ir::read_text;
use crate::oracle::Kind;

pub const CRASHES: &str = "crashes";
pub const FINDINGS: &str = "findings";
const STAGING: &str = ".staging";

fn lock(dir: &Path) -> std::io::Result<File> {
    let file = File::open(dir)?;
    file.lock()?;
    Ok(file)
}

/// The bug folders of a campaign, and those that cannot be read, each with the reason.
#[derive(Default)]
pub struct Listing {
    pub bugs: Vec<Bug>,
    pub damaged: Vec<(PathBuf, String)>,
}

/// Reads the campaign folder `dir` without changing it.
pub fn list(dir: &Path) -> Result<Listing> {
    ensure_campaign(dir)?;
    let mut listing = Listing::default();
    for parent in [CRASHES, FINDINGS].map(|name| dir.join(name)) {
        let entries = fs::read_dir(&parent).with_context(|| format!("cannot read {}", parent.display()))?;
        let mut folders = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        folders.sort();
        for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
            match read(&folder) {
                Ok(bug) => listing.bugs.push(bug),
                Err(error) => listing.damaged.push((folder, format!("{error:#}"))),
            }
        }
    }
    Ok(listing)
}

pub fn is_campaign(dir: &Path) -> bool {
    dir.join(CRASHES).is_dir() && dir.join(FINDINGS).is_dir()
}

pub fn ensure_campaign(dir: &Path) -> Result<()> {
    ensure!(
        is_campaign(dir),
        "{} is not a campaign folder: it lacks {CRASHES}/ or {FINDINGS}/",
        dir.display()
    );
    Ok(())
}

/// Reads one bug folder, of any format.
pub fn read(folder: &Path) -> Result<Bug> {
    let record = read_text(&folder.join(RECORD_FILE))?;
    let bug = match serde_json::from_str::<Bug>(&record) {
        Ok(bug) => Bug { folder: folder.into(), ..bug },
        Err(error) => format_1::read(folder, &record).map_err(|_| error).context(RECORD_FILE)?,
    };
    let input = &bug.input;
    // The record may come from anyone, and the input is both read and replaced.
    ensure!(Path::new(input).file_name() == Some(input.as_ref()), "its input is not a file of its folder");
    ensure!(fs::metadata(folder.join(input)).context(input.clone())?.len() > 0, "{input} is empty");
    Ok(bug)
}

/// The folder of a campaign that holds the bugs of a kind.
pub fn folder_of(kind: Kind) -> &'static str {
    if kind.is_crash() { CRASHES } else { FINDINGS }
}

/// `bug.json`, with what follows from the builds spelled out for scripts.
#[derive(Serialize)]
struct Record<'a> {
    gone: bool,
    #[serde(flatten)]
    bug: &'a Bug,
}

/// The texts of a bug folder beside its record.
pub struct Contents<'a> {
    pub input: &'a [u8],
    pub log: &'a str,
    pub report: &'a str,
}

/// The right to change bug folders, which one thread of one process holds at a time.
pub struct Writer<'a> {
    dir: &'a Path,
    _lock: File,
}

impl<'a> Writer<'a> {
    pub fn acquire(dir: &'a Path) -> Result<Writer<'a>> {
        let _lock = lock(&dir.join(CRASHES)).with_context(|| format!("cannot lock {}", dir.display()))?;
        Ok(Writer { dir, _lock })
    }

    /// Creates the bug's folder whole, or replaces its files and keeps any that a user has added.
    pub fn write(&self, bug: &Bug, contents: Option<&Contents>) -> Result<()> {
        let record = serde_json::to_string_pretty(&Record { gone: bug.is_gone(), bug })? + "\n";
        let mut files = contents.map_or(Vec::new(), |Contents { input, log, report }| {
            vec![(&*bug.input, *input), (LOG_FILE, log.as_bytes()), (REPORT_FILE, report.as_bytes())]
        });
        // Last, so that a kill in between leaves the work marked as still to do.
        files.push((RECORD_FILE, record.as_bytes()));
        let staging = self.dir.join(STAGING);
        let write = || {
            match fs::remove_dir_all(&staging) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => fs::create_dir(&staging)?,
            }
            files.iter().try_for_each(|(name, text)| fs::write(staging.join(name), text))?;
            if !bug.folder.exists() {
                return fs::rename(&staging, &bug.folder);
            }
            files.iter().try_for_each(|(name, _)| fs::rename(staging.join(name), bug.folder.join(name)))?;
            fs::remove_dir(&staging)
        };
        write().with_context(|| format!("cannot write {}", bug.folder.display()))
    }
}
