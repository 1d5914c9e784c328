//! A worker's LibAFL stages, in the order in which they take turns.

pub mod backlog;
pub mod batch;
pub mod findings;
pub mod reduction;
pub mod upkeep;

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use libafl::Error;
use libafl::stages::{Restartable, Stage};
use libafl::state::HasExecutions;

use super::cluster::link::{Link, Seat};
use super::engine::executor::BatchExecutor;
use super::engine::objective::announce;
use super::engine::{State, to_libafl};
use super::plan::{Part, Setup};
use super::store::folder::Folder;
use crate::triage::BugStore;
use crate::triage::lab::Lab;

/// What a worker's stages have in common.
pub struct Post<'a> {
    pub setup: &'a Setup,
    pub folder: Folder,
    pub bugs: BugStore,
    pub seat: Seat,
    pub stop: Arc<AtomicBool>,
    pub deadline: Option<Instant>,
    /// How many cases this worker is to run.
    pub runs: u64,
    lab: RefCell<Lab<'a>>,
}

impl<'a> Post<'a> {
    pub fn new(setup: &'a Setup, seat: Seat, deadline: Option<Instant>, runs: Option<u64>) -> Result<Self> {
        let share =
            |runs: u64| runs / seat.jobs as u64 + u64::from((seat.index as u64) < runs % seat.jobs as u64);
        Ok(Self {
            setup,
            folder: Folder::at(&setup.plan.out),
            bugs: BugStore::open(&setup.plan.out)?.with_limits(setup.plan.patient_limits()),
            seat,
            stop: super::plan::stop_flag()?,
            deadline,
            runs: runs.map_or(u64::MAX, share),
            lab: Lab::new(&setup.target, setup.plan.hang_limits(), setup.plan.uses(Part::Fork)).into(),
        })
    }

    pub fn time_left(&self) -> Duration {
        match self.deadline {
            _ if self.stop.load(Relaxed) => Duration::ZERO,
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        }
    }

    /// Does side work at the cost of `allowance`, and saves the crashes that it stumbles on. It runs without
    /// coverage: a block is reported once, and must be reported for a case that the corpus can keep.
    pub fn in_lab<T>(
        &self,
        allowance: &mut Allowance,
        state: &mut State,
        work: impl FnOnce(&mut Lab) -> Result<T>,
    ) -> Result<T> {
        let mut lab = self.lab.borrow_mut();
        let before = lab.spent();
        let result = work(&mut lab)?;
        allowance.spend(lab.spent() - before);
        for (case_text, run) in lab.take_crashes() {
            announce(state, &self.bugs.record(&self.setup.target, &case_text, &run, None)?);
        }
        Ok(result)
    }
}

/// Keeps side work to a share of the search. It counts runs, not time, so that a seed repeats it.
pub struct Allowance {
    share: f64,
    spent: f64,
}

impl Allowance {
    pub fn new(share: f64) -> Self {
        Self { share, spent: 0.0 }
    }

    /// The runs that may be spent now. It is negative while a costly job is being paid off.
    pub fn left(&self, state: &State) -> f64 {
        *state.executions() as f64 * self.share - self.spent
    }

    pub fn spend(&mut self, runs: f64) {
        self.spent += runs;
    }
}

/// A stage's work, with `anyhow` errors.
pub trait Work<Z> {
    fn work(
        &mut self,
        fuzzer: &mut Z,
        executor: &mut BatchExecutor,
        state: &mut State,
        link: &mut Link,
    ) -> Result<()>;
}

/// Makes a LibAFL stage of some work. None resumes halfway: a new shift starts from a checkpoint.
pub struct AsStage<W>(pub W);

impl<W: Work<Z>, Z> Stage<BatchExecutor, Link, State, Z> for AsStage<W> {
    fn perform(
        &mut self,
        fuzzer: &mut Z,
        executor: &mut BatchExecutor,
        state: &mut State,
        link: &mut Link,
    ) -> Result<(), Error> {
        self.0.work(fuzzer, executor, state, link).map_err(to_libafl)
    }
}

impl<W> Restartable<State> for AsStage<W> {
    fn should_restart(&mut self, _: &mut State) -> Result<bool, Error> {
        Ok(true)
    }

    fn clear_progress(&mut self, _: &mut State) -> Result<(), Error> {
        Ok(())
    }
}
