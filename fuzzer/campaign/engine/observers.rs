//! What is seen of a run. The serialised part is what other workers need to judge it without running it.

use libafl::Error;
use libafl::executors::ExitKind;
use libafl::observers::Observer;
use libafl_bolts::HasLen;
use serde::{Deserialize, Serialize};

use super::state::State;
use crate::campaign::glue::named;
use crate::campaign::input::{CaseInput, hash_of};
use crate::campaign::store::entry::{Entry, Kind, Offspring};
use crate::generate::Effects;
use crate::ir::Program;
use crate::tool::diagnostic::{first_error, gist};
use crate::tool::{Outcome, Run};

/// Parsing a larger output costs more than running a case, and it makes a slow input.
const MAX_OUTPUT_BYTES: usize = 64 << 10;

pub type Observers = (RunObserver, (EffectObserver, ()));

/// How the run ended, and how many blocks it was the first to reach.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RunObserver {
    pub new_blocks: u32,
    /// The program is known to verify.
    pub verified: bool,
    /// The target crashed or hit a limit.
    pub fatal: bool,
    #[serde(skip)]
    pub run: Option<Run>,
}

impl RunObserver {
    pub fn of(run: Run) -> Self {
        let verified = run.passes_began == Some(true);
        Self {
            new_blocks: run.new_blocks.len() as u32,
            verified,
            fatal: run.outcome.is_fatal(),
            run: Some(run),
        }
    }

    /// What the corpus would remember of the input that gave this.
    pub fn entry(&self, input: &CaseInput) -> Entry {
        let kind = match (self.fatal, self.new_blocks) {
            (true, _) => Kind::Fatal,
            (false, 0) => Kind::Effect,
            (false, _) => Kind::Blocks,
        };
        Entry {
            hash: input.bytes_hash(),
            kind,
            bytes: input.len() as u32,
            verifies: self.verified,
            new_blocks: self.new_blocks,
            offspring: Offspring::default(),
            stale: false,
        }
    }
}

named!(RunObserver, "run");
impl Observer<CaseInput, State> for RunObserver {}

/// What the passes did to the program, or what the target said about it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct EffectObserver {
    pub features: Vec<u64>,
    #[serde(skip)]
    pub output: Option<Program>,
    #[serde(skip)]
    pub effects: Option<Effects>,
}

impl EffectObserver {
    pub fn of(run: &Run) -> Self {
        match run.outcome {
            Outcome::Fine if run.stdout.len() <= MAX_OUTPUT_BYTES => {
                Self { output: Program::parse(&run.printed()).ok(), ..Self::default() }
            }
            Outcome::Rejected | Outcome::PassFailed => {
                Self { features: vec![hash_of(gist(&first_error(&run.stderr)))], ..Self::default() }
            }
            _ => Self::default(),
        }
    }
}

named!(EffectObserver, "effect");

impl Observer<CaseInput, State> for EffectObserver {
    fn post_exec(&mut self, _: &mut State, input: &CaseInput, _: &ExitKind) -> Result<(), Error> {
        if let Some(output) = &self.output
            && let Some(case) = input.parsed()
        {
            self.features = self.effects.insert(Effects::of(case, output)).features().to_vec();
        }
        Ok(())
    }
}
