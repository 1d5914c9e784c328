//! Learns tables from example programs: cuts out each op, and asks the verifier what may change in it.

mod choose;
mod cut;
mod outline;
mod table;
mod vary;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use self::choose::Use;
use self::outline::Outline;
use self::table::Example;
pub use self::table::Learned;
use super::{Verdict, Verifier};
use crate::ir::{Op, Pipeline, Program};
use crate::tool::Target;

/// Each example costs time whenever the tables are fitted to a new build.
const EXAMPLES_PER_OP: usize = 8;
/// More uses than examples, since some turn out the same or never verify.
const USES_PER_OP: usize = 12;
const RECIPES_PER_EXAMPLE: usize = 4;
const RECIPES_PER_DIALECT: usize = 40;
const COMPANIONS: usize = 4;

/// A program to learn from, with the pipelines that its tests run on it.
pub struct Sample {
    pub program: Program,
    pub pipelines: Vec<Pipeline>,
}

pub struct Learner<'s> {
    samples: &'s [Sample],
    outlines: Vec<Outline<'s>>,
    /// For each sample, the dialects of its ops.
    dialects: Vec<BTreeSet<&'s str>>,
    verifier: Verifier,
    has_functions: bool,
}

impl<'s> Learner<'s> {
    pub fn new(samples: &'s [Sample], target: &Target) -> Result<Self> {
        let known = &target.info().dialects;
        let outlines: Vec<Outline> = samples.iter().map(|sample| Outline::new(&sample.program)).collect();
        let dialects_of = |outline: &Outline<'s>| {
            let all: BTreeSet<&str> = outline.nodes.iter().map(|node| node.op.dialect()).collect();
            all.into_iter()
                .filter(|name| *name != "builtin" && known.iter().any(|known| known == name))
                .collect()
        };
        Ok(Self {
            samples,
            dialects: outlines.iter().map(dialects_of).collect(),
            outlines,
            verifier: Verifier::new(target)?,
            has_functions: known.iter().any(|name| name == "func"),
        })
    }

    /// The target's dialects of which the samples hold ops.
    pub fn dialects(&self) -> BTreeSet<&'s str> {
        self.dialects.iter().flatten().copied().collect()
    }

    pub fn learn(&mut self, dialect: &str) -> Result<Learned> {
        let holders = || (0..self.samples.len()).filter(|&at| self.dialects[at].contains(dialect));
        let others = holders().flat_map(|at| &self.dialects[at]).filter(|other| **other != dialect);
        let mut learned = Learned {
            dialect: dialect.into(),
            companions: commonest(others.map(|other| other.to_string()), COMPANIONS),
            recipes: commonest(holders().flat_map(|at| self.recipes(at)), RECIPES_PER_DIALECT),
            ..Learned::default()
        };
        let is_wanted = |op: &Op| op.dialect() == dialect && !op.name.contains([' ', '=', '`', '\n']);
        for (op, uses) in choose::uses(&self.outlines, is_wanted, USES_PER_OP) {
            let (cuts, reason) = self.verified_cuts(&uses)?;
            if cuts.is_empty() {
                learned.missed.push((op.clone(), reason));
            }
            for (used, program) in cuts {
                let variations = vary::variations(&program, &op, &mut self.verifier)?;
                let recipes = commonest(self.recipes(used.program), RECIPES_PER_EXAMPLE);
                learned.examples.entry(op.clone()).or_default().push(Example {
                    program,
                    variations,
                    recipes,
                });
            }
        }
        Ok(learned)
    }

    /// The smallest cut of each use that verifies, and the last reason why one did not.
    fn verified_cuts(&mut self, uses: &[Use]) -> Result<(Vec<(Use, Program)>, String)> {
        let cuts_of = |(at, used): (usize, &Use)| {
            let (outline, node) = (&self.outlines[used.program], used.node);
            // Passes look for ops that feed one another, but an op alone takes any value at hand.
            let extents = outline.extents(node, at % 2 == 1, self.has_functions);
            (at, extents.into_iter().filter_map(move |extent| outline.cut(node, extent)))
        };
        let mut open: Vec<_> = uses.iter().enumerate().map(cuts_of).collect();
        let (mut accepted, mut reason) = (BTreeMap::new(), "it needs too large a program".to_string());
        while !open.is_empty() {
            let mut round = Vec::new();
            open.retain_mut(|(at, cuts)| cuts.next().map(|cut| round.push((*at, cut))).is_some());
            let verdicts = self.verifier.verdicts(round.iter().map(|(_, cut)| cut))?;
            for ((at, cut), verdict) in round.into_iter().zip(verdicts) {
                match verdict {
                    Verdict::Accepted => {
                        accepted.insert(at, cut);
                    }
                    Verdict::Rejected(message) => reason = message,
                }
            }
            open.retain(|(at, _)| !accepted.contains_key(at));
        }
        let mut seen = BTreeSet::new();
        let distinct = accepted.into_iter().filter(|(_, cut)| seen.insert(cut.to_string()));
        Ok((distinct.take(EXAMPLES_PER_OP).map(|(at, cut)| (uses[at], cut)).collect(), reason))
    }

    /// The sample's pipelines as a `passes` line spells them.
    fn recipes(&self, sample: usize) -> impl Iterator<Item = String> {
        let spell =
            |pipeline: &Pipeline| Vec::from_iter(pipeline.steps.iter().map(ToString::to_string)).join(",");
        let recipes = self.samples[sample].pipelines.iter().map(spell);
        recipes.filter(|recipe| !recipe.is_empty() && !recipe.contains(['`', '\n']))
    }
}

fn commonest(words: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    words.for_each(|word| *counts.entry(word).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts.into_iter().take(most).map(|(word, _)| word).collect()
}
