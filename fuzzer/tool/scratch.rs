//! Folders for targets to work in.

use std::{
    env,
    fs::{self, File},
    path::Path,
    sync::Once,
};

use anyhow::{Context, Result};
use tempfile::TempDir;

const PREFIX: &str = "mlirfuzz-scratch-";
/// Made once the folder is locked, so a folder that has it and is not locked was abandoned.
const MARK: &str = ".mlirfuzz-scratch";

/// Removed when dropped or, if its owner was killed, by the next process that makes one.
pub struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        static SWEEP: Once = Once::new();
        SWEEP.call_once(remove_abandoned);
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .tempdir()
            .with_context(|| format!("cannot make a scratch folder in {}", env::temp_dir().display()))?;
        let lock = File::open(folder.path())?;
        lock.lock()?;
        File::create(folder.path().join(MARK))?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Removes what passes have written. What cannot be removed now goes with the folder.
    pub fn empty(&self) {
        for entry in fs::read_dir(self.path()).into_iter().flatten().flatten() {
            if entry.file_name() != MARK {
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
    }
}

fn remove_abandoned() {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && path.join(MARK).exists()
            && File::open(&path).is_ok_and(|folder| folder.try_lock().is_ok())
        {
            // Another user's folder is not ours to remove, and that is no error.
            let _ = fs::remove_dir_all(path);
        }
    }
}
