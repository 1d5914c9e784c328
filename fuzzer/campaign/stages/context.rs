//! What a worker's stages have in common.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use libafl::state::HasExecutions;

use crate::bugs::{BugStore, Recorded};
use crate::campaign::engine::state::{State, metadata};
use crate::campaign::message::Message;
use crate::campaign::plan::{Part, Setup, WorkerSlot};
use crate::campaign::stats::Count;
use crate::campaign::store::folder::Folder;
use crate::oracle::Lab;
use crate::report::issue;

pub struct WorkerContext<'a> {
    pub setup: &'a Setup,
    pub folder: Folder,
    pub bugs: BugStore,
    pub slot: WorkerSlot,
    /// How many cases this worker is to run.
    pub runs: u64,
    stop: Arc<AtomicBool>,
    deadline: Option<Instant>,
    lab: RefCell<Lab<'a>>,
}

impl<'a> WorkerContext<'a> {
    /// `runs` are those of the whole node. The worker ends when they are done, at `deadline`, or when `stop` goes up.
    pub fn new(
        setup: &'a Setup,
        slot: WorkerSlot,
        runs: Option<u64>,
        deadline: Option<Instant>,
        stop: Arc<AtomicBool>,
    ) -> Result<Self> {
        let (plan, jobs) = (&setup.plan, slot.jobs as u64);
        let share = |runs: u64| runs / jobs + u64::from((slot.index as u64) < runs % jobs);
        Ok(Self {
            setup,
            folder: Folder::at(&plan.out),
            bugs: BugStore::open(&plan.out, issue::report)?.with_seed_options(plan.seed_options.clone()),
            slot,
            runs: runs.map_or(u64::MAX, share),
            stop,
            deadline,
            lab: Lab::new(&setup.target, plan.lab_limits(), plan.uses(Part::Fork)).into(),
        })
    }

    pub fn time_left(&self) -> Duration {
        match self.deadline {
            _ if self.stop.load(Relaxed) => Duration::ZERO,
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        }
    }

    /// Does side work, and gives its result and its cost in runs. The failures that it stumbles on are saved.
    pub fn in_lab<T>(&self, state: &mut State, work: impl FnOnce(&mut Lab) -> Result<T>) -> Result<(T, f64)> {
        let mut lab = self.lab.borrow_mut();
        let before = lab.spent();
        let result = work(&mut lab)?;
        let cost = lab.spent() - before;
        for failure in lab.take_failures() {
            announce(state, self.bugs.offer(&mut lab, failure, None)?);
        }
        Ok((result, cost))
    }
}

/// Tells the supervisor of a new bug, and queues a new case of one for reduction.
pub fn announce(state: &mut State, recorded: Recorded) {
    let metadata = metadata(state);
    match recorded {
        Recorded::New(bug) => {
            let title = bug.title().trim_start_matches("[mlir] ").to_owned();
            let message = if bug.signature.kind.is_crash() { Message::Crash } else { Message::Finding };
            message(title).send();
            metadata.unreduced.push_back(bug.signature);
        }
        Recorded::Improved(bug) => metadata.unreduced.push_back(bug.signature),
        Recorded::Unconfirmed => metadata.tally.add(Count::Unconfirmed, 1),
        Recorded::Known => {}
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
