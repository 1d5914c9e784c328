//! Picks, from all that a campaign runs, the few cases that are worth an oracle's experiments.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::ORACLES;
use crate::ir::{Case, Program, RawCase};
use crate::tool::Run;

/// The most suspects that wait for one oracle.
const WAITING: usize = 64;
/// With this many remembered, all are forgotten, and each kind of suspect gets another chance.
const REMEMBERED: usize = 1 << 17;

/// A run of the search on a program that verifies.
pub struct Observation<'a> {
    pub case: &'a RawCase,
    pub parsed: &'a Case,
    pub run: &'a Run,
}

pub struct Suspect {
    pub case: RawCase,
    /// The `--seed` that makes the case.
    pub seed: Option<u64>,
}

/// What one oracle has suspected already.
#[derive(Default)]
pub struct Novelty(FxHashSet<u64>);

impl Novelty {
    pub fn is_new(&mut self, key: impl Hash) -> bool {
        if self.0.len() >= REMEMBERED {
            self.0.clear();
        }
        self.0.insert(FxBuildHasher.hash_one(key))
    }

    /// Whether some op is written in a new way. That depends mostly on which of its optional parts are there.
    pub fn has_new_form(&mut self, program: &Program) -> bool {
        let mut has_new = false;
        program.root.walk(&mut |op| {
            let names: Vec<_> = op.properties.iter().map(|(name, _)| name).collect();
            has_new |= self.is_new((&op.name, names, op.operands.len().min(4), op.results.len().min(2)));
        });
        has_new
    }
}

/// The suspects that wait for each of [`ORACLES`].
#[derive(Default)]
pub struct Suspects([(VecDeque<Suspect>, Novelty); ORACLES.len()]);

impl Suspects {
    /// Keeps a case for each oracle that has room and suspects it.
    pub fn offer(&mut self, seen: &Observation, seed: Option<u64>) {
        for (oracle, (waiting, novelty)) in ORACLES.iter().zip(&mut self.0) {
            if waiting.len() < WAITING && oracle.suspects(seen, novelty) {
                waiting.push_back(Suspect { case: seen.case.clone(), seed });
            }
        }
    }

    /// The oldest suspect of the oracle at that index of [`ORACLES`].
    pub fn take(&mut self, oracle: usize) -> Option<Suspect> {
        self.0[oracle].0.pop_front()
    }
}
