//! Asks the target's verifier about many programs at once.
//!
//! A case costs a fresh context, which is dearer than verifying a small program. So programs share a
//! case, each as a nested module: MLIR verifies every isolated op, even after one has failed.

use std::fmt::Write;

use anyhow::Result;

use crate::ir::Program;
use crate::target::{Outcome, Run, Runner, RunnerOptions, Target};

/// Larger groups save contexts, but a parse error makes the whole group run again.
const GROUP_SIZE: usize = 24;

/// Ends each line, followed by its program's place in the group. A diagnostic quotes the line.
const TAG: &str = " // #";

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
        let args = vec!["--mlir-print-op-on-diagnostic=false".into()];
        Ok(Self { runner: Runner::new(target, RunnerOptions { coverage: false, args, ..RunnerOptions::default() })? })
    }

    /// One verdict for each program, in order. Programs of like dialects should be neighbours.
    pub fn verdicts<'p>(&mut self, programs: impl IntoIterator<Item = &'p Program>) -> Result<Vec<Verdict>> {
        let texts: Vec<String> = programs.into_iter().map(without_locations).collect();
        let mut verdicts = vec![Verdict::Accepted; texts.len()];
        let all: Vec<usize> = (0..texts.len()).collect();
        let mut groups: Vec<&[usize]> = all.chunks(GROUP_SIZE).collect();
        while !groups.is_empty() {
            let cases: Vec<String> = groups.iter().map(|group| case(group.iter().map(|&i| &*texts[i]))).collect();
            let runs = self.runner.run(&cases.iter().map(String::as_str).collect::<Vec<_>>())?;
            let unsettled = groups.iter().zip(&runs).flat_map(|(group, run)| settle(group, run, &mut verdicts));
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

fn case<'t>(programs: impl Iterator<Item = &'t str>) -> String {
    let mut text = String::new();
    for (place, program) in programs.chain([LAST_MODULE]).enumerate() {
        for line in program.lines() {
            let _ = writeln!(text, "{line}{TAG}{place}");
        }
    }
    text
}

/// Records what the run shows of the group, and gives the parts that must run again.
fn settle<'g>(group: &'g [usize], run: &Run, verdicts: &mut [Verdict]) -> Vec<&'g [usize]> {
    let errors = errors(&run.stderr);
    let places: Option<Vec<usize>> = errors.iter().map(|(place, _)| place.filter(|&at| at <= group.len())).collect();
    let places = places.filter(|_| matches!(run.outcome, Outcome::Rejected | Outcome::PassFailed)).unwrap_or_default();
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
                (_, Some((_, message))) => message,
                _ => "the target gave no reason",
            };
            verdicts[program] = Verdict::Rejected(cause.into());
            Vec::new()
        }
        _ => group.chunks(group.len().div_ceil(4)).collect(),
    }
}

/// Each error's message, and the place in the tag of the line that it quotes.
fn errors(stderr: &str) -> Vec<(Option<usize>, &str)> {
    let mut found: Vec<(Option<usize>, &str)> = Vec::new();
    let mut awaits_line = false;
    for line in stderr.lines() {
        if let Some((_, place)) = line.rsplit_once(TAG) {
            if let Some(last) = found.last_mut().filter(|_| awaits_line) {
                last.0 = place.trim().parse().ok();
            }
            awaits_line = false;
        } else if let Some((_, message)) = line.split_once("error: ") {
            found.push((None, message));
            awaits_line = true;
        } else if line.contains(": note: ") {
            awaits_line = false;
        }
    }
    found
}
