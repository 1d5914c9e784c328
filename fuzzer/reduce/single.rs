//! Reduces a case that a user brings.

use anyhow::Result;

use super::{Budget, Goal, reduce};
use crate::ir::{self, Pipeline};
use crate::tool::{Limits, Target};
use crate::triage::Signature;
use crate::triage::findings::Suspicion;
use crate::triage::inputs::Input;
use crate::triage::lab::{Lab, Mode, Pace};

/// About a minute of small runs: fifty times what a thousand ops usually take.
const RUNS: f64 = 40_000.0;

/// How a case fails, and its reduced form, in custom syntax if that fails too. `None` if it does not fail.
pub fn reduce_case(target: &Target, limits: Limits, input: &Input) -> Result<Option<(Signature, String)>> {
    let lab = &mut Lab::new(target, limits, true);
    let Some((signature, original)) = lab.at(Pace::Alone, |lab| failure(lab, &input.text))? else {
        return Ok(None);
    };
    let mut goal = Goal::new(&signature);
    for paces in [&[Pace::Hasty, Pace::Patient][..], &[Pace::Alone]] {
        let Some(reduced) = reduce(lab, &original, &mut goal, paces, Budget::of(RUNS))? else { continue };
        let (program, pipeline) = ir::split_case(&reduced.case_text)?;
        let custom = lab.output(Mode::Custom, &program, &Pipeline::default())?;
        for text in
            custom.map(|custom| ir::join_case(&custom, &pipeline)).into_iter().chain([reduced.case_text])
        {
            if lab.at(Pace::Alone, |lab| goal.is_met(lab, &text))? {
                return Ok(Some((signature, text)));
            }
        }
    }
    Ok(Some((signature, original)))
}

/// The crash of a case, or else its first finding, with the case that shows it.
fn failure(lab: &mut Lab, case_text: &str) -> Result<Option<(Signature, String)>> {
    if let (_, Some(crash)) = lab.run_and_sign(Mode::Custom, case_text)? {
        return Ok(Some((crash, case_text.into())));
    }
    for suspicion in Suspicion::ALL {
        if let Some(finding) = suspicion.examine(lab, case_text)? {
            return Ok(Some((finding.signature, finding.evidence.case_text)));
        }
    }
    Ok(None)
}
