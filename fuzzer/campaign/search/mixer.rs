//! Makes a batch of mutants, continuations and fresh cases, in the shares that have paid.

use anyhow::Result;
use libafl::corpus::{Corpus, CorpusId};
use libafl::generators::Generator;
use libafl::mutators::{MutationResult, Mutator};
use libafl::schedulers::Scheduler;
use libafl::state::{HasCorpus, HasRand};
use libafl_bolts::HasLen;
use libafl_bolts::rands::Rand;

use super::producers::{CaseGenerator, CaseMutator, ContinuationGenerator, Output};
use super::tuning::*;
use crate::campaign::engine::observers::Observers;
use crate::campaign::engine::state::{State, metadata};
use crate::campaign::input::{CaseInput, Source};
use crate::campaign::plan::{Part, Plan, Setup};
use crate::generate::Way;

pub struct Mixer<'a> {
    plan: &'a Plan,
    fresh: CaseGenerator<'a>,
    mutator: CaseMutator<'a>,
    continuations: ContinuationGenerator<'a>,
}

impl<'a> Mixer<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        Self {
            plan: &setup.plan,
            fresh: CaseGenerator(setup),
            mutator: CaseMutator::new(setup),
            continuations: ContinuationGenerator::new(setup),
        }
    }

    /// Makes up to `size` cases.
    pub fn batch(
        &mut self,
        size: usize,
        scheduler: &mut impl Scheduler<CaseInput, State>,
        state: &mut State,
    ) -> Result<Vec<CaseInput>> {
        let mut batch = Vec::with_capacity(size);
        let experience = &metadata(state).knowledge.experience;
        let [mutants, continuations] =
            [Way::Mutant, Way::Continuation].map(|way| size as f64 * experience.share(way));
        if self.plan.uses(Part::Mutation) {
            let mutants = mutants.min(state.corpus().count() as f64 * MUTANTS_PER_ENTRY);
            for _ in 0..(mutants as usize).div_ceil(MUTANTS_PER_PARENT) {
                let parent = scheduler.next(state)?;
                self.add_mutants(parent, state, &mut batch)?;
            }
        }
        for _ in 0..continuations as usize {
            batch.extend(self.continuations.generate(state).ok());
        }
        batch.retain(|input| input.len() <= MAX_CASE_BYTES);
        batch.truncate(size);
        for _ in batch.len()..size {
            batch.extend(self.fresh.generate(state).ok());
        }
        Ok(batch)
    }

    fn add_mutants(&mut self, id: CorpusId, state: &mut State, batch: &mut Vec<CaseInput>) -> Result<()> {
        // Parsed before it is cloned, so that this is done once.
        let parent = state.corpus_mut().input_if_sound(id)?.filter(|parent| parent.parsed().is_some());
        let Some(parent) = parent else { return Ok(()) };
        for _ in 0..MUTANTS_PER_PARENT {
            let mut mutant = parent.clone();
            if self.mutator.mutate(state, &mut mutant)? == MutationResult::Mutated {
                batch.push(mutant);
            }
        }
        Ok(())
    }

    /// Keeps what a case printed, if that is worth further passes. `entry` is where the case joined the corpus, if
    /// it did.
    pub fn keep_output(
        &mut self,
        state: &mut State,
        input: &CaseInput,
        (seen, (effect, ())): &mut Observers,
        entry: Option<CorpusId>,
    ) {
        let is_worth_continuing = self.plan.uses(Part::FeedbackOfOutputs)
            && !effect.features.is_empty()
            && seen.run.as_ref().is_some_and(|run| run.stdout.len() <= MAX_CASE_BYTES)
            && (entry.is_some() || state.rand_mut().coinflip(CHANCE_TO_CONTINUE));
        if is_worth_continuing && let Some(program) = effect.output.take() {
            let parent = match input.source {
                Source::Made { parent, .. } => entry.or(parent),
                _ => entry,
            };
            let turns = if seen.new_blocks > 0 { CONTINUATIONS_OF_NEW } else { 1 };
            self.continuations.add(Output { program, parent, turns });
        }
    }
}
