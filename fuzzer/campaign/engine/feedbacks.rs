//! Which cases join the corpus.

use libafl::corpus::Testcase;
use libafl::executors::ExitKind;
use libafl::feedbacks::{Feedback, StateInitializer};
use libafl::state::HasCorpus;
use libafl::{Error, HasMetadata};

use super::observers::Observers;
use super::state::{State, metadata};
use crate::campaign::glue::named;
use crate::campaign::input::{CaseInput, Source};

/// Keeps a case that reached a new block, and those that were chosen elsewhere. Fills in every new
/// corpus entry, whichever feedback asked for it.
pub struct BlockFeedback;

named!(BlockFeedback, "blocks");
impl StateInitializer<State> for BlockFeedback {}

impl<EM> Feedback<EM, CaseInput, Observers, State> for BlockFeedback {
    fn is_interesting(
        &mut self,
        state: &mut State,
        _: &mut EM,
        input: &CaseInput,
        (seen, _): &Observers,
        _: &ExitKind,
    ) -> Result<bool, Error> {
        let is_chosen = match input.source {
            Source::Sibling => true,
            Source::Given => seen.verified && !seen.fatal || state.corpus().contains(input.bytes_hash()),
            Source::Made { .. } | Source::Other => false,
        };
        Ok(is_chosen || seen.new_blocks > 0)
    }

    fn append_metadata(
        &mut self,
        _: &mut State,
        _: &mut EM,
        (seen, _): &Observers,
        testcase: &mut Testcase<CaseInput>,
    ) -> Result<(), Error> {
        let input = testcase.input().as_ref().ok_or_else(|| Error::empty("a testcase without its input"))?;
        let entry = seen.entry(input);
        testcase.add_metadata(entry);
        Ok(())
    }
}

/// Keeps a case in which a pass changed something in a new way, or that drew a new diagnostic.
pub struct EffectFeedback {
    pub enabled: bool,
}

named!(EffectFeedback, "effects");
impl StateInitializer<State> for EffectFeedback {}

impl<EM> Feedback<EM, CaseInput, Observers, State> for EffectFeedback {
    fn is_interesting(
        &mut self,
        state: &mut State,
        _: &mut EM,
        _: &CaseInput,
        (_, (effect, ())): &Observers,
        _: &ExitKind,
    ) -> Result<bool, Error> {
        if !self.enabled {
            return Ok(false);
        }
        let known = &mut metadata(state).knowledge.features;
        let new = effect.features.iter().filter(|&&feature| known.insert(feature)).count();
        Ok(new > 0)
    }
}
