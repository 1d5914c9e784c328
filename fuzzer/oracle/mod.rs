//! The kinds of failure, each in a file of its own behind [`Oracle`], and the [`Lab`] in which they experiment.
//!
//! To add one, write its file and list it in [`ORACLES`]. Saving, reducing, replaying, rechecking and exporting
//! then work for it.

mod bytecode_round_trip;
pub mod crash;
mod exhaustion;
mod invalid_output;
mod isolate;
mod lab;
mod signature;
mod suspects;
mod text_round_trip;

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::lab::{Lab, Pace, RUNS_PER_SECOND};
pub use self::signature::{Kind, Signature};
pub use self::suspects::{Novelty, Observation, Suspect, Suspects};
use crate::ir::{RawCase, ToolStep};
use crate::tool::diagnostic::first_error;
use crate::tool::{Limits, Outcome, Run, Target, opt};

/// A case that is given without a word on how it fails is examined in this order.
pub const ORACLES: &[&dyn Oracle] = &[
    &crash::Crash,
    &invalid_output::InvalidOutput,
    &text_round_trip::TextRoundTrip,
    &bytecode_round_trip::BytecodeRoundTrip,
    &exhaustion::Exhaustion,
];

/// Lets a lit test pass on status 0 and 1: a fix may make the pass work, or make the tool decline with a diagnostic.
pub const NO_CRASH: &str = r#""$@"; test $? -le 1"#;

/// Lets a lit test pass on status 0 alone.
pub const AS_IT_IS: &str = r#""$@""#;

/// One way in which a tool can fail.
pub trait Oracle: Sync {
    /// The kinds that its signatures have.
    fn kinds(&self) -> &'static [Kind];

    /// The steps under which a case in reproducer format shows such a failure.
    fn steps(&self) -> Vec<ToolStep> {
        vec![opt::custom_step()]
    }

    /// The failure that a run of the search shows by itself, with no experiment.
    fn evident_in(&self, _case: &RawCase, _run: &Run) -> Option<Failure> {
        None
    }

    /// Whether a run of the search is worth [`Oracle::examine`]. It must be cheap.
    fn suspects(&self, _seen: &Observation, _novelty: &mut Novelty) -> bool {
        false
    }

    /// What examining and confirming suspects may cost a campaign.
    fn cost(&self, _limits: Limits) -> Cost {
        Cost::share(0.0)
    }

    /// Makes of any case the one to [check](Oracle::check): with its own steps, and no pass but the one at fault.
    fn isolate(&self, _lab: &mut Lab, case: &RawCase) -> Result<Option<RawCase>> {
        Ok(Some(RawCase::new(case.input.clone(), self.steps())))
    }

    /// Whether a case fails as it is, and under what name. All verdicts and reductions rest on this.
    fn check(&self, lab: &mut Lab, case: &RawCase) -> Result<Check>;

    /// Makes sure of a new failure before it is saved. What comes back may have another signature.
    fn confirm(&self, _lab: &mut Lab, failure: Failure) -> Result<Option<Failure>> {
        Ok(Some(failure))
    }

    /// The title of an issue. `subject` says what ran, such as `--cse`.
    fn title(&self, signature: &Signature, subject: &str) -> String;

    /// What went wrong, without the place.
    fn summary(&self, signature: &Signature) -> String {
        signature.plain_summary()
    }

    /// A lit test that fails while the bug lives.
    fn test(&self, _target: &Target, _signature: &Signature, case: RawCase) -> Test {
        Test { case, guards: vec![NO_CRASH.into()] }
    }

    /// Looks for such a failure in any case.
    fn examine(&self, lab: &mut Lab, case: &RawCase) -> Result<Option<Failure>> {
        let Some(isolated) = self.isolate(lab, case)? else { return Ok(None) };
        let failure = self.check(lab, &isolated)?.failure();
        Ok(failure.filter(|failure| self.kinds().contains(&failure.signature.kind)))
    }
}

/// The failure that a run shows by itself, if any oracle sees one.
pub fn evident_in(case: &RawCase, run: &Run) -> Option<Failure> {
    ORACLES.iter().find_map(|oracle| oracle.evident_in(case, run))
}

/// A case that fails, and how.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub signature: Signature,
    pub case: RawCase,
    /// The run of `case` that shows it.
    pub run: Run,
    /// Whether the input verifies, if that is known.
    pub verifies: Option<bool>,
}

impl Failure {
    /// A failure on an input that is known to verify.
    fn on_valid_input(signature: Signature, case: &RawCase, run: Run) -> Failure {
        Failure { signature, case: case.clone(), run, verifies: Some(true) }
    }
}

/// What an oracle makes of a case.
#[derive(Debug)]
pub enum Check {
    Fails(Box<Failure>),
    /// It ran to its end, or a pass declined it with this diagnostic.
    Passes {
        declined: Option<String>,
    },
    Unclear(Doubt),
}

/// Why it cannot be told whether a case fails.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// With the parser's or the verifier's diagnostic.
    DoesNotParse(String),
    TimesOut,
    RunsOutOfMemory,
    /// Any other cause, in a clause.
    Because(String),
}

impl Check {
    /// What a run shows, for an oracle that finds nothing of its own in it.
    pub fn of_run(case: &RawCase, run: &Run) -> Check {
        if let Some(failure) = evident_in(case, run) {
            return failure.into();
        }
        match run.outcome {
            Outcome::Fine => Check::Passes { declined: None },
            Outcome::PassFailed => Check::Passes { declined: Some(first_error(&run.stderr)) },
            Outcome::Rejected => Check::Unclear(Doubt::DoesNotParse(first_error(&run.stderr))),
            Outcome::Timeout => Check::Unclear(Doubt::TimesOut),
            Outcome::OutOfMemory => Check::Unclear(Doubt::RunsOutOfMemory),
            Outcome::Refused | Outcome::Crash { .. } => Check::unclear(&run.stderr),
        }
    }

    fn unclear(reason: &str) -> Check {
        Check::Unclear(Doubt::Because(reason.into()))
    }

    pub fn failure(self) -> Option<Failure> {
        match self {
            Check::Fails(failure) => Some(*failure),
            _ => None,
        }
    }
}

impl From<Failure> for Check {
    fn from(failure: Failure) -> Check {
        Check::Fails(Box::new(failure))
    }
}

/// The shares are guesses.
pub struct Cost {
    /// Of the search's runs.
    pub share: f64,
    /// The time that one suspect may take, which is saved up before it starts.
    pub reserve: Duration,
}

impl Cost {
    fn share(share: f64) -> Cost {
        Cost { share, reserve: Duration::ZERO }
    }
}

/// What a lit test runs.
pub struct Test {
    pub case: RawCase,
    /// Shell scripts that each get the command of the last step as `"$@"`, and must succeed. They hold no `'`.
    pub guards: Vec<String>,
}

/// " WORD PLACE" for a title, or nothing if the signature has no place.
fn mention(word: &str, signature: &Signature) -> String {
    match signature.short_place() {
        "" => String::new(),
        place => format!(" {word} {place}"),
    }
}
