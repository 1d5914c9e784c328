//! A LibAFL corpus whose texts stay on disk, so that memory holds only a few numbers per case.

use std::cell::RefCell;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};
use libafl::corpus::{Corpus, CorpusId, Testcase};
use libafl::{Error, HasMetadata};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Kind};
use super::folder::Folder;
use crate::campaign::engine::input::{CaseInput, Source, text_hash};
use crate::campaign::engine::to_libafl;
use crate::campaign::message::note;
use crate::triage::write_atomically;

#[derive(Debug, Serialize, Deserialize)]
struct Slot {
    id: CorpusId,
    entry: Entry,
    testcase: RefCell<Testcase<CaseInput>>,
}

/// The files of `corpus/`, oldest first. The workers of a node each have one, on the same folder.
#[derive(Debug, Serialize, Deserialize)]
pub struct CaseCorpus {
    folder: Folder,
    slots: Vec<Slot>,
    by_hash: FxHashMap<u64, CorpusId>,
    free_id: usize,
    current: Option<CorpusId>,
}

impl CaseCorpus {
    pub fn new(folder: Folder, entries: Vec<Entry>) -> Self {
        let mut corpus =
            Self { folder, slots: Vec::new(), by_hash: FxHashMap::default(), free_id: 0, current: None };
        for entry in entries {
            corpus.push(entry);
        }
        corpus
    }

    fn push(&mut self, entry: Entry) -> CorpusId {
        let id = CorpusId(self.free_id);
        self.free_id += 1;
        self.by_hash.insert(entry.hash, id);
        self.slots.push(Slot { id, entry, testcase: RefCell::default() });
        id
    }

    fn position(&self, id: CorpusId) -> Result<usize, Error> {
        let found = self.slots.binary_search_by_key(&id, |slot| slot.id);
        found.map_err(|_| Error::key_not_found(format!("no corpus entry {id}")))
    }

    fn path(&self, entry: &Entry) -> PathBuf {
        self.folder.corpus().join(entry.file_name())
    }

    pub fn entries(&self) -> impl Iterator<Item = (CorpusId, &Entry)> {
        self.slots.iter().map(|slot| (slot.id, &slot.entry))
    }

    pub fn at(&self, position: usize) -> (CorpusId, &Entry) {
        (self.slots[position].id, &self.slots[position].entry)
    }

    pub fn entry_mut(&mut self, id: CorpusId) -> Option<&mut Entry> {
        let position = self.position(id).ok()?;
        Some(&mut self.slots[position].entry)
    }

    pub fn contains(&self, hash: u64) -> bool {
        self.by_hash.contains_key(&hash)
    }

    /// An entry's text. An entry whose file is gone or damaged is dropped.
    pub fn text(&mut self, id: CorpusId) -> Result<Option<String>> {
        let Ok(position) = self.position(id) else { return Ok(None) };
        let text = read_checked(&self.folder, &self.slots[position].entry)?;
        if text.is_none() {
            self.remove(id)?;
        }
        Ok(text)
    }

    /// Drops the lightest entries of the kind that holds no blocks, until `keep` of them are left.
    /// Their files go too if this worker is the one that `deletes`.
    pub fn cull(&mut self, keep: usize, deletes: bool, weight: impl Fn(&Entry) -> f64) -> Result<()> {
        let mut spare: Vec<&Entry> =
            self.entries().map(|(_, entry)| entry).filter(|entry| entry.kind == Kind::Effect).collect();
        spare.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        let culled: Vec<_> = spare.iter().skip(keep).map(|entry| (entry.hash, self.path(entry))).collect();
        for (hash, path) in culled {
            self.by_hash.remove(&hash);
            if deletes {
                ignore_missing(fs::remove_file(&path))
                    .context(format!("cannot remove {}", path.display()))?;
            }
        }
        self.slots.retain(|slot| self.by_hash.contains_key(&slot.entry.hash));
        Ok(())
    }

    fn store(&mut self, input: &CaseInput, entry: Entry) -> Result<CorpusId> {
        let is_saved = matches!(*input.source, Source::Sibling);
        let Some(&id) = self.by_hash.get(&entry.hash) else {
            if !is_saved {
                write_atomically(&self.path(&entry), input.text.as_bytes())?;
            }
            return Ok(self.push(entry));
        };
        let position = self.position(id)?;
        let before = self.path(&self.slots[position].entry);
        self.slots[position].entry.update(&entry);
        let after = self.path(&self.slots[position].entry);
        if before != after {
            ignore_missing(fs::rename(&before, after))
                .context(format!("cannot rename {}", before.display()))?;
        }
        Ok(id)
    }
}

