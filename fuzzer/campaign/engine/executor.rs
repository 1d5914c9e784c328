//! LibAFL's executor runs one input at a time and the target is fast only in batches, so a stage has
//! a batch run ahead, and LibAFL is then handed the results one by one.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use libafl::Error;
use libafl::executors::{Executor, ExitKind, HasObservers};
use libafl::state::HasExecutions;
use libafl_bolts::tuples::RefIndexable;

use super::input::CaseInput;
use super::observers::{EffectObserver, Observers, RunObserver};
use super::{State, to_libafl};
use crate::tool::{Outcome, Run, Runner};

pub struct BatchExecutor {
    pub runner: Runner,
    pub observers: Observers,
    reads_output: bool,
    ran_ahead: VecDeque<(Arc<str>, Run)>,
}

impl BatchExecutor {
    pub fn new(runner: Runner, reads_output: bool) -> Self {
        Self { runner, observers: Observers::default(), reads_output, ran_ahead: VecDeque::new() }
    }

    /// Runs the inputs now, for `run_target` to be asked about in the same order.
    pub fn run_ahead(&mut self, inputs: &[CaseInput]) -> Result<()> {
        let texts: Vec<&str> = inputs.iter().map(|input| &*input.text).collect();
        let runs = self.runner.run(&texts)?;
        self.ran_ahead = inputs.iter().map(|input| Arc::clone(&input.text)).zip(runs).collect();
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
        if !self.ran_ahead.front().is_some_and(|(text, _)| Arc::ptr_eq(text, &input.text)) {
            self.run_ahead(std::slice::from_ref(input)).map_err(to_libafl)?;
        }
        let (_, run) = self.ran_ahead.pop_front().ok_or_else(|| Error::empty("the case has no result"))?;
        *state.executions_mut() += 1;
        let exit_kind = match run.outcome {
            Outcome::Fine | Outcome::Rejected | Outcome::PassFailed => ExitKind::Ok,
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
