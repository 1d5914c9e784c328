//! Cases that the search did not make: corpus files to run again, seeds, and what peers send.

use anyhow::Result;
use libafl::corpus::CorpusId;
use libafl::state::{HasCorpus, HasRand};
use libafl_bolts::rands::Rand;

use super::Post;
use crate::campaign::cluster::link::Link;
use crate::campaign::engine::State;
use crate::campaign::engine::input::{CaseInput, Source, text_hash};
use crate::campaign::engine::knowledge::notebook;
use crate::campaign::search::tuning::MAX_CASE_BYTES;
use crate::campaign::stats::Count;
use crate::ir::Case;

pub struct Backlog<'a> {
    post: &'a Post<'a>,
    /// These two are taken from the end.
    stale: Vec<CorpusId>,
    seeds: Vec<String>,
}

impl<'a> Backlog<'a> {
    pub fn new(post: &'a Post<'a>, mut seeds: Vec<String>, state: &mut State) -> Self {
        let taken = &notebook(state).knowledge.seeds_taken;
        seeds.retain(|seed| post.seat.owns(text_hash(seed)) && !taken.contains(&text_hash(seed)));
        seeds.reverse();
        // Entries that held blocks go first, so that the others stay cullable.
        let entries = state.corpus().entries().filter(|(_, entry)| entry.stale && post.seat.owns(entry.hash));
        let mut stale: Vec<_> = entries.map(|(id, entry)| (entry.kind, id)).collect();
        stale.sort_unstable();
        let stale = stale.into_iter().rev().map(|(_, id)| id).collect();
        Self { post, stale, seeds }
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
            && let Some(text) = link.take_from_peer()
        {
            if state.corpus().contains(text_hash(&text)) {
                continue;
            }
            let case = Some(&*text)
                .filter(|text| text.len() <= 4 * MAX_CASE_BYTES)
                .and_then(|text| self.admit(text));
            notebook(state)
                .tally
                .add(if case.is_some() { Count::FromPeers } else { Count::RefusedFromPeers }, 1);
            // Printed anew, so that the target sees only what has been checked.
            batch.extend(case.map(|case| CaseInput::new(case.to_string(), Source::Peer(case))));
        }
        Ok(batch)
    }

    fn admit(&self, text: &str) -> Option<Case> {
        Case::parse(text).ok().filter(|case| self.post.setup.allows(&case.pipeline))
    }

    fn rerun(&self, id: CorpusId, state: &mut State) -> Result<Option<CaseInput>> {
        let Some(text) = state.corpus_mut().text(id)? else { return Ok(None) };
        let Some(case) = self.admit(&text) else { return Ok(None) };
        notebook(state).tally.add(Count::CorpusRerun, 1);
        Ok(Some(CaseInput::new(text, Source::Given(case))))
    }

    /// A seed gets a pipeline of ours if it brings none that this campaign may run.
    fn seed(&self, text: &str, state: &mut State) -> Option<CaseInput> {
        let (setup, choices) = (self.post.setup, state.rand_mut().next());
        let notebook = notebook(state);
        notebook.knowledge.seeds_taken.insert(text_hash(text));
        notebook.tally.add(Count::SeedsRun, 1);
        let mut case = Case::parse(text).ok()?;
        if case.pipeline.steps.is_empty() || !setup.allows(&case.pipeline) {
            case = setup.generator.continue_from(case.program, choices, &notebook.knowledge.experience).case;
        }
        Some(CaseInput::new(case.to_string(), Source::Given(case)))
    }
}
