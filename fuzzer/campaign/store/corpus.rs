//! A LibAFL corpus whose inputs stay on disk, so that memory holds only a few numbers per case.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};
use libafl::corpus::{Corpus, CorpusId, Testcase};
use libafl::{Error, HasMetadata};
use libafl_bolts::HasLen;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Kind};
use super::folder::Folder;
use crate::campaign::glue::to_libafl;
use crate::campaign::input::{CaseInput, Source, hash_of};
use crate::campaign::message::note;
use crate::support::files::write_atomically;

/// How many inputs that LibAFL has loaded stay in memory.
const LOADED_INPUTS: usize = 16;

/// The files of `corpus/`, oldest first. Each testcase has its [`Entry`] as metadata, and loads its input on
/// demand. The workers of a node each have a corpus, on the same folder.
#[derive(Debug, Serialize, Deserialize)]
pub struct CaseCorpus {
    folder: Folder,
    testcases: Vec<(CorpusId, RefCell<Testcase<CaseInput>>)>,
    by_hash: FxHashMap<u64, CorpusId>,
    loaded: RefCell<VecDeque<CorpusId>>,
    free_id: usize,
    current: Option<CorpusId>,
}

fn entry_of(testcase: &Testcase<CaseInput>) -> Entry {
    *testcase.metadata().expect("the corpus gives each testcase an entry")
}

impl CaseCorpus {
    pub fn new(folder: Folder, entries: Vec<Entry>) -> Self {
        let (testcases, by_hash, loaded) = Default::default();
        let mut corpus = Self { folder, testcases, by_hash, loaded, free_id: 0, current: None };
        for entry in entries {
            corpus.push(Testcase::default(), entry);
        }
        corpus
    }

    fn push(&mut self, mut testcase: Testcase<CaseInput>, entry: Entry) -> CorpusId {
        let id = CorpusId(self.free_id);
        self.free_id += 1;
        testcase.add_metadata(entry);
        self.by_hash.insert(entry.hash, id);
        self.testcases.push((id, RefCell::new(testcase)));
        id
    }

    fn position(&self, id: CorpusId) -> Result<usize, Error> {
        let found = self.testcases.binary_search_by_key(&id, |(id, _)| *id);
        found.map_err(|_| Error::key_not_found(format!("no corpus entry {id}")))
    }

    fn path(&self, entry: &Entry) -> PathBuf {
        self.folder.corpus().join(entry.file_name())
    }

    pub fn entries(&self) -> impl Iterator<Item = (CorpusId, Entry)> {
        (0..self.testcases.len()).map(|position| self.at(position))
    }

    pub fn at(&self, position: usize) -> (CorpusId, Entry) {
        let (id, testcase) = &self.testcases[position];
        (*id, entry_of(&testcase.borrow()))
    }

    /// `None` if the entry has been culled.
    pub fn entry_mut(&mut self, id: CorpusId) -> Option<&mut Entry> {
        let position = self.position(id).ok()?;
        self.testcases[position].1.get_mut().metadata_mut().ok()
    }

    pub fn contains(&self, hash: u64) -> bool {
        self.by_hash.contains_key(&hash)
    }

    /// An entry's input. An entry whose file is gone or damaged is dropped.
    pub fn input_if_sound(&mut self, id: CorpusId) -> Result<Option<CaseInput>> {
        let Ok(position) = self.position(id) else { return Ok(None) };
        let input = read_checked(&self.folder, &self.at(position).1)?;
        if input.is_none() {
            self.remove(id)?;
        }
        Ok(input)
    }

    /// Drops the lightest entries of the kind that holds no blocks, until `keep` of them are left.
    /// Their files go too if this worker is the one that `deletes`.
    pub fn cull(&mut self, keep: usize, deletes: bool, weight: impl Fn(&Entry) -> f64) -> Result<()> {
        let mut spare: Vec<Entry> =
            self.entries().map(|(_, entry)| entry).filter(|entry| entry.kind == Kind::Effect).collect();
        spare.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        for entry in spare.iter().skip(keep) {
            self.by_hash.remove(&entry.hash);
            if deletes {
                self.delete(entry)?;
            }
        }
        self.testcases.retain(|(_, testcase)| self.by_hash.contains_key(&entry_of(&testcase.borrow()).hash));
        Ok(())
    }

