//! Reduces bugs in the background, in the order in which they were found.

use std::time::Instant;

use anyhow::Result;

use super::context::{Allowance, WorkerContext};
use super::work::Work;
use crate::bugs::Bug;
use crate::campaign::cluster::link::Link;
use crate::campaign::engine::executor::BatchExecutor;
use crate::campaign::engine::state::{State, metadata};
use crate::campaign::input::hash_of;
use crate::campaign::plan::Part;
use crate::campaign::search::tuning::{REDUCTION_RUNS, REDUCTION_SHARE};
use crate::campaign::stats::{Activity, Count};
use crate::ir::CaseText;
use crate::reduce::{Budget, Reducer, reduce_bug};

pub struct ReductionStage<'a> {
    context: &'a WorkerContext<'a>,
    allowance: Allowance,
}

impl<'a> ReductionStage<'a> {
    /// Takes on this worker's part of what earlier shifts left.
    pub fn new(context: &'a WorkerContext<'a>, state: &mut State) -> Result<Self> {
        let left = context.bugs.unreduced()?.into_iter().map(|bug| bug.signature);
        metadata(state).unreduced.extend(left.filter(|bug| context.slot.owns(hash_of(bug.folder_name()))));
        Ok(Self { context, allowance: Allowance::new(REDUCTION_SHARE) })
    }

    /// A bug whose every run is slow would hold up the search, and is left to `mlirfuzz reduce`.
    fn takes(&self, bug: &Bug) -> bool {
        let setup = self.context.setup;
        let is_quick = bug.signature.kind.oracle().cost(setup.plan.lab_limits()).reserve.is_zero();
        let happens_here = bug.sighting_on(&setup.target).is_some_and(|seen| seen.verdict.happens());
        let Ok(case) = bug.case() else { return false };
        let is_within_options = CaseText::of(&case).is_ok_and(|text| setup.allows(&text.pipeline));
        !bug.reduced && is_quick && happens_here && is_within_options && setup.target.admit(&case).is_ok()
    }
}

impl<Z> Work<Z> for ReductionStage<'_> {
    fn work(&mut self, _: &mut Z, _: &mut BatchExecutor, state: &mut State, _: &mut Link) -> Result<()> {
        let (context, started) = (self.context, Instant::now());
        let is_interrupted = || context.time_left().is_zero();
        let budget = Budget { runs: REDUCTION_RUNS, is_interrupted: &is_interrupted };
        let reducer = Reducer { traits: &context.setup.generator.grammar().traits, budget };
        while context.setup.plan.uses(Part::Reduction)
            && self.allowance.left(state) > 0.0
            && !is_interrupted()
            && let Some(signature) = metadata(state).unreduced.pop_front()
        {
            let Some(bug) = context.bugs.get(&signature).filter(|bug| self.takes(bug)) else { continue };
            let ((), cost) =
                context.in_lab(state, |lab| reduce_bug(lab, &context.bugs, &bug, reducer, false))?;
            self.allowance.spend(cost);
            metadata(state).tally.add(Count::Reductions, 1);
        }
        metadata(state).tally.spend(Activity::Reducing, started);
        Ok(())
    }
}
