//! The campaign folder: its format, its lock, and state files that show when they are damaged.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::ir::read_text;
use crate::support::files::{remove_partial_files, set_aside, write_atomically};

/// Under `state/`. Every campaign has it, so it also tells one whose format file is damaged.
pub const STATS_FILE: &str = "figures";
/// The first worker's summary of what it has learned, as JSON.
pub const LEARNED_FILE: &str = "learned";
const FORMAT: u64 = 2;
const FORMAT_FILE: &str = "FORMAT";
const FORMAT_PREFIX: &str = "mlirfuzz campaign ";

/// A campaign folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Folder {
    root: PathBuf,
}

impl Folder {
    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn corpus(&self) -> PathBuf {
        self.root.join("corpus")
    }

    pub(crate) fn state(&self, name: &str) -> PathBuf {
        self.root.join("state").join(name)
    }

    /// A folder that is emptied at each start.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.state("scratch")
    }

    /// Refuses a folder that a campaign must not write to. Changes nothing.
    pub fn check(&self) -> Result<()> {
        let shown = self.root.display();
        let mut entries = match fs::read_dir(&self.root) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            entries => entries.with_context(|| format!("cannot use {shown} as a campaign folder"))?,
        };
        self.check_format()?;
        match self.format() {
            Some(_) => Ok(()),
            None if self.state(STATS_FILE).is_file() => Ok(()),
            None => {
                // An empty format file is what a kill leaves while the folder is being made.
                let is_harmless = |entry: &fs::DirEntry| {
                    entry.file_name() == "lost+found"
                        || entry.file_name() == FORMAT_FILE
                            && entry.metadata().is_ok_and(|file| file.len() == 0)
                };
                if !entries.all(|entry| entry.as_ref().is_ok_and(is_harmless)) {
                    bail!("{shown} holds other files and is not a campaign: name a new or empty folder");
                }
                Ok(())
            }
        }
    }

    /// Refuses a folder of a later format.
    pub fn check_format(&self) -> Result<()> {
        match self.format() {
            Some(format) if format > FORMAT => bail!(
                "{} holds a campaign of format {format}, and this mlirfuzz reads up to format {FORMAT}: use a newer one",
                self.root.display()
            ),
            _ => Ok(()),
        }
    }

    /// Marks a folder of an earlier format as of ours, before anything in it is written. That keeps an older
    /// mlirfuzz out; this one reads each file in either format, so a kill at any later point does no harm.
    pub fn upgrade(&self, note: &dyn Fn(&str)) -> Result<()> {
        if let Some(format) = self.format().filter(|&format| format < FORMAT) {
            write_atomically(&self.root.join(FORMAT_FILE), format!("{FORMAT_PREFIX}{FORMAT}\n").as_bytes())?;
            note(&format!(
                "{} goes from format {format} to {FORMAT}. Of its options, that format kept only the target and its flags",
                self.root.display()
            ));
        }
        Ok(())
    }

    fn format(&self) -> Option<u64> {
        read_text(&self.root.join(FORMAT_FILE)).ok()?.trim().strip_prefix(FORMAT_PREFIX)?.parse().ok()
    }

    /// Makes the folder if need be. It stays locked while the returned file is open.
    pub(crate) fn claim(&self, note: &dyn Fn(&str)) -> Result<File> {
        let shown = self.root.display();
        let unwritable = || format!("cannot write to {shown}");
        self.check()?;
        fs::create_dir_all(&self.root).with_context(unwritable)?;
        let lock = File::open(&self.root).with_context(unwritable)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another campaign is running in {shown}"),
            locked => locked.with_context(|| format!("cannot lock {shown}"))?,
        }
        if self.format().is_none() {
            let path = self.root.join(FORMAT_FILE);
            if path.metadata().is_ok_and(|file| file.len() > 0) {
                self.set_aside(&path, note)?;
            }
            fs::write(path, format!("{FORMAT_PREFIX}{FORMAT}\n")).with_context(unwritable)?;
        }
        self.upgrade(note)?;
        if self.scratch().exists() {
            fs::remove_dir_all(self.scratch()).with_context(unwritable)?;
        }
        for folder in [self.scratch(), self.corpus()] {
            fs::create_dir_all(folder).with_context(unwritable)?;
        }
        for folder in [self.state(""), self.corpus()] {
            remove_partial_files(&folder).with_context(unwritable)?;
        }
        Ok(lock)
    }

    /// Saves a value under `state/`, behind a checksum.
    pub(crate) fn save(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let mut bytes = postcard::to_stdvec(value)?;
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        write_atomically(&self.state(name), &bytes)
    }

    /// Loads what [`Self::save`] wrote. A damaged file is set aside and counts as missing.
    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str, note: &dyn Fn(&str)) -> Result<Option<T>> {
        let path = self.state(name);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let value = decode(&bytes);
        if value.is_none() {
            self.set_aside(&path, note)?;
        }
        Ok(value)
    }

    /// Like [`Self::load`], but changes nothing.
    pub(crate) fn peek<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        decode(&fs::read(self.state(name)).ok()?)
    }

    /// Moves a file to `damaged/`, and says so.
    pub(crate) fn set_aside(&self, path: &Path, note: &dyn Fn(&str)) -> Result<()> {
        match set_aside(&self.root, path) {
            Ok(place) => note(&format!("{} is damaged; moved to {}", path.display(), place.display())),
            // Another worker saw it first.
            Err(_) if !path.exists() => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (body, _) =
        bytes.split_last_chunk().filter(|(body, sum)| xxh3_64(body) == u64::from_le_bytes(**sum))?;
    postcard::from_bytes(body).ok()
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 32,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_damage_to_a_state_file_is_noticed(value: Vec<u64>, place: prop::sample::Index, cut: bool) {
            let root = tempfile::tempdir().unwrap();
            let folder = Folder::at(root.path());
            let notes = RefCell::new(Vec::new());
            let note = |text: &str| notes.borrow_mut().push(text.to_owned());
            let _lock = folder.claim(&note).unwrap();
            folder.save("value", &value).unwrap();
            prop_assert_eq!(folder.load("value", &note).unwrap(), Some(value));

            let mut bytes = fs::read(folder.state("value")).unwrap();
            let place = place.index(bytes.len());
            if cut { bytes.truncate(place) } else { bytes[place] ^= 1 }
            fs::write(folder.state("value"), &bytes).unwrap();
            prop_assert_eq!(folder.load::<Vec<u64>>("value", &note).unwrap(), None);
            prop_assert_eq!(fs::read(root.path().join("damaged/value")).unwrap(), bytes);
            prop_assert_eq!(notes.borrow().len(), 1);
        }
    }
}
