//! Picks the next parent. LibAFL's weighted schedulers need a full map per input and depend on timings.

use libafl::Error;
use libafl::corpus::{Corpus, CorpusId};
use libafl::schedulers::Scheduler;
use libafl::state::{HasCorpus, HasRand};
use libafl_bolts::rands::Rand;

use super::tuning::{CONTENDERS, NEWEST_ENTRIES, NEWEST_SHARE};
use super::weight::weight;
use crate::campaign::engine::state::State;
use crate::campaign::input::CaseInput;

/// A weighted draw among a few entries taken at random, so its cost does not grow with the corpus.
pub struct TournamentScheduler;

impl Scheduler<CaseInput, State> for TournamentScheduler {
    fn on_add(&mut self, _: &mut State, _: CorpusId) -> Result<(), Error> {
        Ok(())
    }

    /// With nothing to mutate it gives an id that no entry has: fresh cases need no parent.
    fn next(&mut self, state: &mut State) -> Result<CorpusId, Error> {
        let count = state.corpus().count();
        let (mut winner, mut total) = (None, 0.0);
        for _ in 0..CONTENDERS.min(count) {
            let rand = state.rand_mut();
            let among = if rand.coinflip(NEWEST_SHARE) { count.min(NEWEST_ENTRIES) } else { count };
            let (age, luck) = (rand.below_or_zero(among), rand.next_float());
            let (id, entry) = state.corpus().at(count - 1 - age);
            let weight = weight(&entry);
            total += weight;
            if luck * total < weight {
                winner = Some(id);
            }
        }
        self.set_current_scheduled(state, winner)?;
        Ok(winner.unwrap_or_else(|| state.corpus().peek_free_id()))
    }

    fn set_current_scheduled(&mut self, state: &mut State, id: Option<CorpusId>) -> Result<(), Error> {
        *state.corpus_mut().current_mut() = id;
        Ok(())
    }
}
