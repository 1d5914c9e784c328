//! Finding the one pass of a pipeline that is at fault.

use anyhow::Result;

use super::Lab;
use crate::ir::{CaseText, Pipeline, RawCase};
use crate::tool::opt;

/// The first pass of a case that does not succeed, or else its last, with the program as that pass gets it.
pub fn first_failing_pass(lab: &mut Lab, case: &RawCase) -> Result<Option<CaseText>> {
    let Ok(CaseText { mut program, pipeline, .. }) = CaseText::of(case) else { return Ok(None) };
    let count = pipeline.steps.len();
    for (number, step) in (1..).zip(pipeline.steps) {
        let alone = CaseText::new(program, Pipeline { steps: vec![step] });
        if number < count
            && let Some(output) = lab.output(&alone, opt::generic_step())?
        {
            program = output;
        } else {
            return Ok(Some(alone));
        }
    }
    Ok(None)
}

/// The program of a case, with no passes.
pub fn without_passes(case: &RawCase) -> Option<CaseText> {
    Some(CaseText::bare(CaseText::of(case).ok()?.program))
}

/// A case and the name of its pass, if it has just one.
pub fn with_one_pass(case: &RawCase) -> Option<(CaseText, String)> {
    let text = CaseText::of(case).ok()?;
    let [step] = &text.pipeline.steps[..] else { return None };
    let pass = step.pass.clone();
    Some((text, pass))
}
