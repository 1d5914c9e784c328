//! A case as LibAFL sees it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use libafl::corpus::CorpusId;
use libafl::inputs::Input;
use serde::{Deserialize, Serialize};

use crate::generate::Candidate;
use crate::ir::Case;

/// Where a case came from.
#[derive(Default)]
pub enum Source {
    /// The search made it, perhaps from a corpus entry.
    Made { candidate: Candidate, parent: Option<CorpusId> },
    /// A seed, or a corpus file that runs again. It stays in the corpus even if it brings nothing new.
    Given(Case),
    /// A worker on another machine sent it.
    Peer(Case),
    /// Another worker on this folder has run and saved it.
    #[default]
    Sibling,
}

/// A case's text. While it is being judged, its parsed form travels with it.
#[derive(Clone, Serialize, Deserialize)]
pub struct CaseInput {
    pub text: Arc<str>,
    #[serde(skip)]
    pub source: Arc<Source>,
}

pub fn text_hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

impl CaseInput {
    pub fn new(text: String, source: Source) -> Self {
        Self { text: text.into(), source: Arc::new(source) }
    }

    pub fn made(candidate: Candidate, parent: Option<CorpusId>) -> Self {
        Self::new(candidate.case.to_string(), Source::Made { candidate, parent })
    }

    pub fn text_hash(&self) -> u64 {
        text_hash(&self.text)
    }

    pub fn case(&self) -> Option<&Case> {
        match &*self.source {
            Source::Made { candidate, .. } => Some(&candidate.case),
            Source::Given(case) | Source::Peer(case) => Some(case),
            Source::Sibling => None,
        }
    }

    /// The `--seed` that makes this case again.
    pub fn seed(&self) -> Option<u64> {
        match &*self.source {
            Source::Made { candidate, .. } => candidate.origin.seed,
            _ => None,
        }
    }
}

impl std::fmt::Debug for CaseInput {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.fmt(formatter)
    }
}

impl Hash for CaseInput {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text.hash(hasher);
    }
}

impl Input for CaseInput {}
