//! A valid program whose custom syntax the target cannot read back.

use anyhow::Result;

use super::isolate::without_passes;
use super::{
    AS_IT_IS, Check, Cost, Failure, Kind, Lab, Novelty, Observation, Oracle, Signature, Test, mention,
};
use crate::ir::{RawCase, ToolStep};
use crate::tool::diagnostic::{first_error, first_error_line, gist, op_named};
use crate::tool::{Limits, Outcome, Run, Target, opt};

const TEXT_ROUND_TRIP: Kind = Kind::new("text-round-trip");

pub struct TextRoundTrip;

impl Oracle for TextRoundTrip {
    fn kinds(&self) -> &'static [Kind] {
        &[TEXT_ROUND_TRIP]
    }

    fn steps(&self) -> Vec<ToolStep> {
        vec![opt::custom_step(), opt::custom_step()]
    }

    fn suspects(&self, seen: &Observation, novelty: &mut Novelty) -> bool {
        novelty.has_new_form(&seen.parsed.program)
    }

    fn cost(&self, _: Limits) -> Cost {
        Cost::share(0.012)
    }

    fn isolate(&self, _: &mut Lab, case: &RawCase) -> Result<Option<RawCase>> {
        Ok(without_passes(case).map(|bare| bare.under(self.steps())))
    }

    fn check(&self, lab: &mut Lab, case: &RawCase) -> Result<Check> {
        let run = lab.run(case)?;
        if run.step == 0 || run.outcome != Outcome::Rejected {
            return Ok(Check::of_run(case, &run));
        }
        let error = first_error(&run.stderr);
        let op = op_named(&error).or_else(|| op_at_error(&run)).unwrap_or_default();
        Ok(Failure::on_valid_input(Signature::new(TEXT_ROUND_TRIP, op, &gist(&error)), case, run).into())
    }

    fn title(&self, signature: &Signature, _: &str) -> String {
        format!("The custom syntax{} does not parse back: {}", mention("of", signature), signature.message)
    }

    fn test(&self, _: &Target, _: &Signature, case: RawCase) -> Test {
        Test { case, guards: vec![AS_IT_IS.into()] }
    }
}

/// The last op that starts on or before the line of the first error.
fn op_at_error(run: &Run) -> Option<&str> {
    let printed = str::from_utf8(run.step_input.as_ref()?).ok()?;
    printed.lines().take(first_error_line(&run.stderr)?).filter_map(op_named).last()
}
