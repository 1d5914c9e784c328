//! The main stage: make a batch, run it at once, and pass each result through the fuzzer's evaluation.

use std::time::Instant;

use anyhow::Result;
use libafl::fuzzer::{Evaluator, HasScheduler};
use libafl::state::HasExecutions;

use super::backlog::Backlog;
use super::context::WorkerContext;
use super::work::Work;
use crate::campaign::cluster::link::Link;
use crate::campaign::engine::executor::BatchExecutor;
use crate::campaign::engine::state::{State, metadata};
use crate::campaign::glue::from_libafl;
use crate::campaign::input::CaseInput;
use crate::campaign::search::mixer::Mixer;
use crate::campaign::search::tuning::BATCH;
use crate::campaign::stats::Activity;
use crate::tool::Outcome;

pub struct BatchStage<'a> {
    context: &'a WorkerContext<'a>,
    backlog: Backlog<'a>,
    mixer: Mixer<'a>,
}

impl<'a> BatchStage<'a> {
    pub fn new(context: &'a WorkerContext<'a>, seeds: Vec<String>, state: &mut State) -> Self {
        Self { context, backlog: Backlog::new(context, seeds, state), mixer: Mixer::new(context.setup) }
    }
}

impl<Z> Work<Z> for BatchStage<'_>
where
    Z: Evaluator<BatchExecutor, Link, CaseInput, State> + HasScheduler<CaseInput, State>,
{
    fn work(
        &mut self,
        fuzzer: &mut Z,
        executor: &mut BatchExecutor,
        state: &mut State,
        link: &mut Link,
    ) -> Result<()> {
        let mut clock = Instant::now();
        let size = self.context.runs.saturating_sub(*state.executions()).min(BATCH as u64) as usize;
        let mut batch = self.backlog.take(size, state, link)?;
        batch.extend(self.mixer.batch(size - batch.len(), fuzzer.scheduler_mut(), state)?);
        clock = metadata(state).tally.spend(Activity::MakingCases, clock);

        executor.run_ahead(&batch)?;
        clock = metadata(state).tally.spend(Activity::RunningTarget, clock);

        for input in batch {
            let (_, entry) = fuzzer.evaluate_input(state, executor, link, &input).map_err(from_libafl)?;
            self.mixer.keep_output(state, &input, &mut executor.observers, entry);
            let activity = match executor.observers.0.run.as_ref().map(|run| run.outcome) {
                Some(Outcome::Crash { .. }) => Activity::SavingCrashes,
                _ => Activity::JudgingResults,
            };
            clock = metadata(state).tally.spend(activity, clock);
        }
        Ok(())
    }
}
