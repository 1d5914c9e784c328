//! A pass that hangs, or that takes all memory, on a small program.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::Finding;
use crate::ir::{self, Pipeline, Step};
use crate::tool::Outcome;
use crate::triage::lab::{Lab, Mode};
use crate::triage::plain::sure_flag;
use crate::triage::{Evidence, Kind, Signature};

const MAX_LINES: usize = 200;

/// Whether nothing in a case asks for much work. Unrolling a million elements is slow by right.
pub fn is_modest(case_text: &str) -> bool {
    static LARGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[^.0-9%][0-9]{4}|(?:[0-9]{2,}x){3}|(?:[0-9]{3}x){2}").expect("a valid pattern")
    });
    case_text.lines().count() <= MAX_LINES && !LARGE_NUMBER.is_match(case_text)
}

pub fn check(lab: &mut Lab, program: &str, step: &Step) -> Result<Option<Finding>> {
    let case_text = ir::join_case(program, &Pipeline { steps: vec![step.clone()] });
    if !is_modest(&case_text) {
        return Ok(None);
    }
    let run = lab.run(Mode::Generic, &case_text)?;
    let limits = lab.limits();
    let (kind, log) = match run.outcome {
        _ if run.passes_began == Some(false) => return Ok(None),
        Outcome::Timeout => (Kind::Hang, format!("[stopped after {:?} of CPU time]\n", limits.time)),
        Outcome::OutOfMemory => (Kind::OutOfMemory, format!("[stopped at {} MB]\n", limits.memory_mb)),
        _ => return Ok(None),
    };
    Ok(Some(Finding {
        signature: Signature::of_finding(kind, &step.pass, ""),
        evidence: Evidence { case_text, log: log + &run.stderr, steps: vec![vec![sure_flag(step)]] },
    }))
}
