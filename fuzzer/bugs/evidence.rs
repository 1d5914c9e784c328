//! Checks made in ordinary processes, as a maintainer would make them.

use anyhow::Result;

use super::bug::{Rate, Recipe};
use super::verdict::{FLAKY_RUNS, STEADY_RUNS};
use crate::ir::{CaseText, Pipeline, RawCase};
use crate::oracle::crash::signature_of_run;
use crate::oracle::{Failure, Lab, Pace, Signature};
use crate::tool::diagnostic::{first_error, gist};
use crate::tool::opt::{self, Spelling};
use crate::tool::{Outcome, Run};

/// The failure of a case, if it has this signature.
pub fn confirmed(lab: &mut Lab, case: &RawCase, signature: &Signature) -> Result<Option<Failure>> {
    let check = lab.at(Pace::Alone, |lab| signature.kind.oracle().check(lab, case))?;
    Ok(check.failure().filter(|failure| failure.signature == *signature))
}

/// Whether the input of a failure verifies. Costs a process only if its run does not tell.
pub fn verifies(lab: &mut Lab, failure: &Failure) -> Result<bool> {
    if let Some(known) = failure.verifies {
        return Ok(known);
    }
    let Ok(text) = CaseText::of(&failure.case) else { return Ok(false) };
    let output = lab.at(Pace::Alone, |lab| lab.output(&CaseText::bare(text.program), opt::generic_step()))?;
    Ok(output.is_some())
}

/// The most readable way to get a failure: custom syntax and plain pass flags, as far as they keep it.
pub fn readable_recipe(lab: &mut Lab, failure: &Failure, verifies: bool) -> Result<Option<Recipe>> {
    let Ok(mut given) = CaseText::of(&failure.case) else { return Ok(None) };
    let mut custom = None;
    if verifies {
        custom = lab.output(&CaseText::bare(&*given.program), opt::custom_step())?;
    } else {
        given.pipeline = Pipeline::default();
    }
    let mut forms = Vec::new();
    for text in custom.map(|program| given.with_program(program)).into_iter().chain([given]) {
        let spell = |spelling| opt::with_flags(&text, &failure.case.steps, spelling);
        forms.extend([Spelling::PassFlags, Spelling::PipelineFlag].into_iter().filter_map(spell));
    }
    forms.dedup();
    for form in forms {
        if is_alike(&lab.at(Pace::Alone, |lab| lab.run_and_keep_nothing(&form))?, &failure.run) {
            return Ok(Some(Recipe { program: form.text().into(), steps: form.steps }));
        }
    }
    Ok(None)
}

/// Whether two runs end at the same step in the same way.
fn is_alike(one: &Run, other: &Run) -> bool {
    let error = |run: &Run| gist(&first_error(&run.stderr));
    one.step == other.step
        && match (one.outcome, other.outcome) {
            (Outcome::Crash { .. }, _) => signature_of_run(one) == signature_of_run(other),
            (Outcome::Timeout | Outcome::OutOfMemory, Outcome::Timeout | Outcome::OutOfMemory) => true,
            _ => one.outcome == other.outcome && error(one) == error(other),
        }
}

/// How often a case gives a failure.
pub fn rate(lab: &mut Lab, case: &RawCase, signature: &Signature) -> Result<Rate> {
    let mut rate = Rate { crashes: 0, runs: 0 };
    while rate.runs < if rate.crashes == rate.runs { STEADY_RUNS } else { FLAKY_RUNS } {
        rate.crashes += u32::from(confirmed(lab, case, signature)?.is_some());
        rate.runs += 1;
    }
    Ok(rate)
}
