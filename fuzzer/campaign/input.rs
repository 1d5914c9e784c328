//! A case as LibAFL sees it.

use std::hash::{Hash, Hasher};
use std::ops::RangeBounds;
use std::sync::{Arc, OnceLock};
use std::vec::{Drain, Splice};

use libafl::corpus::CorpusId;
use libafl::inputs::{HasMutatorBytes, Input, ResizableMutator};
use libafl_bolts::HasLen;
use serde::{Deserialize, Serialize};

use crate::generate::{Candidate, Origin};
use crate::ir::{Case, RawCase};
use crate::tool::opt;

/// Where a case came from.
#[derive(Clone, Default)]
pub enum Source {
    /// The generator made it, perhaps from a corpus entry.
    Made { origin: Arc<Origin>, parent: Option<CorpusId> },
    /// A seed, or a corpus file. If it runs, it stays in the corpus even if it brings nothing new.
    Given,
    /// A worker on another machine sent it, or a mutator changed its bytes.
    Other,
    /// Another worker on this folder has run and saved it.
    #[default]
    Sibling,
}

/// Bytes and steps, which LibAFL's own mutators can change, and the parsed form once that is needed.
#[derive(Clone, Serialize, Deserialize)]
pub struct CaseInput {
    raw: RawCase,
    #[serde(skip)]
    pub source: Source,
    #[serde(skip)]
    parsed: OnceLock<Option<Arc<Case>>>,
}

pub fn hash_of(bytes: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes.as_ref())
}

impl CaseInput {
    /// The search runs every case under one step, which prints what the effects of passes are read from.
    pub fn of_bytes(bytes: impl Into<Vec<u8>>, source: Source) -> Self {
        Self { raw: RawCase::new(bytes, [opt::generic_step()]), source, parsed: OnceLock::new() }
    }

    pub fn of_case(case: Case, source: Source) -> Self {
        let printed = Self::of_bytes(case.to_string(), source);
        Self { parsed: OnceLock::from(Some(Arc::new(case))), ..printed }
    }

    pub fn made(Candidate { case, origin }: Candidate, parent: Option<CorpusId>) -> Self {
        Self::of_case(case, Source::Made { origin: Arc::new(origin), parent })
    }

    pub fn raw(&self) -> &RawCase {
        &self.raw
    }

    pub fn bytes_hash(&self) -> u64 {
        hash_of(&self.raw.input)
    }

    /// `None` unless the input is a case in generic form.
    pub fn parsed(&self) -> Option<&Arc<Case>> {
        let parse = || Some(Arc::new(Case::parse(str::from_utf8(&self.raw.input).ok()?).ok()?));
        self.parsed.get_or_init(parse).as_ref()
    }

    /// The `--seed` that makes this case again.
    pub fn seed(&self) -> Option<u64> {
        match &self.source {
            Source::Made { origin, .. } => origin.seed,
            _ => None,
        }
    }

    /// What was known of the old bytes does not hold for the new.
    fn bytes_mut(&mut self) -> &mut Vec<u8> {
        (self.source, self.parsed) = (Source::Other, OnceLock::new());
        &mut self.raw.input
    }
}

impl std::fmt::Debug for CaseInput {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.raw.text().fmt(formatter)
    }
}

impl Hash for CaseInput {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.raw.hash(hasher);
    }
}

impl Input for CaseInput {}

impl HasLen for CaseInput {
    fn len(&self) -> usize {
        self.raw.input.len()
    }
}

impl HasMutatorBytes for CaseInput {
    fn mutator_bytes(&self) -> &[u8] {
        &self.raw.input
    }

    fn mutator_bytes_mut(&mut self) -> &mut [u8] {
        self.bytes_mut()
    }
}

impl ResizableMutator<u8> for CaseInput {
    fn resize(&mut self, new_len: usize, value: u8) {
        self.bytes_mut().resize(new_len, value);
    }

    fn extend<'a, I: IntoIterator<Item = &'a u8>>(&mut self, bytes: I) {
        Extend::extend(self.bytes_mut(), bytes);
    }

    fn splice<R, I>(&mut self, range: R, replace_with: I) -> Splice<'_, I::IntoIter>
    where
        R: RangeBounds<usize>,
        I: IntoIterator<Item = u8>,
    {
        self.bytes_mut().splice(range, replace_with)
    }

    fn drain<R: RangeBounds<usize>>(&mut self, range: R) -> Drain<'_, u8> {
        self.bytes_mut().drain(range)
    }
}
