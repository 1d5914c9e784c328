//! What was learned of one dialect, and its text as a table.

use std::collections::BTreeMap;
use std::fmt;

use crate::grammar::{FORMAT, Rule, Variation};
use crate::ir::{Name, Program};

pub struct Example {
    pub program: Program,
    pub variations: Vec<Variation>,
    pub recipes: Vec<String>,
}

/// The `.learned` table of one dialect.
#[derive(Default)]
pub struct Learned {
    pub dialect: String,
    pub(super) examples: BTreeMap<Name, Vec<Example>>,
    /// The ops of which no small example verifies, each with a reason.
    pub missed: Vec<(Name, String)>,
    pub(super) companions: Vec<String>,
    pub(super) recipes: Vec<String>,
}

impl Learned {
    /// The first line of a table, by which it is told from a file that someone wrote.
    pub const HEADER: &str =
        "// Made by `mlirfuzz grammar learn`. Write changes in the dialect's .rules file.";

    pub fn op_count(&self) -> usize {
        self.examples.len()
    }

    pub fn example_count(&self) -> usize {
        self.examples.values().map(Vec::len).sum()
    }
}

impl fmt::Display for Learned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let passes = |f: &mut fmt::Formatter, recipes: &[String]| {
            recipes.iter().try_for_each(|recipe| writeln!(f, "  passes `{recipe}`"))
        };
        writeln!(f, "{}\nformat {FORMAT}\n\ndialect {}", Self::HEADER, self.dialect)?;
        if !self.companions.is_empty() {
            writeln!(f, "  with {}", self.companions.join(" "))?;
        }
        passes(f, &self.recipes)?;
        for (op, examples) in &self.examples {
            // An op is drawn about as often however many examples it has.
            let weight = (Rule::DEFAULT_WEIGHT as usize).div_ceil(examples.len());
            for example in examples {
                writeln!(f, "\nexample {op}\n  weight {weight}")?;
                passes(f, &example.recipes)?;
                example.variations.iter().try_for_each(|variation| writeln!(f, "  {variation}"))?;
                example.program.to_string().lines().try_for_each(|line| writeln!(f, "  {line}"))?;
            }
        }
        Ok(())
    }
}
