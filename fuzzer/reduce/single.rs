//! Reduces a case that a user brings.

use anyhow::Result;

use super::goal::Goal;
use super::reducer::Reducer;
use super::shrinker::Budget;
use crate::inputs::Input;
use crate::ir::{CaseText, Traits};
use crate::oracle::{Failure, Lab, ORACLES, Pace, Signature};
use crate::tool::{Limits, Target, opt};

/// About a minute of small runs: fifty times what a thousand ops usually take.
const RUNS: f64 = 40_000.0;

/// How a case fails, and its reduced form, in custom syntax if that fails too. `None` if it does not fail.
pub fn reduce_case(
    target: &Target,
    traits: &Traits,
    limits: Limits,
    input: &Input,
) -> Result<Option<(Signature, String)>> {
    let lab = &mut Lab::new(target, limits, true);
    let Some(Failure { signature, case, .. }) = lab.at(Pace::Alone, |lab| failure(lab, input))? else {
        return Ok(None);
    };
    let (reducer, original) = (Reducer { traits, budget: Budget::of(RUNS) }, case.text());
    let mut goal = Goal::new(&signature, &case.steps);
    for paces in [&[Pace::Hasty, Pace::Patient][..], &[Pace::Alone]] {
        let Some(reduced) = reducer.reduce(lab, &original, &mut goal, paces)? else { continue };
        let generic = CaseText::parse(&reduced.case_text)?;
        let custom = lab.output(&CaseText::bare(&*generic.program), opt::custom_step())?;
        let custom = custom.map(|program| generic.with_program(program).to_string());
        for text in custom.into_iter().chain([reduced.case_text]) {
            if lab.at(Pace::Alone, |lab| goal.is_met(lab, &text))? {
                return Ok(Some((signature, text)));
            }
        }
    }
    Ok(Some((signature, original.into())))
}

/// The failure that the oracle named by its file sees in a case, or else the first that any sees.
fn failure(lab: &mut Lab, input: &Input) -> Result<Option<Failure>> {
    let named = input.claim.as_ref().map(|claim| claim.signature.kind.oracle());
    if let Some(oracle) = named
        && let Some(failure) = oracle.check(lab, &input.case)?.failure()
    {
        return Ok(Some(failure));
    }
    for oracle in ORACLES {
        if let Some(failure) = oracle.examine(lab, &input.case)? {
            return Ok(Some(failure));
        }
    }
    Ok(None)
}
