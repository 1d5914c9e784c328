//! What a worker has learned.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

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

/// Checkpoints save it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Knowledge {
    pub experience: Experience,
    pub features: FeatureSet,
    /// The hashes of the seeds that have run.
    pub seeds_taken: BTreeSet<u64>,
}
