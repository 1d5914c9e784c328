//! What was read from users' files, and what was not.

use std::collections::BTreeMap;

use anyhow::Result;

use super::command;
use crate::bugs::Claim;
use crate::ir::{CaseText, RawCase};
use crate::oracle::Signature;
use crate::tool::Target;
use crate::tool::opt::{self, Flags};

/// A case that the gate lets through.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub case: RawCase,
    /// The failure that its file says it gives.
    pub claim: Option<Claim>,
    /// Whether it is a bug that its campaign has found gone.
    pub was_gone: bool,
    /// Flags of its command that were left out, as they are no pass of the target.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Skipped {
    pub name: String,
    /// A cause shared by many, then perhaps a colon and the particulars.
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct Loaded {
    pub cases: Vec<Input>,
    pub skipped: Vec<Skipped>,
    /// The bugs that the files tell of, whether or not they hold a case that can be run.
    pub mentioned: Vec<Signature>,
}

impl Loaded {
    /// How many were skipped for each cause, the commonest first, with an example.
    pub fn skips_by_cause(&self) -> Vec<(usize, &str, &Skipped)> {
        let mut causes = BTreeMap::new();
        for skipped in &self.skipped {
            let cause = skipped.reason.split(':').next().unwrap_or_default();
            causes.entry(cause).or_insert((0, cause, skipped)).0 += 1;
        }
        let mut causes: Vec<_> = causes.into_values().collect();
        causes.sort_by_key(|(count, ..)| std::cmp::Reverse(*count));
        causes
    }

    pub fn extend(&mut self, other: Loaded) {
        self.cases.extend(other.cases);
        self.skipped.extend(other.skipped);
        self.mentioned.extend(other.mentioned);
    }

    pub(super) fn skip(&mut self, name: &str, reason: String) {
        self.skipped.push(Skipped { name: name.into(), reason });
    }

    /// The gate would stop the case in any event; asking it now lets the user hear why.
    pub(super) fn add(&mut self, target: &Target, input: Input) {
        match target.admit(&input.case) {
            Ok(()) => self.cases.push(input),
            Err(refusal) => self.skip(&input.name, format!("{refusal:#}")),
        }
    }

    /// Adds a program with its own pipeline, or else that of its command.
    pub(super) fn add_text(
        &mut self,
        target: &Target,
        name: String,
        text: Result<CaseText>,
        flags: &Flags,
        expected: Option<Signature>,
    ) {
        let mut text = match text {
            Ok(text) => text,
            Err(error) => return self.skip(&name, format!("its reproducer cannot be read: {error:#}")),
        };
        if text.pipeline.steps.is_empty() {
            text.pipeline = flags.pipeline.clone();
            text.settings.verify_each &= !flags.verifier_off;
        }
        let steps = expected.as_ref().map_or_else(|| vec![opt::custom_step()], |it| it.kind.oracle().steps());
        let mut left_out = command::left_out(flags);
        left_out.retain(|flag| steps.iter().all(|step| !step.flags.contains(flag)));
        let (case, claim) = (text.under(steps), expected.map(Claim::from));
        self.add(target, Input { name, case, claim, was_gone: false, left_out });
    }
}
