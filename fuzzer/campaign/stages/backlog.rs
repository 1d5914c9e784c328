//! Cases that the search did not make: corpus files to run again, seeds, and what peers send.

use anyhow::Result;
use libafl::corpus::CorpusId;
use libafl::state::{HasCorpus, HasRand};
use libafl_bolts::HasLen;
use libafl_bolts::rands::Rand;

use super::context::WorkerContext;
use crate::campaign::cluster::link::Link;
use crate::campaign::engine::state::{State, metadata};
use crate::campaign::input::{CaseInput, Source, hash_of};
use crate::campaign::search::tuning::MAX_CASE_BYTES;
use crate::campaign::stats::Count;
use crate::ir::Case;

pub struct Backlog<'a> {
    context: &'a WorkerContext<'a>,
    /// These two are taken from the end.
    stale: Vec<CorpusId>,
    seeds: Vec<String>,
}

impl<'a> Backlog<'a> {
    pub fn new(context: &'a WorkerContext<'a>, mut seeds: Vec<String>, state: &mut State) -> Self {
        let taken = &metadata(state).knowledge.seeds_taken;
        seeds.retain(|seed| context.slot.owns(hash_of(seed)) && !taken.contains(&hash_of(seed)));
        seeds.reverse();
        // Entries that held blocks go first, so that the others stay cullable.
        let entries =
            state.corpus().entries().filter(|(_, entry)| entry.stale && context.slot.owns(entry.hash));
        let mut stale: Vec<_> = entries.map(|(id, entry)| (entry.kind, id)).collect();
        stale.sort_unstable();
        let stale = stale.into_iter().rev().map(|(_, id)| id).collect();
        Self { context, stale, seeds }
    }

    /// Up to `size` cases. Peers get at most half of them, so that they cannot stall the search.
    pub fn take(&mut self, size: usize, state: &mut State, link: &mut Link) -> Result<Vec<CaseInput>> {
        let mut batch = Vec::new();
        while batch.len() < size
            && let Some(id) = self.stale.pop()
        {
            batch.extend(self.rerun(id, state)?);
        }
        while batch.len() < size
            && let Some(text) = self.seeds.pop()
        {
            batch.extend(self.seed(&text, state));
        }
        while batch.len() < size.div_ceil(2)
            && let Some(sent) = link.take_from_peer()
        {
            if state.corpus().contains(sent.bytes_hash()) {
                continue;
            }
            let input = self.adopt(&sent);
            let count = if input.is_some() { Count::FromPeers } else { Count::RefusedFromPeers };
            metadata(state).tally.add(count, 1);
            batch.extend(input);
        }
        Ok(batch)
    }

    fn is_within_options(&self, input: &CaseInput) -> bool {
        input.parsed().is_some_and(|case| self.context.setup.allows(&case.pipeline))
    }

    /// A case from a peer, printed anew and put under our own steps.
    fn adopt(&self, sent: &CaseInput) -> Option<CaseInput> {
        if sent.len() > 4 * MAX_CASE_BYTES || !self.is_within_options(sent) {
            return None;
        }
        let input = CaseInput::of_case(Case::clone(sent.parsed()?), Source::Other);
        self.context.setup.target.admit(input.raw()).is_ok().then_some(input)
    }

    fn rerun(&self, id: CorpusId, state: &mut State) -> Result<Option<CaseInput>> {
        let input = state.corpus_mut().input_if_sound(id)?.filter(|input| self.is_within_options(input));
        metadata(state).tally.add(Count::CorpusRerun, input.is_some().into());
        Ok(input)
    }

    /// A seed gets a pipeline of ours if it brings none that this campaign may run.
    fn seed(&self, text: &str, state: &mut State) -> Option<CaseInput> {
        let (setup, choices) = (self.context.setup, state.rand_mut().next());
        let metadata = metadata(state);
        metadata.knowledge.seeds_taken.insert(hash_of(text));
        metadata.tally.add(Count::SeedsRun, 1);
        let mut case = Case::parse(text).ok()?;
        if case.pipeline.steps.is_empty() || !setup.allows(&case.pipeline) {
            let continued =
                setup.generator.continue_from(case.program, choices, &metadata.knowledge.experience).case;
            case = Case { settings: case.settings, ..continued };
        }
        Some(CaseInput::of_case(case, Source::Given))
    }
}
