//! The generator and the mutators of `generate`, as LibAFL's.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use libafl::Error;
use libafl::corpus::{Corpus, CorpusId};
use libafl::generators::Generator;
use libafl::mutators::{MutationResult, Mutator};
use libafl::state::{HasCorpus, HasRand};
use libafl_bolts::rands::Rand;

use super::tuning::WAITING_OUTPUTS;
use crate::campaign::engine::state::{State, metadata};
use crate::campaign::glue::named;
use crate::campaign::input::CaseInput;
use crate::campaign::plan::Setup;
use crate::generate::{Candidate, Experience};
use crate::ir::{Case, Program};

/// A panic on some odd program costs that case alone; the panic hook reports it.
fn produce(
    state: &mut State,
    parent: Option<CorpusId>,
    make: impl FnOnce(u64, &Experience) -> Option<Candidate>,
) -> Option<CaseInput> {
    let seed = state.rand_mut().next();
    let experience = &metadata(state).knowledge.experience;
    catch_unwind(AssertUnwindSafe(|| Some(CaseInput::made(make(seed, experience)?, parent)))).ok()?
}

fn or_empty(input: Option<CaseInput>) -> Result<CaseInput, Error> {
    input.ok_or_else(|| Error::empty("no case came out"))
}

/// New programs with their pipelines.
pub struct CaseGenerator<'a>(pub &'a Setup);

impl Generator<CaseInput, State> for CaseGenerator<'_> {
    fn generate(&mut self, state: &mut State) -> Result<CaseInput, Error> {
        or_empty(produce(state, None, |seed, experience| Some(self.0.generator.fresh(seed, experience))))
    }
}

/// Applies a few of the typed mutators, chosen by what has paid.
pub struct CaseMutator<'a> {
    setup: &'a Setup,
    parent: Option<Arc<Case>>,
    /// The parent before that, which lends it parts.
    donor: Option<Arc<Case>>,
}

impl<'a> CaseMutator<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        Self { setup, parent: None, donor: None }
    }
}

named!(CaseMutator<'_>, "typed");

impl Mutator<CaseInput, State> for CaseMutator<'_> {
    fn mutate(&mut self, state: &mut State, input: &mut CaseInput) -> Result<MutationResult, Error> {
        let Some(parent) = input.parsed() else { return Ok(MutationResult::Skipped) };
        // The folder may be from a campaign with other options.
        let keeps_pipeline = self.setup.allows(&parent.pipeline);
        if keeps_pipeline && self.parent.as_ref() != Some(parent) {
            self.donor = self.parent.replace(Arc::clone(parent));
        }
        let (generator, donor) = (&self.setup.generator, self.donor.as_ref().unwrap_or(parent));
        let mutant = produce(state, *state.corpus().current(), |seed, experience| match keeps_pipeline {
            true => generator.mutate(parent, donor, seed, experience),
            false => Some(generator.continue_from(parent.program.clone(), seed, experience)),
        });
        let Some(mutant) = mutant else { return Ok(MutationResult::Skipped) };
        *input = mutant;
        Ok(MutationResult::Mutated)
    }

    fn post_exec(&mut self, _: &mut State, _: Option<CorpusId>) -> Result<(), Error> {
        Ok(())
    }
}

/// A printed program that further passes will be run on.
pub struct Output {
    pub program: Program,
    /// The corpus entry that gets the credit.
    pub parent: Option<CorpusId>,
    pub turns: u8,
}

/// Further pipelines for what earlier ones printed, the latest first.
pub struct ContinuationGenerator<'a> {
    setup: &'a Setup,
    outputs: VecDeque<Output>,
}

impl<'a> ContinuationGenerator<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        Self { setup, outputs: VecDeque::new() }
    }

    pub fn add(&mut self, output: Output) {
        if self.outputs.len() == WAITING_OUTPUTS {
            self.outputs.pop_front();
        }
        self.outputs.push_back(output);
    }
}

impl Generator<CaseInput, State> for ContinuationGenerator<'_> {
    fn generate(&mut self, state: &mut State) -> Result<CaseInput, Error> {
        let Some(Output { program, parent, turns }) = self.outputs.pop_back() else { return or_empty(None) };
        if turns > 1 {
            self.outputs.push_front(Output { program: program.clone(), parent, turns: turns - 1 });
        }
        let generator = &self.setup.generator;
        or_empty(produce(state, parent, |seed, experience| {
            Some(generator.continue_from(program, seed, experience))
        }))
    }
}
