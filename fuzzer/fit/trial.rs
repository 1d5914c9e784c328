//! Builds instances of rules, and has the target verify them.

use super::{Verdict, Verifier};
use crate::generate::{Fit, Generator, RuleFit, Settings, TargetFacts};
use crate::grammar::{Grammar, Rule};
use crate::ir::{Name, Program};
use crate::tool::Target;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The accepted instances that are kept of a rule.
const KEPT: usize = 12;
/// Rules are tried this many at a time, which bounds the programs in memory.
const RULES_AT_ONCE: usize = 64;

/// How the instances of one rule fared.
#[derive(Debug, Default)]
pub struct Trial {
    /// An index into [`Grammar::rules`].
    pub rule: usize,
    pub accepted: u32,
    /// Each message of the verifier, with how often it came and the smallest program that drew it.
    pub rejections: BTreeMap<String, (u32, Program)>,
    /// Why the rule itself gave up, and how often.
    pub failures: BTreeMap<String, u32>,
    /// The ops in the accepted instances.
    pub ops: BTreeSet<Name>,
    instances: Vec<Program>,
}

impl Trial {
    pub fn rejected(&self) -> u32 {
        self.rejections.values().map(|(count, _)| count).sum()
    }

    pub(super) fn fit(&self) -> RuleFit {
        let instances =
            self.instances.iter().filter(|_| self.rejected() > 0).map(Program::to_string).collect();
        RuleFit { tries: self.accepted + self.rejected(), accepted: self.accepted, instances }
    }

    fn note(&mut self, program: Program, verdict: Verdict) {
        let Verdict::Rejected(message) = verdict else {
            self.accepted += 1;
            program.root.walk(&mut |op| self.ops.extend([op.name.clone()]));
            self.instances.extend((self.instances.len() < KEPT).then_some(program));
            return;
        };
        let (count, smallest) = self.rejections.entry(message).or_default();
        if *count == 0 || program.op_count() < smallest.op_count() {
            *smallest = program;
        }
        *count += 1;
    }
}

pub(super) fn facts(target: &Target, fit: Fit) -> TargetFacts {
    TargetFacts { dialects: target.info().dialects.clone(), passes: target.info().passes.clone(), fit }
}

/// Trials of rules on one target.
pub struct Trials {
    generator: Generator,
    verifier: Verifier,
    dialects: Vec<String>,
}

impl Trials {
    /// Instances are built with only what `fit` allows.
    pub(super) fn new(grammar: &Arc<Grammar>, target: &Target, fit: Fit) -> Result<Self> {
        let generator = Generator::new(grammar.clone(), Settings::default(), Some(&facts(target, fit)))?;
        Ok(Self { generator, verifier: Verifier::new(target)?, dialects: target.info().dialects.clone() })
    }

    /// An empty trial for each wanted rule that the target has the dialect of and that can be tried alone.
    pub fn plan(&self, is_wanted: impl Fn(&Rule) -> bool) -> Vec<Trial> {
        let rules = self.generator.grammar().rules();
        let can_be_tried = |rule: &Rule| {
            self.generator.stands_alone(rule) && self.dialects.iter().any(|name| **name == *rule.dialect)
        };
        let mut chosen: Vec<usize> =
            (0..rules.len()).filter(|&at| is_wanted(&rules[at]) && can_be_tried(&rules[at])).collect();
        chosen.sort_by_key(|&at| &rules[at].dialect);
        chosen.into_iter().map(|rule| Trial { rule, ..Trial::default() }).collect()
    }

    /// Adds the instances with these numbers to each trial.
    pub fn run<'t>(
        &mut self,
        trials: impl IntoIterator<Item = &'t mut Trial>,
        numbers: Range<u64>,
    ) -> Result<()> {
        for trials in Vec::from_iter(trials).chunks_mut(RULES_AT_ONCE) {
            let mut programs = Vec::new();
            for (at, trial) in trials.iter_mut().enumerate() {
                let key = self.generator.grammar().rules()[trial.rule].key.as_bytes();
                for number in numbers.clone() {
                    match self.generator.instance(trial.rule, xxh3_64_with_seed(key, number)) {
                        Ok(program) => programs.push((at, program)),
                        Err(reason) => *trial.failures.entry(reason).or_default() += 1,
                    }
                }
            }
            let verdicts = self.verifier.verdicts(programs.iter().map(|(_, program)| program))?;
            programs
                .into_iter()
                .zip(verdicts)
                .for_each(|((at, program), verdict)| trials[at].note(program, verdict));
        }
        Ok(())
    }
}
