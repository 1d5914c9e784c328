//! Failures that are not crashes: invalid output, text or bytecode that does not read back, and passes that
//! use up all time or memory. One file checks for each.

mod diagnostic;
mod exhaustion;
mod invalid_output;
mod round_trip;
mod suspects;

use anyhow::{Result, ensure};

pub use self::suspects::{Suspect, Suspects};
use super::lab::{Lab, Mode, Pace};
use super::{Bug, BugStore, Evidence, Kind, Recorded, Signature};
use crate::ir::{self, Pipeline};
use crate::tool::{Limits, Target};

/// What a case is worth checking for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Suspicion {
    InvalidOutput,
    Text,
    Bytecode,
    Exhaustion,
}

pub struct Finding {
    pub signature: Signature,
    pub evidence: Evidence,
}

impl Suspicion {
    pub const ALL: [Suspicion; 4] = [Self::InvalidOutput, Self::Text, Self::Bytecode, Self::Exhaustion];

    fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::InvalidOutput => Some(Self::InvalidOutput),
            Kind::TextRoundTrip => Some(Self::Text),
            Kind::BytecodeRoundTrip => Some(Self::Bytecode),
            Kind::Hang | Kind::OutOfMemory => Some(Self::Exhaustion),
            _ => None,
        }
    }

    /// Checks a case that has no pass but the one at fault.
    fn check(self, lab: &mut Lab, case_text: &str) -> Result<Option<Finding>> {
        let (program, pipeline) = ir::split_case(case_text)?;
        match (self, &pipeline.steps[..]) {
            (Self::InvalidOutput, [step]) => invalid_output::check(lab, &program, step),
            (Self::Exhaustion, [step]) => exhaustion::check(lab, &program, step),
            (Self::Text, []) => round_trip::check_text(lab, &program),
            (Self::Bytecode, []) => round_trip::check_bytecode(lab, &program),
            _ => Ok(None),
        }
    }

    /// Finds the pass at fault, if one is, and checks the case with that alone.
    pub fn examine(self, lab: &mut Lab, case_text: &str) -> Result<Option<Finding>> {
        let (mut program, Pipeline { mut steps }) = ir::split_case(case_text)?;
        if matches!(self, Self::Text | Self::Bytecode) {
            steps.clear();
        }
        while steps.len() > 1 {
            match lab.output(Mode::Generic, &program, &Pipeline { steps: steps[..1].to_vec() })? {
                Some(output) => {
                    program = output;
                    steps.remove(0);
                }
                None => steps.truncate(1),
            }
        }
        self.check(lab, &ir::join_case(&program, &Pipeline { steps }))
    }
}

/// Checks a suspect, and saves it if it shows something new.
pub fn investigate(lab: &mut Lab, store: &BugStore, suspect: &Suspect) -> Result<Option<Recorded>> {
    let Suspect { suspicion, case_text, seed } = suspect;
    let is_new = |finding: &Finding| !is_saved(store, &finding.signature);
    let mut finding = suspicion.examine(lab, case_text)?.filter(is_new);
    // A diagnostic is sure to come again. Slowness has to be shown with far more patience.
    if let Some(slow) = finding.take_if(|_| *suspicion == Suspicion::Exhaustion) {
        finding = lab.at(Pace::Alone, |lab| suspicion.check(lab, &slow.evidence.case_text))?;
    }
    finding.map(|found| store.save_finding(lab.target, &found.signature, &found.evidence, *seed)).transpose()
}

fn is_saved(store: &BugStore, signature: &Signature) -> bool {
    store.contains(signature)
        || (signature.kind == Kind::Hang
            && store.contains(&Signature { kind: Kind::OutOfMemory, ..signature.clone() }))
}

/// What shows the failure of `signature` in a case, if the case has it. Whether time or memory ends first
/// depends on the limits, so either stands for the other.
pub(crate) fn evidence(lab: &mut Lab, case_text: &str, signature: &Signature) -> Result<Option<Evidence>> {
    let Some(suspicion) = Suspicion::of(signature.kind) else { return Ok(None) };
    let is_same =
        |found: &Finding| Signature { kind: signature.kind, ..found.signature.clone() } == *signature;
    Ok(suspicion.check(lab, case_text)?.filter(is_same).map(|found| found.evidence))
}

/// Whether a case still shows a finding, in plain processes.
pub fn persists(target: &Target, case_text: &str, finding: &Signature, limits: Limits) -> Result<bool> {
    let mut lab = Lab::new(target, limits, false);
    Ok(lab.at(Pace::Alone, |lab| evidence(lab, case_text, finding))?.is_some())
}

/// Gives a finding a smaller case, in custom syntax if that serves, once plain processes have confirmed it.
pub(crate) fn rewrite(
    lab: &mut Lab,
    store: &BugStore,
    bug: &Bug,
    case_text: &str,
    finished: bool,
) -> Result<()> {
    let (program, pipeline) = ir::split_case(case_text)?;
    let mut text = case_text.to_string();
    if Suspicion::of(bug.signature.kind) != Some(Suspicion::Exhaustion)
        && let Some(custom) = lab.output(Mode::Custom, &program, &Pipeline::default())?
        && let custom = ir::join_case(&custom, &pipeline)
        && evidence(lab, &custom, &bug.signature)?.is_some()
    {
        text = custom;
    }
    let confirmed = lab.at(Pace::Alone, |lab| evidence(lab, &text, &bug.signature))?;
    ensure!(
        confirmed.is_some() || bug.build == lab.target.fingerprint(),
        "it does not happen on this target"
    );
    store.replace_finding(lab.target, bug, confirmed.as_ref(), finished)
}
