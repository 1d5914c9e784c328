//! Makes cases: typed programs from the tables, pipelines that suit them, and mutants of both.
//!
//! It is pure: choices go in and a case comes out, the same on every machine and in every build.
//!
//! ```
//! use mlirfuzz::generate::{Generator, Settings};
//! use mlirfuzz::grammar::Grammar;
//!
//! let generator = Generator::new(Grammar::load(&[])?.into(), Settings::default(), None)?;
//! let bytes: Vec<u8> = (0..=255).cycle().take(4096).collect();
//! let case = generator.case(&mut arbitrary::Unstructured::new(&bytes));
//! assert!(case.program.to_string().starts_with("\"builtin.module\""));
//! # anyhow::Ok(())
//! ```

mod builder;
mod catalog;
mod choices;
mod effects;
mod experience;
mod fit;
#[cfg(test)]
mod function_tests;
mod generator;
mod instance;
mod language;
mod literal;
mod mutators;
mod palette;
mod pipeline;
mod swarm;

pub use effects::Effects;
pub use experience::{Experience, Lesson};
pub use fit::{Fit, RuleFit};
pub use generator::Generator;

use crate::ir::{Case, Name, PassInfo, Pipeline};

/// Which cases to make.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The dialects to draw ops from; all, if empty.
    pub dialects: Vec<String>,
    /// About how many ops are drawn for a program. Those that make their operands come on top.
    pub size: usize,
    /// The share of programs in which one op breaks a constraint on purpose.
    pub invalid_share: f64,
    /// The share of programs that mix the dialects of greatest weight, and pass values between them by bridges.
    pub mixed_share: f64,
    /// The share of programs in which `unrealized_conversion_cast` turns values at hand into operands.
    pub cast_share: f64,
    /// The passes to build pipelines from, with `*` for any text. If empty, all but `test-*`.
    pub passes: Vec<String>,
    pub exclude_passes: Vec<String>,
    /// The pipeline of every case, in place of one chosen for it.
    pub pipeline: Option<Pipeline>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            dialects: Vec::new(),
            size: 7,
            invalid_share: 0.06,
            mixed_share: 0.15,
            cast_share: 0.1,
            passes: Vec::new(),
            exclude_passes: Vec::new(),
            pipeline: None,
        }
    }
}

impl Settings {
    fn check(&self) -> anyhow::Result<()> {
        let shares =
            [("invalid", self.invalid_share), ("mixed", self.mixed_share), ("cast", self.cast_share)];
        for (name, share) in shares {
            anyhow::ensure!(
                (0.0..=1.0).contains(&share),
                "the {name} share must be from 0 to 1, not {share}"
            );
        }
        Ok(())
    }
}

/// What the generator knows of a target.
#[derive(Clone, Debug, Default)]
pub struct TargetFacts {
    pub dialects: Vec<String>,
    pub passes: Vec<PassInfo>,
    pub fit: Fit,
}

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
    const ALL: [Way; 6] = [Way::Seed, Way::Small, Way::Fresh, Way::NearValid, Way::Mutant, Way::Continuation];
    const FRESH: [Way; 4] = [Way::Seed, Way::Small, Way::Fresh, Way::NearValid];

    fn name(self) -> &'static str {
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
    fn of(way: Way) -> Self {
        Self { way, seed: None, mutators: Vec::new(), dialects: Vec::new(), rules: Vec::new() }
    }
}
