//! Which cases are solutions: failures that may be new. It only judges; stages confirm and save them.

use libafl::corpus::Testcase;
use libafl::executors::ExitKind;
use libafl::feedbacks::{Feedback, StateInitializer};
use libafl::{Error, HasMetadata};
use serde::{Deserialize, Serialize};

use super::observers::Observers;
use super::state::{State, metadata};
use crate::bugs::{Ledger, Standing};
use crate::campaign::glue::named;
use crate::campaign::input::CaseInput;
use crate::campaign::stats::Count;
use crate::campaign::store::entry::Entry;
use crate::oracle::{self, Failure, Observation};

/// The metadata of a solution.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unconfirmed {
    pub failure: Failure,
    /// What it would be in the corpus.
    pub entry: Entry,
}

libafl_bolts::impl_serdeany!(Unconfirmed);

pub struct FailureObjective<'a> {
    ledger: &'a Ledger,
    /// Whether cases that show nothing by themselves are offered to the oracles as suspects.
    notes_suspects: bool,
    latest: Option<Unconfirmed>,
}

impl<'a> FailureObjective<'a> {
    pub fn new(ledger: &'a Ledger, notes_suspects: bool) -> Self {
        Self { ledger, notes_suspects, latest: None }
    }
}

named!(FailureObjective<'_>, "failures");
impl StateInitializer<State> for FailureObjective<'_> {}

impl<EM> Feedback<EM, CaseInput, Observers, State> for FailureObjective<'_> {
    fn is_interesting(
        &mut self,
        state: &mut State,
        _: &mut EM,
        input: &CaseInput,
        (seen, _): &Observers,
        _: &ExitKind,
    ) -> Result<bool, Error> {
        let Some(run) = &seen.run else { return Ok(false) };
        if self.notes_suspects
            && seen.verified
            && let Some(parsed) = input.parsed()
        {
            metadata(state).suspects.offer(&Observation { case: input.raw(), parsed, run }, input.seed());
        }
        let Some(failure) = oracle::evident_in(input.raw(), run) else { return Ok(false) };
        let standing = self.ledger.offer(&failure);
        match standing {
            Standing::WorthConfirming => {
                self.latest = Some(Unconfirmed { failure, entry: seen.entry(input) })
            }
            Standing::Doubted => metadata(state).tally.add(Count::Unconfirmed, 1),
            Standing::Known => {}
        }
        Ok(standing == Standing::WorthConfirming)
    }

    fn append_metadata(
        &mut self,
        _: &mut State,
        _: &mut EM,
        _: &Observers,
        testcase: &mut Testcase<CaseInput>,
    ) -> Result<(), Error> {
        if let Some(unconfirmed) = self.latest.take() {
            testcase.add_metadata(unconfirmed);
        }
        Ok(())
    }
}
