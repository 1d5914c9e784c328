//! A pass that turns valid IR into invalid IR.

use anyhow::Result;

use super::isolate::{first_failing_pass, with_one_pass};
use super::{Check, Cost, Failure, Kind, Lab, Novelty, Observation, Oracle, Signature, Test};
use crate::ir::{CaseText, RawCase};
use crate::tool::diagnostic::{first_error, gist, op_named};
use crate::tool::opt::{self, PRINT_GENERIC, Spelling, VERIFIER_OFF};
use crate::tool::{Limits, Outcome, Target};

const INVALID_OUTPUT: Kind = Kind::new("invalid-output");

pub struct InvalidOutput;

impl Oracle for InvalidOutput {
    fn kinds(&self) -> &'static [Kind] {
        &[INVALID_OUTPUT]
    }

    fn suspects(&self, seen: &Observation, novelty: &mut Novelty) -> bool {
        if seen.run.outcome != Outcome::PassFailed {
            return false;
        }
        let error = first_error(&seen.run.stderr);
        !error.contains("failed to legalize") && novelty.is_new((op_named(&error), gist(&error)))
    }

    fn cost(&self, _: Limits) -> Cost {
        Cost::share(0.007)
    }

    fn isolate(&self, lab: &mut Lab, case: &RawCase) -> Result<Option<RawCase>> {
        Ok(first_failing_pass(lab, case)?.map(|alone| alone.under(self.steps())))
    }

    /// With the verifier off, a pass that declines its input still says so, and one that breaks it is silent.
    fn check(&self, lab: &mut Lab, case: &RawCase) -> Result<Check> {
        let Some((mut text, pass)) = with_one_pass(case).filter(|(text, _)| text.settings.verify_each) else {
            return Ok(Check::unclear("it does not run one pass with the verifier on"));
        };
        let verified = lab.run(case)?;
        if verified.outcome != Outcome::PassFailed {
            return Ok(Check::of_run(case, &verified));
        }
        text.settings.verify_each = false;
        let lax = text.under([opt::generic_step()]);
        let unverified = lab.run(&lax)?;
        if unverified.outcome.is_fatal() {
            return Ok(Check::of_run(&lax, &unverified));
        } else if unverified.outcome != Outcome::Fine || unverified.stderr.contains("error: ") {
            return Ok(Check::of_run(case, &verified));
        }
        let signature = Signature::new(INVALID_OUTPUT, &pass, &gist(&first_error(&verified.stderr)));
        Ok(Failure::on_valid_input(signature, case, verified).into())
    }

    fn title(&self, signature: &Signature, _: &str) -> String {
        format!("--{} makes invalid IR: {}", signature.place, signature.message)
    }

    /// It passes if the pass succeeds, or declines with the verifier off too. A reproducer would override that flag.
    fn test(&self, _: &Target, _: &Signature, case: RawCase) -> Test {
        let text = CaseText::of(&case).ok();
        let with_flags = text.and_then(|text| opt::with_flags(&text, &case.steps, Spelling::PipelineFlag));
        let guard = format!(r#""$@" || {{ "$@" {VERIFIER_OFF} {PRINT_GENERIC}; test $? = 1; }}"#);
        Test { case: with_flags.unwrap_or(case), guards: vec![guard] }
    }
}
