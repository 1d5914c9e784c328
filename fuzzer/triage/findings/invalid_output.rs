//! A pass that turns valid IR into invalid IR.

use anyhow::Result;

use super::Finding;
use super::diagnostic::gist;
use crate::ir::{self, Pipeline, Step};
use crate::tool::Outcome;
use crate::triage::lab::{Lab, Mode};
use crate::triage::plain::sure_flag;
use crate::triage::text::first_error;
use crate::triage::{Evidence, Kind, Signature};

/// With the verifier off, a pass that declines its input still says so, and one that breaks it is silent.
pub fn check(lab: &mut Lab, program: &str, step: &Step) -> Result<Option<Finding>> {
    let case_text = ir::join_case(program, &Pipeline { steps: vec![step.clone()] });
    let verified = lab.run(Mode::Generic, &case_text)?;
    if verified.outcome != Outcome::PassFailed {
        return Ok(None);
    }
    let unverified = lab.run(Mode::Generic, &case_text.replace("verify_each: true", "verify_each: false"))?;
    if unverified.outcome != Outcome::Fine || unverified.stderr.contains("error: ") {
        return Ok(None);
    }
    Ok(Some(Finding {
        signature: Signature::of_finding(
            Kind::InvalidOutput,
            &step.pass,
            &gist(&first_error(&verified.stderr)),
        ),
        evidence: Evidence { case_text, log: verified.stderr, steps: vec![vec![sure_flag(step)]] },
    }))
}
