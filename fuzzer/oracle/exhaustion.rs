//! A pass that hangs, or that takes all memory, on a small program.

use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::Regex;

use super::isolate::{first_failing_pass, with_one_pass};
use super::{Check, Cost, Failure, Kind, Lab, NO_CRASH, Novelty, Observation, Oracle, Pace, Signature, Test};
use crate::ir::RawCase;
use crate::tool::{Limits, Outcome, Target};

const HANG: Kind = Kind::new("hang");
/// Whether time or memory ends first depends on the limits.
const OUT_OF_MEMORY: Kind = Kind::new("out-of-memory").in_family_of(HANG);
const MAX_LINES: usize = 200;

pub struct Exhaustion;

/// Whether nothing in a case asks for much work. Unrolling a million elements is slow by right.
fn is_modest(case: &RawCase) -> bool {
    static LARGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[^.0-9%][0-9]{4}|(?:[0-9]{2,}x){3}|(?:[0-9]{3}x){2}").expect("a valid pattern")
    });
    memchr::memchr_iter(b'\n', &case.input).count() <= MAX_LINES && !LARGE_NUMBER.is_match(&case.input)
}

impl Oracle for Exhaustion {
    fn kinds(&self) -> &'static [Kind] {
        &[HANG, OUT_OF_MEMORY]
    }

    fn suspects(&self, seen: &Observation, novelty: &mut Novelty) -> bool {
        matches!(seen.run.outcome, Outcome::Timeout | Outcome::OutOfMemory)
            && is_modest(seen.case)
            && novelty.is_new(Vec::from_iter(seen.parsed.pipeline.steps.iter().map(|step| &step.pass)))
    }

    /// Confirming a hang takes the whole limit.
    fn cost(&self, limits: Limits) -> Cost {
        Cost { share: 0.013, reserve: limits.time }
    }

    fn isolate(&self, lab: &mut Lab, case: &RawCase) -> Result<Option<RawCase>> {
        Ok(first_failing_pass(lab, case)?.map(|alone| alone.under(self.steps())))
    }

    fn check(&self, lab: &mut Lab, case: &RawCase) -> Result<Check> {
        let Some((_, pass)) = with_one_pass(case).filter(|_| is_modest(case)) else {
            return Ok(Check::unclear("it is not a small program under one pass"));
        };
        let (mut run, limits) = (lab.run(case)?, lab.limits());
        let (kind, note) = match run.outcome {
            _ if run.passes_began == Some(false) => return Ok(Check::of_run(case, &run)),
            Outcome::Timeout => (HANG, format!("[stopped after {:?} of CPU time]\n", limits.time)),
            Outcome::OutOfMemory => (OUT_OF_MEMORY, format!("[stopped at {} MB]\n", limits.memory_mb)),
            _ => return Ok(Check::of_run(case, &run)),
        };
        run.stderr.insert_str(0, &note);
        Ok(Failure::on_valid_input(Signature::new(kind, &pass, ""), case, run).into())
    }

    /// Slowness has to be shown with far more patience than a search has.
    fn confirm(&self, lab: &mut Lab, slow: Failure) -> Result<Option<Failure>> {
        Ok(lab.at(Pace::Alone, |lab| self.check(lab, &slow.case))?.failure())
    }

    fn title(&self, signature: &Signature, _: &str) -> String {
        let verb = if signature.kind == HANG { "hangs" } else { "runs out of memory" };
        format!("--{} {verb} on a small program", signature.place)
    }

    fn test(&self, target: &Target, _: &Signature, case: RawCase) -> Test {
        let Limits { time, memory_mb } = Limits::default();
        // A sanitizer reserves terabytes.
        let memory = if target.opt().is_sanitized() {
            String::new()
        } else {
            format!("ulimit -d {}; ", memory_mb << 10)
        };
        Test { case, guards: vec![format!("ulimit -t {}; {memory}{NO_CRASH}", time.as_secs())] }
    }
}
