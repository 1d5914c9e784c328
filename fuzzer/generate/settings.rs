//! What a generator is told: which cases to make, and for what target.

use super::fit::Fit;
use crate::ir::{PassInfo, Pipeline};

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
            cast_share: 0.2,
            passes: Vec::new(),
            exclude_passes: Vec::new(),
            pipeline: None,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> anyhow::Result<()> {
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
