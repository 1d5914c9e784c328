//! A worker's saved state, and how it is squared with the files that are really there.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::corpus::{CaseCorpus, read_checked};
use super::entry::{Entry, Kind};
use super::folder::Folder;
use super::knowledge::Knowledge;
use crate::campaign::message::note;

#[derive(Default, Serialize, Deserialize)]
pub struct Checkpoint<'a> {
    /// Of the coverage that holds the blocks of the entries that are not stale.
    epoch: u64,
    pub entries: Vec<Entry>,
    pub knowledge: Cow<'a, Knowledge>,
}

fn file_name(worker: usize) -> String {
    format!("worker-{worker}")
}

impl Checkpoint<'_> {
    pub fn save(
        folder: &Folder,
        worker: usize,
        epoch: u64,
        corpus: &CaseCorpus,
        knowledge: &Knowledge,
    ) -> Result<()> {
        let entries = corpus.entries().map(|(_, entry)| entry).collect();
        folder.save(&file_name(worker), &Checkpoint { epoch, entries, knowledge: Cow::Borrowed(knowledge) })
    }

    /// The worker's last checkpoint, or else the first worker's, brought up to date with `corpus/`.
    pub fn resume(folder: &Folder, worker: usize, epoch: u64) -> Result<Self> {
        let (mut checkpoint, mut saved_at) = (Self::default(), SystemTime::UNIX_EPOCH);
        for name in [file_name(worker), file_name(0)] {
            if let Some(found) = folder.load(&name, &note)? {
                (checkpoint, saved_at) = (found, folder.state(&name).metadata()?.modified()?);
                break;
            }
        }
        let mut on_disk = BTreeMap::new();
        for (path, name) in corpus_files(folder)? {
            let (Some((kind, hash)), Ok(file)) = (Kind::of_file(&name), path.metadata()) else { continue };
            let entry = Entry::unknown(kind, hash, file.len() as u32);
            // Older files are checked when they are scheduled: reading them all would slow a resume.
            if file.modified()? < saved_at || read_checked(folder, &entry)?.is_some() {
                on_disk
                    .entry(hash)
                    .and_modify(|twin: &mut Entry| twin.kind = twin.kind.min(kind))
                    .or_insert(entry);
            }
        }
        let is_outdated = checkpoint.epoch != epoch;
        checkpoint.entries.retain_mut(|entry| {
            let Some(file) = on_disk.remove(&entry.hash) else { return false };
            entry.kind = file.kind;
            entry.stale |= is_outdated;
            true
        });
        checkpoint.entries.extend(on_disk.into_values());
        Ok(checkpoint)
    }
}

/// The `.mlir` files of `corpus/`, with their names, in order.
pub fn corpus_files(folder: &Folder) -> Result<Vec<(PathBuf, String)>> {
    let corpus = folder.corpus();
    let mut files = Vec::new();
    for file in fs::read_dir(&corpus).with_context(|| format!("cannot read {}", corpus.display()))? {
        let file = file?;
        let name = file.file_name().to_string_lossy().into_owned();
        if name.ends_with(".mlir") {
            files.push((file.path(), name));
        }
    }
    files.sort_unstable_by(|a, b| a.1.cmp(&b.1));
    Ok(files)
}