/// Reads an entry's file. One that does not match its name is set aside.
pub fn read_checked(folder: &Folder, entry: &Entry) -> Result<Option<String>> {
    let path = folder.corpus().join(entry.file_name());
    let bytes = ignore_missing(fs::read(&path)).with_context(|| format!("cannot read {}", path.display()))?;
    let Some(bytes) = bytes else { return Ok(None) };
    let text = String::from_utf8(bytes).ok().filter(|text| text_hash(text) == entry.hash);
    if text.is_none() {
        folder.set_aside(&path, &note)?;
    }
    Ok(text)
}

/// Other workers rename and remove files too.
fn ignore_missing<T>(result: std::io::Result<T>) -> std::io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

impl Corpus<CaseInput> for CaseCorpus {
    fn count(&self) -> usize {
        self.slots.len()
    }

    fn count_disabled(&self) -> usize {
        0
    }

    fn count_all(&self) -> usize {
        self.count()
    }

    fn add(&mut self, testcase: Testcase<CaseInput>) -> Result<CorpusId, Error> {
        let input = testcase.input().as_ref().ok_or_else(|| Error::empty("a testcase without its input"))?;
        self.store(input, testcase.metadata::<Entry>()?.clone()).map_err(to_libafl)
    }

    fn add_disabled(&mut self, _: Testcase<CaseInput>) -> Result<CorpusId, Error> {
        Err(Error::unsupported("an entry's kind tells whether it is mutated"))
    }

    fn replace(&mut self, _: CorpusId, _: Testcase<CaseInput>) -> Result<Testcase<CaseInput>, Error> {
        Err(Error::unsupported("an entry is named after its text, which therefore cannot change"))
    }

    fn remove(&mut self, id: CorpusId) -> Result<Testcase<CaseInput>, Error> {
        let slot = self.slots.remove(self.position(id)?);
        self.by_hash.remove(&slot.entry.hash);
        Ok(slot.testcase.into_inner())
    }

    fn get(&self, id: CorpusId) -> Result<&RefCell<Testcase<CaseInput>>, Error> {
        Ok(&self.slots[self.position(id)?].testcase)
    }

    fn get_from_all(&self, id: CorpusId) -> Result<&RefCell<Testcase<CaseInput>>, Error> {
        self.get(id)
    }

    fn current(&self) -> &Option<CorpusId> {
        &self.current
    }

    fn current_mut(&mut self) -> &mut Option<CorpusId> {
        &mut self.current
    }

    fn next(&self, id: CorpusId) -> Option<CorpusId> {
        Some(self.slots.get(self.position(id).ok()? + 1)?.id)
    }

    fn peek_free_id(&self) -> CorpusId {
        CorpusId(self.free_id)
    }

    fn prev(&self, id: CorpusId) -> Option<CorpusId> {
        Some(self.slots[self.position(id).ok()?.checked_sub(1)?].id)
    }

    fn first(&self) -> Option<CorpusId> {
        Some(self.slots.first()?.id)
    }

    fn last(&self) -> Option<CorpusId> {
        Some(self.slots.last()?.id)
    }

    fn nth_from_all(&self, nth: usize) -> CorpusId {
        self.slots[nth].id
    }

    fn load_input_into(&self, _: &mut Testcase<CaseInput>) -> Result<(), Error> {
        Err(Error::unsupported("texts are read with `text`, which does not keep them in memory"))
    }

    fn store_input_from(&self, _: &Testcase<CaseInput>) -> Result<(), Error> {
        Err(Error::unsupported("texts are stored once, by `add`"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn culling_drops_the_lightest_and_spares_what_holds_blocks() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::at(root.path());
        let _lock = folder.claim(&|_| {}).unwrap();
        let mut corpus = CaseCorpus::new(folder.clone(), Vec::new());
        for size in 1..=12 {
            let case = crate::ir::Case::default();
            let input = CaseInput::new("x".repeat(size), Source::Given(case));
            corpus
                .store(&input, Entry::unknown(Kind::ALL[size % 3], input.text_hash(), size as u32))
                .unwrap();
        }
        corpus.cull(1, true, |entry| f64::from(entry.bytes)).unwrap();

        let ids: Vec<_> = corpus.ids().collect();
        let sizes: Vec<_> = ids.into_iter().map(|id| corpus.text(id).unwrap().unwrap().len()).collect();
        assert_eq!(sizes, [1, 3, 4, 6, 7, 9, 10, 11, 12]);
        assert_eq!(fs::read_dir(folder.corpus()).unwrap().count(), sizes.len());
    }
}
