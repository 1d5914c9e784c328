//! Stages without LibAFL's boilerplate.

use anyhow::Result;
use libafl::Error;
use libafl::stages::{Restartable, Stage};

use crate::campaign::cluster::link::Link;
use crate::campaign::engine::executor::BatchExecutor;
use crate::campaign::engine::state::State;
use crate::campaign::glue::to_libafl;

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
