//! A case with its origin.

use crate::ir::{Case, Name};

/// A case, and what went into it.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub case: Case,
    pub origin: Origin,
}

/// A way to come by a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// Exactly the case of a seed.
    Seed,
    /// A new program that leans toward what has paid: of a few ops, of the usual size, or of one broken op.
    Small,
    Fresh,
    NearValid,
    Mutant,
    /// A further pipeline for a given program.
    Continuation,
}

impl Way {
    pub(super) const ALL: [Way; 6] =
        [Way::Seed, Way::Small, Way::Fresh, Way::NearValid, Way::Mutant, Way::Continuation];
    pub(super) const FRESH: [Way; 4] = [Way::Seed, Way::Small, Way::Fresh, Way::NearValid];

    pub(super) fn name(self) -> &'static str {
        match self {
            Way::Seed => "seed",
            Way::Small => "small",
            Way::Fresh => "fresh",
            Way::NearValid => "near_valid",
            Way::Mutant => "mutant",
            Way::Continuation => "continuation",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Origin {
    pub way: Way,
    /// For [`Way::Seed`], what [`Generator::case_from_seed`] makes this case from.
    pub seed: Option<u64>,
    pub mutators: Vec<&'static str>,
    /// The dialects chosen for it, and the ops of the rules drawn for it.
    pub dialects: Vec<Name>,
    pub rules: Vec<Name>,
}

impl Origin {
    pub(super) fn of(way: Way) -> Self {
        Self { way, seed: None, mutators: Vec::new(), dialects: Vec::new(), rules: Vec::new() }
    }
}
