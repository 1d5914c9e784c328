//! A valid program whose bytecode the target cannot read back, or reads as another program.

use anyhow::Result;

use super::isolate::without_passes;
use super::{
    Check, Cost, Failure, Kind, Lab, NO_CRASH, Novelty, Observation, Oracle, Signature, Test, crash, mention,
};
use crate::ir::{RawCase, ToolStep};
use crate::tool::diagnostic::{first_error, gist, op_named};
use crate::tool::opt::{self, RoundTripFault};
use crate::tool::{Limits, Outcome, Target};

const BYTECODE_ROUND_TRIP: Kind = Kind::new("bytecode-round-trip");

pub struct BytecodeRoundTrip;

impl Oracle for BytecodeRoundTrip {
    fn kinds(&self) -> &'static [Kind] {
        &[BYTECODE_ROUND_TRIP]
    }

    fn steps(&self) -> Vec<ToolStep> {
        vec![opt::step_with(&[opt::VERIFY_ROUND_TRIP])]
    }

    fn suspects(&self, seen: &Observation, novelty: &mut Novelty) -> bool {
        novelty.has_new_form(&seen.parsed.program)
    }

    fn cost(&self, _: Limits) -> Cost {
        Cost::share(0.008)
    }

    fn isolate(&self, _: &mut Lab, case: &RawCase) -> Result<Option<RawCase>> {
        Ok(without_passes(case).map(|bare| bare.under(self.steps())))
    }

    fn check(&self, lab: &mut Lab, case: &RawCase) -> Result<Check> {
        let run = lab.run_and_keep_nothing(case)?;
        // The flag has the tool print and read the program twice more.
        lab.charge(2.0);
        let (place, message) = match (crash::signature_of_run(&run), opt::round_trip_fault(&run.stderr)) {
            (Some(crash), _) => {
                let direct = RawCase::new(case.input.clone(), [opt::custom_step()]);
                let direct_run = lab.run(&direct)?;
                if direct_run.outcome != Outcome::Fine {
                    return Ok(Check::of_run(&direct, &direct_run));
                }
                (crash.place.clone(), crash.summary())
            }
            (None, Some(RoundTripFault::OfText)) => {
                return Ok(Check::unclear("its generic form does not read back, so bytecode is not tried"));
            }
            (None, Some(RoundTripFault::Changed { at })) => (at.into(), "it comes back changed".into()),
            (None, Some(RoundTripFault::Unreadable)) => {
                let error = first_error(&run.stderr);
                (op_named(&error).unwrap_or_default().into(), gist(&error))
            }
            (None, None) => return Ok(Check::of_run(case, &run)),
        };
        Ok(Failure::on_valid_input(Signature::new(BYTECODE_ROUND_TRIP, &place, &message), case, run).into())
    }

    fn title(&self, signature: &Signature, _: &str) -> String {
        format!("Bytecode does not read back{}: {}", mention("at", signature), signature.message)
    }

    fn test(&self, _: &Target, _: &Signature, case: RawCase) -> Test {
        let [changed, unreadable] = opt::ROUND_TRIP_COMPLAINTS;
        let no_complaint = format!(r#"! "$@" 2>&1 | grep -e "{changed}" -e "{unreadable}""#);
        Test { case, guards: vec![NO_CRASH.into(), no_complaint] }
    }
}