    fn delete(&self, entry: &Entry) -> Result<()> {
        let path = self.path(entry);
        ignore_missing(fs::remove_file(&path))
            .with_context(|| format!("cannot remove {}", path.display()))?;
        Ok(())
    }

    fn write(&self, entry: &Entry, input: &CaseInput) -> Result<()> {
        write_atomically(&self.path(entry), &input.raw().input)
    }

    /// Takes in another run of a case that is here already.
    fn update(&mut self, id: CorpusId, again: &Entry) -> Result<()> {
        let entry = self.entry_mut(id).context("an entry was lost")?;
        let old = *entry;
        entry.update(again);
        let new = *entry;
        if old.kind != new.kind {
            let renamed = ignore_missing(fs::rename(self.path(&old), self.path(&new)));
            renamed.with_context(|| format!("cannot rename {}", self.path(&old).display()))?;
        }
        Ok(())
    }
}

/// Reads an entry's file. One that does not match its name is set aside.
pub fn read_checked(folder: &Folder, entry: &Entry) -> Result<Option<CaseInput>> {
    let path = folder.corpus().join(entry.file_name());
    let bytes = ignore_missing(fs::read(&path)).with_context(|| format!("cannot read {}", path.display()))?;
    let Some(bytes) = bytes else { return Ok(None) };
    if hash_of(&bytes) != entry.hash {
        folder.set_aside(&path, &note)?;
        return Ok(None);
    }
    Ok(Some(CaseInput::of_bytes(bytes, Source::Given)))
}

/// Other workers rename and remove files too.
fn ignore_missing<T>(result: std::io::Result<T>) -> std::io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

fn take_input(testcase: &mut Testcase<CaseInput>) -> Result<CaseInput, Error> {
    testcase.input_mut().take().ok_or_else(|| Error::empty("a testcase without its input"))
}

impl Corpus<CaseInput> for CaseCorpus {
    fn count(&self) -> usize {
        self.testcases.len()
    }

    fn count_disabled(&self) -> usize {
        0
    }

    fn count_all(&self) -> usize {
        self.count()
    }

    /// The same bytes again give the id that they have.
    fn add(&mut self, mut testcase: Testcase<CaseInput>) -> Result<CorpusId, Error> {
        let input = take_input(&mut testcase)?;
        let unrun = || Entry::unknown(Kind::Effect, input.bytes_hash(), input.len() as u32);
        let entry = testcase.metadata().copied().unwrap_or_else(|_| unrun());
        if let Some(&id) = self.by_hash.get(&entry.hash) {
            self.update(id, &entry).map_err(to_libafl)?;
            return Ok(id);
        }
        if !matches!(input.source, Source::Sibling) {
            self.write(&entry, &input).map_err(to_libafl)?;
        }
        Ok(self.push(testcase, entry))
    }

    fn add_disabled(&mut self, _: Testcase<CaseInput>) -> Result<CorpusId, Error> {
        Err(Error::unsupported("an entry's kind tells whether it is mutated"))
    }

    /// The entry keeps its kind and its figures, and its file gets the name of the new bytes.
    fn replace(
        &mut self,
        id: CorpusId,
        mut testcase: Testcase<CaseInput>,
    ) -> Result<Testcase<CaseInput>, Error> {
        let (position, input) = (self.position(id)?, take_input(&mut testcase)?);
        let old = self.at(position).1;
        let new = Entry { hash: input.bytes_hash(), bytes: input.len() as u32, ..old };
        if self.contains(new.hash) {
            // The bytes are those of this entry or of another, and no two entries share a file.
            return Ok(self.testcases[position].1.borrow().clone());
        }
        self.write(&new, &input).and_then(|()| self.delete(&old)).map_err(to_libafl)?;
        self.by_hash.remove(&old.hash);
        self.by_hash.insert(new.hash, id);
        testcase.add_metadata(new);
        Ok(self.testcases[position].1.replace(testcase))
    }

    fn remove(&mut self, id: CorpusId) -> Result<Testcase<CaseInput>, Error> {
        let testcase = self.testcases.remove(self.position(id)?).1.into_inner();
        self.by_hash.remove(&entry_of(&testcase).hash);
        Ok(testcase)
    }

