//! Makes a batch of mutants, continuations and fresh cases, and learns from how each fared.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use libafl::corpus::{Corpus, CorpusId};
use libafl::schedulers::Scheduler;
use libafl::state::{HasCorpus, HasRand};
use libafl_bolts::rands::Rand;

use super::tuning::*;
use crate::campaign::engine::State;
use crate::campaign::engine::input::{CaseInput, Source};
use crate::campaign::engine::knowledge::notebook;
use crate::campaign::engine::observers::Observers;
use crate::campaign::plan::{Part, Setup};
use crate::generate::{Candidate, Experience, Generator, Lesson, Way};
use crate::ir::{Case, Program};
use crate::tool::Outcome;

/// A printed program that further passes will be run on.
struct Output {
    program: Program,
    /// The corpus entry that gets the credit.
    parent: Option<CorpusId>,
    turns: u8,
}

pub struct Mixer<'a> {
    setup: &'a Setup,
    outputs: VecDeque<Output>,
    /// The parent before the current one, which lends it parts.
    donor: Option<Case>,
}

impl<'a> Mixer<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        Self { setup, outputs: VecDeque::new(), donor: None }
    }

    /// Makes up to `size` cases.
    pub fn batch(
        &mut self,
        size: usize,
        scheduler: &mut impl Scheduler<CaseInput, State>,
        state: &mut State,
    ) -> Result<Vec<CaseInput>> {
        let mut batch = Vec::with_capacity(size);
        let experience = &notebook(state).knowledge.experience;
        let [mutants, continuations] =
            [Way::Mutant, Way::Continuation].map(|way| size as f64 * experience.share(way));
        if self.setup.plan.uses(Part::Mutation) {
            let mutants = mutants.min(state.corpus().count() as f64 * MUTANTS_PER_ENTRY);
            for _ in 0..(mutants as usize).div_ceil(MUTANTS_PER_PARENT) {
                let parent = scheduler.next(state)?;
                self.add_mutants(parent, state, &mut batch)?;
            }
        }
        for _ in 0..continuations as usize {
            batch.extend(self.continuation(state));
        }
        batch.retain(|input| input.text.len() <= MAX_CASE_BYTES);
        batch.truncate(size);
        for _ in batch.len()..size {
            batch.extend(self.make(state, None, |generator, seed, known| Some(generator.fresh(seed, known))));
        }
        Ok(batch)
    }

    fn add_mutants(&mut self, id: CorpusId, state: &mut State, batch: &mut Vec<CaseInput>) -> Result<()> {
        let Some(Ok(parent)) = state.corpus_mut().text(id)?.map(|text| Case::parse(&text)) else {
            return Ok(());
        };
        let donor = self.donor.as_ref().unwrap_or(&parent);
        // The folder may be from a campaign with other options.
        let keeps_pipeline = self.setup.allows(&parent.pipeline);
        for _ in 0..MUTANTS_PER_PARENT {
            batch.extend(self.make(state, Some(id), |generator, seed, known| match keeps_pipeline {
                true => generator.mutate(&parent, donor, seed, known),
                false => Some(generator.continue_from(parent.program.clone(), seed, known)),
            }));
        }
        if keeps_pipeline {
            self.donor = Some(parent);
        }
        Ok(())
    }

    fn continuation(&mut self, state: &mut State) -> Option<CaseInput> {
        let Output { program, parent, turns } = self.outputs.pop_back()?;
        if turns > 1 {
            self.outputs.push_front(Output { program: program.clone(), parent, turns: turns - 1 });
        }
        self.make(state, parent, |generator, seed, known| Some(generator.continue_from(program, seed, known)))
    }

    /// A panic on some odd program costs that case alone; the panic hook reports it.
    fn make(
        &self,
        state: &mut State,
        parent: Option<CorpusId>,
        make: impl FnOnce(&Generator, u64, &Experience) -> Option<Candidate>,
    ) -> Option<CaseInput> {
        let seed = state.rand_mut().next();
        let experience = &notebook(state).knowledge.experience;
        let made = || Some(CaseInput::made(make(&self.setup.generator, seed, experience)?, parent));
        catch_unwind(AssertUnwindSafe(made)).ok()?
    }

    /// Takes in a case's result. `entry` is where it joined the corpus, if it did.
    pub fn learn(
        &mut self,
        state: &mut State,
        input: &CaseInput,
        observers: &mut Observers,
        entry: Option<CorpusId>,
    ) {
        let (seen, (effect, ())) = observers;
        let Some(run) = &seen.run else { return };
        let verdict = notebook(state).verdict;
        let wasted = matches!(run.outcome, Outcome::Timeout | Outcome::OutOfMemory);
        let mut credited = entry;
        if let Source::Made { candidate, parent } = &*input.source {
            credited = entry.or(*parent);
            if let Some(parent) = parent.and_then(|id| state.corpus_mut().entry_mut(id)) {
                let offspring = &mut parent.offspring;
                offspring.runs = offspring.runs.saturating_add(1);
                offspring.with_blocks += u32::from(seen.new_blocks > 0);
                offspring.new_bugs += u32::from(verdict.new_bug);
                offspring.known_bugs += u32::from(verdict.known_bug);
                offspring.wasted += u32::from(wasted);
            }
            if self.setup.plan.uses(Part::Learning) {
                let lesson = Lesson {
                    verified: seen.verified,
                    new_blocks: seen.new_blocks,
                    new_bug: verdict.new_bug,
                    known_bug: verdict.known_bug,
                    wasted,
                    effects: effect.effects.as_ref(),
                };
                notebook(state).knowledge.experience.record(candidate, &lesson);
            }
        }
        let is_worth_continuing = self.setup.plan.uses(Part::FeedbackOfOutputs)
            && !effect.features.is_empty()
            && run.stdout.len() <= MAX_CASE_BYTES
            && (entry.is_some() || state.rand_mut().coinflip(CHANCE_TO_CONTINUE));
        if is_worth_continuing && let Some(program) = effect.output.take() {
            if self.outputs.len() == WAITING_OUTPUTS {
                self.outputs.pop_front();
            }
            let turns = if seen.new_blocks > 0 { CONTINUATIONS_OF_NEW } else { 1 };
            self.outputs.push_back(Output { program, parent: credited, turns });
        }
    }
}
