//! Confirms the objective's solutions, and saves them as bugs.

use std::time::Instant;

use anyhow::{Context, Result};
use libafl::HasMetadata;
use libafl::corpus::{Corpus, Testcase};
use libafl::state::{HasCorpus, HasSolutions};

use super::context::{WorkerContext, announce};
use super::work::Work;
use crate::bugs::Recorded;
use crate::campaign::cluster::link::Link;
use crate::campaign::engine::executor::BatchExecutor;
use crate::campaign::engine::objective::Unconfirmed;
use crate::campaign::engine::state::{State, metadata};
use crate::campaign::glue::from_libafl;
use crate::campaign::search::learning::learn;
use crate::campaign::stats::Activity;
use crate::generate::Lesson;

pub struct ConfirmationStage<'a>(pub &'a WorkerContext<'a>);

impl<Z> Work<Z> for ConfirmationStage<'_> {
    fn work(&mut self, _: &mut Z, _: &mut BatchExecutor, state: &mut State, _: &mut Link) -> Result<()> {
        let (context, started) = (self.0, Instant::now());
        while let Some(id) = state.solutions().first() {
            let mut solution = state.solutions_mut().remove(id)?;
            let input = solution.input_mut().take().context("a solution without its input")?;
            let Unconfirmed { failure, entry } =
                *solution.remove_metadata().context("an unjudged solution")?;
            let (recorded, _) =
                context.in_lab(state, |lab| context.bugs.confirm_and_save(lab, failure, input.seed()))?;
            let new_bug = matches!(recorded, Recorded::New(_) | Recorded::Improved(_));
            announce(state, recorded);
            let (verified, new_blocks) = (entry.verifies, entry.new_blocks);
            let lesson = Lesson { verified, new_blocks, new_bug, known_bug: !new_bug, ..Lesson::default() };
            learn(&context.setup.plan, state, &input, &lesson);
            // LibAFL keeps solutions out of the corpus, but reducing this one would lose its blocks.
            if new_blocks > 0 {
                let mut testcase = Testcase::new(input);
                testcase.add_metadata(entry);
                state.corpus_mut().add(testcase).map_err(from_libafl)?;
            }
        }
        metadata(state).tally.spend(Activity::SavingCrashes, started);
        Ok(())
    }
}
