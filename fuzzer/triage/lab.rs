//! Experiments on single cases, for reduction and findings, with a count of what they cost.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use anyhow::Result;

use super::Signature;
use crate::ir::{self, Pipeline};
use crate::tool::{Limits, Outcome, Run, Runner, RunnerOptions, Target};

/// What a process of its own costs, and a second of the target's time, in runs of a small case.
pub const RUNS_PER_PROCESS: f64 = 45.0;
pub const RUNS_PER_SECOND: f64 = 650.0;
/// A hundred times what a small case needs.
const HASTY_TIME: Duration = Duration::from_millis(200);

/// What the target does besides running the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// Prints custom syntax, as a plain `--run-reproducer` does.
    Custom,
    Generic,
    /// First writes the program as bytecode and reads it back.
    Bytecode,
}

pub const VERIFY_ROUND_TRIP: &str = "--verify-roundtrip";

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

pub struct Lab<'a> {
    pub target: &'a Target,
    limits: Limits,
    fork: bool,
    pace: Pace,
    runners: BTreeMap<(Pace, Mode), Runner>,
    spent: f64,
    crashes: BTreeMap<Signature, (String, Run)>,
}

impl<'a> Lab<'a> {
    /// Without `fork`, every case gets a process.
    pub fn new(target: &'a Target, limits: Limits, fork: bool) -> Self {
        let (runners, crashes) = Default::default();
        Self { target, limits, fork, pace: Pace::Hasty, runners, spent: 0.0, crashes }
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
        self.runners.retain(|(pace, _), _| *pace == Pace::Hasty);
        result
    }

    pub fn run(&mut self, mode: Mode, case_text: &str) -> Result<Run> {
        Ok(self.run_and_sign(mode, case_text)?.0)
    }

    /// The run, and its signature if it crashed.
    pub fn run_and_sign(&mut self, mode: Mode, case_text: &str) -> Result<(Run, Option<Signature>)> {
        let hasty_time = self.limits.time.min(HASTY_TIME);
        let time = if self.pace == Pace::Hasty { hasty_time } else { self.limits.time };
        let fork = self.fork && self.pace != Pace::Alone;
        let runner = match self.runners.entry((self.pace, mode)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let mut options =
                    RunnerOptions { limits: Limits { time, ..self.limits }, fork, ..Default::default() };
                match mode {
                    Mode::Custom => options.args.clear(),
                    Mode::Generic => {}
                    Mode::Bytecode => options.args.push(VERIFY_ROUND_TRIP.into()),
                }
                entry.insert(Runner::new(self.target, options)?)
            }
        };
        let run = runner.run(&[case_text])?.remove(0);
        // No measured time enters the count, so that a seed repeats a campaign.
        self.spent += match run.outcome {
            Outcome::Timeout | Outcome::OutOfMemory => time.as_secs_f64() * RUNS_PER_SECOND,
            _ if !fork => RUNS_PER_PROCESS,
            Outcome::Crash { .. } if self.pace == Pace::Patient => hasty_time.as_secs_f64() * RUNS_PER_SECOND,
            _ if mode == Mode::Bytecode => 3.0,
            _ => 1.0,
        };
        let signature = Signature::of_run(&run);
        if let Some(signature) = signature.clone().filter(|_| mode != Mode::Bytecode) {
            self.crashes.entry(signature).or_insert_with(|| (case_text.into(), run.clone()));
        }
        Ok((run, signature))
    }

    /// What `pipeline` makes of `program`, if it succeeds.
    pub fn output(&mut self, mode: Mode, program: &str, pipeline: &Pipeline) -> Result<Option<String>> {
        let run = self.run(mode, &ir::join_case(program, pipeline))?;
        Ok((run.outcome == Outcome::Fine && !run.stdout.is_empty()).then_some(run.stdout))
    }

    /// The cost of all experiments so far, in runs of a small case.
    pub fn spent(&self) -> f64 {
        self.spent
    }

    /// The first case of each crash met since the last call. Experiments stumble on bugs of their own.
    pub fn take_crashes(&mut self) -> impl Iterator<Item = (String, Run)> + use<> {
        std::mem::take(&mut self.crashes).into_values()
    }
}