    fn get(&self, id: CorpusId) -> Result<&RefCell<Testcase<CaseInput>>, Error> {
        Ok(&self.testcases[self.position(id)?].1)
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
        Some(self.testcases.get(self.position(id).ok()? + 1)?.0)
    }

    fn peek_free_id(&self) -> CorpusId {
        CorpusId(self.free_id)
    }

    fn prev(&self, id: CorpusId) -> Option<CorpusId> {
        Some(self.testcases[self.position(id).ok()?.checked_sub(1)?].0)
    }

    fn first(&self) -> Option<CorpusId> {
        Some(self.testcases.first()?.0)
    }

    fn last(&self) -> Option<CorpusId> {
        Some(self.testcases.last()?.0)
    }

    fn nth(&self, nth: usize) -> CorpusId {
        self.testcases[nth].0
    }

    fn nth_from_all(&self, nth: usize) -> CorpusId {
        self.nth(nth)
    }

    fn load_input_into(&self, testcase: &mut Testcase<CaseInput>) -> Result<(), Error> {
        if testcase.input().is_some() {
            return Ok(());
        }
        let entry: &Entry = testcase.metadata()?;
        let input = read_checked(&self.folder, entry).map_err(to_libafl)?;
        let input = input.ok_or_else(|| Error::key_not_found(format!("{} is gone", entry.file_name())))?;
        let mut loaded = self.loaded.borrow_mut();
        loaded.extend(self.by_hash.get(&entry.hash));
        testcase.set_input(input);
        if loaded.len() > LOADED_INPUTS
            && let Some(oldest) = loaded.pop_front().and_then(|id| self.get(id).ok())
            && let Ok(mut oldest) = oldest.try_borrow_mut()
        {
            *oldest.input_mut() = None;
        }
        Ok(())
    }

    fn store_input_from(&self, testcase: &Testcase<CaseInput>) -> Result<(), Error> {
        let entry: &Entry = testcase.metadata()?;
        match testcase.input() {
            Some(input) if input.bytes_hash() == entry.hash => self.write(entry, input).map_err(to_libafl),
            _ => {
                Err(Error::illegal_argument("a file is named after its bytes, so other bytes need `replace`"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A corpus of inputs of 1 to `count` bytes, of each kind in turn.
    fn corpus(folder: &Folder, count: usize) -> CaseCorpus {
        fs::create_dir(folder.corpus()).unwrap();
        let mut corpus = CaseCorpus::new(folder.clone(), Vec::new());
        for size in 1..=count {
            let input = CaseInput::of_bytes("x".repeat(size), Source::Given);
            let entry = Entry::unknown(Kind::ALL[size % 3], input.bytes_hash(), size as u32);
            let mut testcase = Testcase::new(input);
            testcase.add_metadata(entry);
            corpus.add(testcase).unwrap();
        }
        corpus
    }

    fn sizes(corpus: &CaseCorpus) -> Vec<usize> {
        corpus.ids().map(|id| corpus.cloned_input_for_id(id).unwrap().len()).collect()
    }

    #[test]
    fn culling_drops_the_lightest_and_spares_what_holds_blocks() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::at(root.path());
        let mut corpus = corpus(&folder, 12);
        corpus.cull(1, true, |entry| f64::from(entry.bytes)).unwrap();
        assert_eq!(sizes(&corpus), [1, 3, 4, 6, 7, 9, 10, 11, 12]);
        assert_eq!(fs::read_dir(folder.corpus()).unwrap().count(), corpus.count());
    }

    #[test]
    fn testcases_load_their_inputs_and_few_stay_in_memory() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::at(root.path());
        let mut corpus = corpus(&folder, 40);
        corpus.replace(CorpusId(0), Testcase::new(CaseInput::of_bytes([0xff; 99], Source::Other))).unwrap();
        assert_eq!(sizes(&corpus), Vec::from_iter([99].into_iter().chain(2..=40)));
        assert_eq!(fs::read_dir(folder.corpus()).unwrap().count(), 40);
        let loaded = corpus.ids().filter(|&id| corpus.get(id).unwrap().borrow().input().is_some());
        assert_eq!(loaded.count(), LOADED_INPUTS);
    }
}
