//! What is remembered of targets between runs. Everything here can be computed again.

use std::{
    env,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;

/// Raise it when the form or the meaning of a cached file changes.
const FOLDER: &str = "targets-1";
/// A nightly build leaves an entry a day.
const KEEP_UNUSED_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

/// In the user's cache folder or, for a user who cannot write there, among temporary files.
pub fn root() -> PathBuf {
    let usual = dirs::cache_dir().map(|cache| cache.join("mlirfuzz").join(FOLDER));
    usual.filter(|folder| fs::create_dir_all(folder).is_ok()).unwrap_or_else(|| {
        env::temp_dir().join(format!("mlirfuzz-cache-{}", nix::unistd::getuid())).join(FOLDER)
    })
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    postcard::from_bytes(&fs::read(path).ok()?).ok()
}

/// A full disk only costs the next run some time, so failure is not reported.
pub fn store(path: &Path, value: &impl Serialize) {
    let write = || -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(&postcard::to_stdvec(value)?)?;
        file.persist(path)?;
        Ok(())
    };
    let _ = write();
}

pub fn remember<T: Serialize + DeserializeOwned>(
    path: &Path,
    compute: impl FnOnce() -> Result<T>,
) -> Result<T> {
    load(path).map_or_else(|| compute().inspect(|value| store(path, value)), Ok)
}

/// Makes a target's folder, and marks it as in use.
pub fn use_folder(folder: &Path) {
    let _ = fs::create_dir_all(folder).and_then(|()| File::open(folder)?.set_modified(SystemTime::now()));
}

pub fn remove_unused(root: &Path) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEEP_UNUSED_FOR) {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}
