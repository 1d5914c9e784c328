//! Experiments on single cases, with a count of what they cost.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use super::{Failure, Signature, evident_in};
use crate::ir::{CaseText, RawCase, ToolStep};
use crate::tool::{Limits, Outcome, Run, Runner, RunnerOptions, Target};

/// What a process of its own costs, and a second of the target's time, in runs of a small case.
const RUNS_PER_PROCESS: f64 = 45.0;
pub const RUNS_PER_SECOND: f64 = 650.0;
/// A hundred times what a small case needs.
const HASTY_TIME: Duration = Duration::from_millis(200);

/// How cases are run, the cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// In a target that is kept alive, with a short time limit.
    Hasty,
    /// The same, with the full limit.
    Patient,
    /// In a plain process each, with the full limit.
    Alone,
}

/// It measures no coverage: a block is new once, and must be so for a case that the corpus can keep.
pub struct Lab<'a> {
    pub target: &'a Target,
    limits: Limits,
    fork: bool,
    pace: Pace,
    runners: BTreeMap<Pace, Runner>,
    spent: f64,
    stumbled_on: BTreeMap<Signature, Failure>,
}

impl<'a> Lab<'a> {
    /// Without `fork`, every case gets a process.
    pub fn new(target: &'a Target, limits: Limits, fork: bool) -> Self {
        let (runners, stumbled_on) = Default::default();
        Self { target, limits, fork, pace: Pace::Hasty, runners, spent: 0.0, stumbled_on }
    }

    /// The limits at any pace but the hasty one.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Does some work at another pace.
    pub fn at<T>(&mut self, pace: Pace, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.pace, pace);
        let result = work(self);
        self.pace = before;
        self.runners.retain(|pace, _| *pace == Pace::Hasty || *pace == before);
        result
    }

    /// Runs a case. Experiments stumble on bugs of their own, so a failure that the run shows is kept for
    /// [`Lab::take_failures`].
    pub fn run(&mut self, case: &RawCase) -> Result<Run> {
        let run = self.run_and_keep_nothing(case)?;
        if let Some(failure) = evident_in(case, &run) {
            self.stumbled_on.entry(failure.signature.clone()).or_insert(failure);
        }
        Ok(run)
    }

    /// Runs a case whose failure, whatever it is, belongs to the caller.
    pub fn run_and_keep_nothing(&mut self, case: &RawCase) -> Result<Run> {
        let hasty_time = self.limits.time.min(HASTY_TIME);
        let time = if self.pace == Pace::Hasty { hasty_time } else { self.limits.time };
        let fork = self.fork && self.pace != Pace::Alone;
        let options = RunnerOptions { limits: Limits { time, ..self.limits }, fork };
        let runner = self.runners.entry(self.pace).or_insert_with(|| Runner::new(self.target, options));
        let run = runner.run(&[case])?.remove(0);
        // No measured time enters the count, so that a seed repeats a campaign.
        let steps = (run.step + 1) as f64;
        self.spent += match run.outcome {
            Outcome::Timeout | Outcome::OutOfMemory => time.as_secs_f64() * RUNS_PER_SECOND,
            _ if !fork => steps * RUNS_PER_PROCESS,
            Outcome::Crash { .. } if self.pace == Pace::Patient => hasty_time.as_secs_f64() * RUNS_PER_SECOND,
            _ => steps,
        };
        Ok(run)
    }

    /// What one step prints for a case, if it succeeds.
    pub fn output(&mut self, case: &CaseText, step: ToolStep) -> Result<Option<String>> {
        let run = self.run(&case.under([step]))?;
        Ok((run.outcome == Outcome::Fine && !run.stdout.is_empty()).then(|| run.printed().into()))
    }

    /// The cost of all experiments so far, in runs of a small case.
    pub fn spent(&self) -> f64 {
        self.spent
    }

    /// Adds to that for work that a run does not show.
    pub fn charge(&mut self, runs: f64) {
        self.spent += runs;
    }

    /// The first case of each failure that runs have shown since the last call.
    pub fn take_failures(&mut self) -> impl Iterator<Item = Failure> + use<> {
        std::mem::take(&mut self.stumbled_on).into_values()
    }
}
