//! Writing files so that a reader never sees half of one, whenever a writer is killed or the disk fills.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

const DAMAGED: &str = "damaged";
const PARTIAL_PREFIX: &str = ".partial-";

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
