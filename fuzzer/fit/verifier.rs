//! Asks the target's verifier about many programs at once.
//!
//! A case costs a fresh context, which is dearer than verifying a small program. So programs share a
//! case, each as a nested module: MLIR verifies every isolated op, even after one has failed.

use anyhow::Result;

use crate::ir::{Program, RawCase};
use crate::tool::opt::{SHORT_DIAGNOSTICS, step_with};
use crate::tool::{Outcome, Run, Runner, RunnerOptions, Target};

/// Larger groups save contexts, but a parse error makes the whole group run again.
const GROUP_SIZE: usize = 24;

/// Never verifies. Its error proves that all before it was checked, and spares the target the printing.
const LAST_MODULE: &str = r#""builtin.module"() ({ ^bb0(%a: i1): }) : () -> ()"#;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Accepted,
    /// With the first error, or what else went wrong.
    Rejected(String),
}

pub struct Verifier {
    runner: Runner,
}

impl Verifier {
    pub fn new(target: &Target) -> Result<Self> {
        Ok(Self { runner: Runner::new(target, RunnerOptions::default()) })
    }

    /// One verdict for each program, in order. Programs of like dialects should be neighbours.
    pub fn verdicts<'p>(&mut self, programs: impl IntoIterator<Item = &'p Program>) -> Result<Vec<Verdict>> {
        let texts: Vec<String> = programs.into_iter().map(without_locations).collect();
        let mut verdicts = vec![Verdict::Accepted; texts.len()];
        let all: Vec<usize> = (0..texts.len()).collect();
        let mut groups: Vec<&[usize]> = all.chunks(GROUP_SIZE).collect();
        while !groups.is_empty() {
            let case = |group: &&[usize]| {
                let text: String = group.iter().map(|&at| &*texts[at]).chain([LAST_MODULE]).collect();
                RawCase::new(text, [step_with(&[SHORT_DIAGNOSTICS])])
            };
            let runs = self.runner.run(&Vec::from_iter(groups.iter().map(case)))?;
            let unsettled =
                groups.iter().zip(&runs).flat_map(|(group, run)| settle(group, &texts, run, &mut verdicts));
            groups = unsettled.filter(|group| !group.is_empty()).collect();
        }
        Ok(verdicts)
    }
}

/// An op's own location would take the place of its line in a diagnostic.
fn without_locations(program: &Program) -> String {
    let mut has_any = false;
    program.root.walk(&mut |op| has_any |= op.location.is_some());
    if !has_any {
        return program.to_string();
    }
    let mut program = program.clone();
    program.root.walk_mut(&mut |op| op.location = None);
    program.to_string()
}

/// Records what the run shows of the group, and gives the parts that must run again.
fn settle<'g>(group: &'g [usize], texts: &[String], run: &Run, verdicts: &mut [Verdict]) -> Vec<&'g [usize]> {
    let errors = errors(&run.stderr);
    let (mut last_lines, mut lines) = (Vec::new(), 0);
    for &at in group {
        lines += texts[at].lines().count();
        last_lines.push(lines);
    }
    let place_of = |line: usize| last_lines.partition_point(|&last| last < line);
    let places: Option<Vec<usize>> = errors.iter().map(|(line, _)| line.map(place_of)).collect();
    let places =
        places.filter(|_| matches!(run.outcome, Outcome::Rejected | Outcome::PassFailed)).unwrap_or_default();
    let is_complete = places.contains(&group.len());
    for (&place, (_, message)) in places.iter().zip(&errors).rev() {
        if let Some(&program) = group.get(place) {
            verdicts[program] = Verdict::Rejected(message.to_string());
        }
    }
    match (group, places.first()) {
        _ if is_complete => Vec::new(),
        // The parser stops at its first error, and so does the verifier of MLIR 19.
        (_, Some(&culprit)) => vec![&group[..culprit], &group[culprit + 1..]],
        (&[program], None) => {
            let cause = match (&run.outcome, errors.first()) {
                (Outcome::Crash { .. }, _) => "the target crashed while reading it",
                (Outcome::Timeout | Outcome::OutOfMemory, _) => "the target ran out of time or memory",
                (Outcome::Refused, _) => &run.stderr,
                (_, Some((_, message))) => message,
                _ => "the target gave no reason",
            };
            verdicts[program] = Verdict::Rejected(cause.into());
            Vec::new()
        }
        _ => group.chunks(group.len().div_ceil(4)).collect(),
    }
}

/// Each error's line, if it has one, and its message.
fn errors(stderr: &str) -> Vec<(Option<usize>, &str)> {
    let line_of = |place: &str| {
        place.strip_prefix("<stdin>:")?.split(':').next()?.parse().ok().filter(|&line| line > 0)
    };
    let errors = stderr.lines().filter_map(|line| line.split_once("error: "));
    errors.map(|(place, message)| (line_of(place), message)).collect()
}
