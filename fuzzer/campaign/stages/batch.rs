//! The main stage: make a batch, run it at once, and pass each result through the fuzzer's evaluation.

use std::time::Instant;

use anyhow::Result;
use libafl::corpus::CorpusId;
use libafl::executors::ExitKind;
use libafl::fuzzer::{Evaluator, ExecuteInputResult, ExecutionProcessor, HasScheduler};
use libafl::state::HasExecutions;

use super::backlog::Backlog;
use super::{Post, Work, findings};
use crate::campaign::cluster::link::Link;
use crate::campaign::engine::executor::BatchExecutor;
use crate::campaign::engine::input::CaseInput;
use crate::campaign::engine::knowledge::{Verdict, notebook};
use crate::campaign::engine::observers::Observers;
use crate::campaign::engine::{State, from_libafl};
use crate::campaign::plan::Part;
use crate::campaign::search::mixer::Mixer;
use crate::campaign::search::tuning::BATCH;
use crate::campaign::stats::{Activity, Count};

pub struct Batches<'a> {
    pub post: &'a Post<'a>,
    pub backlog: Backlog<'a>,
    pub mixer: Mixer<'a>,
}

impl<Z> Work<Z> for Batches<'_>
where
    Z: Evaluator<BatchExecutor, Link, CaseInput, State>
        + ExecutionProcessor<Link, CaseInput, Observers, State>
        + HasScheduler<CaseInput, State>,
{
    fn work(
        &mut self,
        fuzzer: &mut Z,
        executor: &mut BatchExecutor,
        state: &mut State,
        link: &mut Link,
    ) -> Result<()> {
        let mut clock = Instant::now();
        let size = (self.post.runs - state.executions()).min(BATCH as u64) as usize;
        let mut batch = self.backlog.take(size, state, link)?;
        batch.extend(self.mixer.batch(size - batch.len(), fuzzer.scheduler_mut(), state)?);
        clock = notebook(state).tally.spend(Activity::MakingCases, clock);

        executor.run_ahead(&batch)?;
        clock = notebook(state).tally.spend(Activity::RunningTarget, clock);

        for input in batch {
            notebook(state).verdict = Verdict::default();
            let entry = evaluate(fuzzer, executor, state, link, &input).map_err(from_libafl)?;
            self.mixer.learn(state, &input, &mut executor.observers, entry);
            let Some(run) = &executor.observers.0.run else { continue };
            let notebook = notebook(state);
            if self.post.setup.plan.uses(Part::Findings) {
                findings::watch(notebook, &input, run);
            }
            let outcome = Count::from(&run.outcome);
            notebook.tally.add(Count::Runs, 1);
            notebook.tally.add(outcome, 1);
            notebook.tally.add(Count::Valid, executor.observers.0.verified.into());
            let activity =
                if outcome == Count::Crashed { Activity::SavingCrashes } else { Activity::JudgingResults };
            clock = notebook.tally.spend(activity, clock);
        }
        Ok(())
    }
}

/// Tells where the case joined the corpus, if it did.
fn evaluate<Z>(
    fuzzer: &mut Z,
    executor: &mut BatchExecutor,
    state: &mut State,
    link: &mut Link,
    input: &CaseInput,
) -> Result<Option<CorpusId>, libafl::Error>
where
    Z: Evaluator<BatchExecutor, Link, CaseInput, State>
        + ExecutionProcessor<Link, CaseInput, Observers, State>,
{
    let (result, entry) = fuzzer.evaluate_input(state, executor, link, input)?;
    let observers = &executor.observers;
    if result == ExecuteInputResult::Solution && observers.0.new_blocks > 0 {
        // LibAFL keeps solutions out of the corpus, but reducing this one would lose its blocks.
        fuzzer.process_execution(
            state,
            link,
            input,
            &ExecuteInputResult::Corpus,
            &ExitKind::Crash,
            observers,
        )?;
    }
    Ok(entry)
}
