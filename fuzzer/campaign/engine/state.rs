//! LibAFL's state, and what a worker keeps in it besides the corpus.

use std::collections::VecDeque;

use libafl::HasMetadata;
use libafl::corpus::InMemoryCorpus;
use libafl::state::StdState;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::campaign::input::CaseInput;
use crate::campaign::stats::Tally;
use crate::campaign::store::corpus::CaseCorpus;
use crate::campaign::store::knowledge::Knowledge;
use crate::oracle::{Signature, Suspects};

/// Its solutions are failures that wait to be confirmed.
pub type State = StdState<CaseCorpus, CaseInput, ChaCha8Rng, InMemoryCorpus<CaseInput>>;

/// The state's metadata, through which feedbacks and stages talk.
#[derive(Default, Serialize, Deserialize)]
pub struct WorkerMetadata {
    pub knowledge: Knowledge,
    /// What the supervisor has not been told yet.
    pub tally: Tally,
    /// Cases that wait for an oracle's experiments.
    #[serde(skip)]
    pub suspects: Suspects,
    /// Bugs that wait for this worker to reduce them.
    #[serde(skip)]
    pub unreduced: VecDeque<Signature>,
}

libafl_bolts::impl_serdeany!(WorkerMetadata);

impl std::fmt::Debug for WorkerMetadata {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("WorkerMetadata").field("tally", &self.tally).finish_non_exhaustive()
    }
}

pub fn metadata(state: &mut State) -> &mut WorkerMetadata {
    state.metadata_or_insert_with(WorkerMetadata::default)
}
