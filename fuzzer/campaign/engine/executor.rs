//! LibAFL's executor runs one input at a time and the target is fast only in batches, so a stage has
//! a batch run ahead, and LibAFL is then handed the results one by one. A stage that does not run
//! ahead works too.

use std::collections::VecDeque;

use anyhow::Result;
use libafl::Error;
use libafl::executors::{Executor, ExitKind, HasObservers};
use libafl::state::HasExecutions;
use libafl_bolts::tuples::RefIndexable;

use super::observers::{EffectObserver, Observers, RunObserver};
use super::state::{State, metadata};
use crate::campaign::glue::to_libafl;
use crate::campaign::input::CaseInput;
use crate::campaign::stats::Count;
use crate::ir::RawCase;
use crate::tool::{Outcome, Run, Runner};

pub struct BatchExecutor {
    pub runner: Runner,
    pub observers: Observers,
    reads_output: bool,
    ran_ahead: VecDeque<(RawCase, Run)>,
}

impl BatchExecutor {
    pub fn new(runner: Runner, reads_output: bool) -> Self {
        Self { runner, observers: Observers::default(), reads_output, ran_ahead: VecDeque::new() }
    }

    /// Runs the inputs now, for `run_target` to be asked about in the same order.
    pub fn run_ahead(&mut self, inputs: &[CaseInput]) -> Result<()> {
        let cases: Vec<RawCase> = inputs.iter().map(|input| input.raw().clone()).collect();
        let runs = self.runner.run(&cases)?;
        self.ran_ahead = cases.into_iter().zip(runs).collect();
        Ok(())
    }
}

impl<EM, Z> Executor<EM, CaseInput, State, Z> for BatchExecutor {
    fn run_target(
        &mut self,
        _: &mut Z,
        state: &mut State,
        _: &mut EM,
        input: &CaseInput,
    ) -> Result<ExitKind, Error> {
        if self.ran_ahead.front().is_none_or(|(case, _)| case != input.raw()) {
            self.run_ahead(std::slice::from_ref(input)).map_err(to_libafl)?;
        }
        let (_, run) = self.ran_ahead.pop_front().ok_or_else(|| Error::empty("the case has no result"))?;
        *state.executions_mut() += 1;
        let tally = &mut metadata(state).tally;
        tally.add(Count::Runs, 1);
        tally.add(Count::from(&run.outcome), 1);
        tally.add(Count::Valid, (run.passes_began == Some(true)).into());
        let exit_kind = match run.outcome {
            Outcome::Fine | Outcome::Rejected | Outcome::PassFailed | Outcome::Refused => ExitKind::Ok,
            Outcome::Crash { .. } => ExitKind::Crash,
            Outcome::Timeout => ExitKind::Timeout,
            Outcome::OutOfMemory => ExitKind::Oom,
        };
        let effect = if self.reads_output { EffectObserver::of(&run) } else { EffectObserver::default() };
        self.observers = (RunObserver::of(run), (effect, ()));
        Ok(exit_kind)
    }
}

impl HasObservers for BatchExecutor {
    type Observers = Observers;

    fn observers(&self) -> RefIndexable<&Observers, Observers> {
        RefIndexable::from(&self.observers)
    }

    fn observers_mut(&mut self) -> RefIndexable<&mut Observers, Observers> {
        RefIndexable::from(&mut self.observers)
    }
}
