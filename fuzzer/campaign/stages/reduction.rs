//! Reduces crashes in the background, in the order in which they were found.

use std::time::Instant;

use anyhow::Result;

use super::{Allowance, Post, Work};
use crate::campaign::cluster::link::Link;
use crate::campaign::engine::State;
use crate::campaign::engine::executor::BatchExecutor;
use crate::campaign::engine::input::text_hash;
use crate::campaign::engine::knowledge::notebook;
use crate::campaign::plan::Part;
use crate::campaign::search::tuning::{REDUCTION_RUNS, REDUCTION_SHARE};
use crate::campaign::stats::{Activity, Count};
use crate::ir::split_case;
use crate::reduce::{Budget, reduce_bug};
use crate::triage::lab::RUNS_PER_PROCESS;

/// Confirming a reduced case and finding its readable form take about this many plain processes.
const PROCESSES_TO_SAVE: f64 = 3.5;

pub struct Reduction<'a> {
    post: &'a Post<'a>,
    allowance: Allowance,
}

impl<'a> Reduction<'a> {
    /// Takes on this worker's part of what earlier shifts left.
    pub fn new(post: &'a Post<'a>, state: &mut State) -> Result<Self> {
        let left = post.bugs.unreduced()?.into_iter().map(|bug| bug.signature);
        notebook(state).unreduced.extend(left.filter(|bug| post.seat.owns(text_hash(&bug.folder_name()))));
        Ok(Self { post, allowance: Allowance::new(REDUCTION_SHARE) })
    }
}

impl<Z> Work<Z> for Reduction<'_> {
    fn work(&mut self, _: &mut Z, _: &mut BatchExecutor, state: &mut State, _: &mut Link) -> Result<()> {
        let (post, started) = (self.post, Instant::now());
        let is_interrupted = || post.time_left().is_zero();
        while post.setup.plan.uses(Part::Reduction)
            && self.allowance.left(state) > 0.0
            && !is_interrupted()
            && let Some(signature) = notebook(state).unreduced.pop_front()
        {
            let bug = post.bugs.get(&signature).filter(|bug| signature.kind.is_crash() && !bug.reduced);
            let is_allowed =
                |text: String| split_case(&text).is_ok_and(|(_, passes)| post.setup.allows(&passes));
            let Some(bug) = bug.filter(|bug| bug.repro().is_ok_and(is_allowed)) else { continue };
            let budget = Budget { runs: REDUCTION_RUNS, is_interrupted: &is_interrupted };
            post.in_lab(&mut self.allowance, state, |lab| reduce_bug(lab, &post.bugs, &bug, budget, false))?;
            self.allowance.spend(PROCESSES_TO_SAVE * RUNS_PER_PROCESS);
            notebook(state).tally.add(Count::Reductions, 1);
        }
        notebook(state).tally.spend(Activity::Reducing, started);
        Ok(())
    }
}
