//! Bug folders on disk. A reader never sees half a file, whenever a writer is killed or the disk fills.

use std::fs::{self, File, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Signature;
use super::bug::{Bug, LOG_FILE, RECORD_FILE, REPORT_FILE, REPRO_FILE};

pub const CRASHES: &str = "crashes";
pub const FINDINGS: &str = "findings";
const DAMAGED: &str = "damaged";
const PARTIAL_PREFIX: &str = ".partial-";
const STAGING: &str = ".staging";

/// Replaces the file at `path` in one step.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let mut partial = tempfile::Builder::new()
            .prefix(PARTIAL_PREFIX)
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
        partial.write_all(bytes)?;
        partial.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Removes what killed writers left in `dir`. A recent file may belong to one that is alive.
pub fn remove_partial_files(dir: &Path) -> Result<()> {
    for entry in fs::read_dir(dir)?.flatten() {
        let age =
            entry.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|at| at.elapsed().ok());
        if entry.file_name().to_string_lossy().starts_with(PARTIAL_PREFIX)
            && age > Some(Duration::from_secs(60))
        {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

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

pub fn read(folder: &Path) -> Result<Bug> {
    let record = fs::read(folder.join(RECORD_FILE)).context(RECORD_FILE)?;
    let bug: Bug = serde_json::from_slice(&record).context(RECORD_FILE)?;
    ensure!(fs::metadata(folder.join(REPRO_FILE)).context(REPRO_FILE)?.len() > 0, "{REPRO_FILE} is empty");
    Ok(Bug { folder: folder.into(), ..bug })
}

pub fn path_of(dir: &Path, signature: &Signature) -> PathBuf {
    dir.join(if signature.kind.is_crash() { CRASHES } else { FINDINGS }).join(signature.folder_name())
}

/// The texts of a bug folder beside its record.
pub struct Contents<'a> {
    pub repro: &'a str,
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
        let record = serde_json::to_string_pretty(bug)? + "\n";
        let mut files = contents.map_or(Vec::new(), |Contents { repro, log, report }| {
            vec![(REPRO_FILE, *repro), (LOG_FILE, *log), (REPORT_FILE, *report)]
        });
        // Last, so that a kill in between leaves the work marked as still to do.
        files.push((RECORD_FILE, &record));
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

/// Moves a file or folder under `damaged/` in `dir`, and says where it went.
pub fn set_aside(dir: &Path, folder: &Path) -> Result<PathBuf> {
    let parent = dir.join(DAMAGED);
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut place = parent.join(&*name);
    let mut copy = 1;
    while place.exists() {
        copy += 1;
        place = parent.join(format!("{name}-{copy}"));
    }
    let moved = fs::create_dir_all(&parent).and_then(|()| fs::rename(folder, &place));
    moved.with_context(|| format!("cannot set {} aside", folder.display()))?;
    Ok(place)
}
