//! What a worker keeps in LibAFL's state besides the corpus.

use std::collections::{BTreeSet, VecDeque};

use libafl::HasMetadata;
use serde::{Deserialize, Serialize};

use super::State;
use crate::campaign::stats::Tally;
use crate::generate::Experience;

/// A set of hashes in four megabytes. At a million members it takes 3% of new ones for old.
#[derive(Clone, Serialize, Deserialize)]
pub struct FeatureSet(Vec<u64>);

impl Default for FeatureSet {
    fn default() -> Self {
        Self(vec![0; 1 << 19])
    }
}

impl FeatureSet {
    /// Tells whether the feature is new.
    pub fn insert(&mut self, feature: u64) -> bool {
        let mixed = xxhash_rust::xxh3::xxh3_64(&feature.to_le_bytes());
        let (index, bit) = ((mixed / 64) as usize % self.0.len(), 1 << (mixed % 64));
        let is_new = self.0[index] & bit == 0;
        self.0[index] |= bit;
        is_new
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}

/// What a worker has learned. Checkpoints save it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Knowledge {
    pub experience: Experience,
    pub features: FeatureSet,
    /// The hashes of the seeds that have run.
    pub seeds_taken: BTreeSet<u64>,
}

/// What the feedbacks made of the latest case.
#[derive(Clone, Copy, Default)]
pub struct Verdict {
    pub new_bug: bool,
    pub known_bug: bool,
}

/// The state's metadata, through which feedbacks and stages talk.
#[derive(Default, Serialize, Deserialize)]
pub struct Notebook {
    pub knowledge: Knowledge,
    /// What the supervisor has not been told yet.
    pub tally: Tally,
    #[serde(skip)]
    pub verdict: Verdict,
    /// Cases that may be findings, waiting to be checked.
    #[serde(skip)]
    pub suspects: crate::triage::findings::Suspects,
    /// Bugs that are waiting for this worker to reduce them.
    #[serde(skip)]
    pub unreduced: VecDeque<crate::triage::Signature>,
}

libafl_bolts::impl_serdeany!(Notebook);

impl std::fmt::Debug for Notebook {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Notebook").field("tally", &self.tally).finish_non_exhaustive()
    }
}

pub fn notebook(state: &mut State) -> &mut Notebook {
    state.metadata_or_insert_with(Notebook::default)
}
