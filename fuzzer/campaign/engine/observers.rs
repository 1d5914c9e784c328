//! What is seen of a run. The serialised part is what other workers need to judge it without running it.

use libafl::Error;
use libafl::executors::ExitKind;
use libafl::observers::Observer;
use serde::{Deserialize, Serialize};

use super::input::CaseInput;
use super::{State, named};
use crate::generate::Effects;
use crate::ir::Program;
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
        let fatal = !matches!(run.outcome, Outcome::Fine | Outcome::Rejected | Outcome::PassFailed);
        Self { new_blocks: run.new_blocks, verified, fatal, run: Some(run) }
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
                Self { output: Program::parse(&run.stdout).ok(), ..Self::default() }
            }
            Outcome::Rejected | Outcome::PassFailed => {
                Self { features: diagnostic_feature(&run.stderr).into_iter().collect(), ..Self::default() }
            }
            _ => Self::default(),
        }
    }
}

named!(EffectObserver, "effect");

impl Observer<CaseInput, State> for EffectObserver {
    fn post_exec(&mut self, _: &mut State, input: &CaseInput, _: &ExitKind) -> Result<(), Error> {
        if let (Some(case), Some(output)) = (input.case(), &self.output) {
            self.features = self.effects.insert(Effects::of(case, output)).features().to_vec();
        }
        Ok(())
    }
}

/// A hash of the first error's opening words, without the names, numbers and types that it quotes.
fn diagnostic_feature(stderr: &str) -> Option<u64> {
    const WORDS: usize = 8;
    let message = stderr.split_once("error: ")?.1.lines().next()?;
    let unquoted = message.split(['\'', '"', '`']).step_by(2);
    let words = unquoted.flat_map(str::split_whitespace).map(|word| word.trim_end_matches([',', ':', '.']));
    let plain: Vec<_> =
        words.filter(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic())).take(WORDS).collect();
    Some(xxhash_rust::xxh3::xxh3_64(plain.join(" ").as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::diagnostic_feature;

    #[test]
    fn diagnostics_differ_by_wording_alone() {
        let first =
            diagnostic_feature("<stdin>:3:1: error: 'a.b' op operand #0 must be index, but got 'f32'\n x");
        let second =
            diagnostic_feature("<stdin>:9:5: error: 'c.d' op operand #2 must be index, but got 'i1'\n y");
        assert_eq!(first, second);
        assert_ne!(first, diagnostic_feature("<stdin>:3:1: error: 'a.b' op requires one region"));
        assert_eq!(diagnostic_feature("<stdin>:3:1: remark: all is well"), None);
    }
}
