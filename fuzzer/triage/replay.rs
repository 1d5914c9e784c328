//! Runs saved cases again, and says what has become of them.

use std::fmt;

use anyhow::Result;

use super::inputs::Input;
use super::plain::Plain;
use super::text::first_error;
use super::{Signature, findings};
use crate::tool::{Limits, Outcome, Run, Runner, RunnerOptions, Target};

/// Cases without a known crash share a process, this many at a time.
const BATCH: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    StillCrashes(Signature),
    CrashesDifferently(Signature),
    /// It crashes, and its file did not say that it would.
    Crashes(Signature),
    /// It still shows a failure that is no crash.
    StillFails(Signature),
    TimesOut,
    RunsOutOfMemory,
    /// It ran to its end, or a pass declined it with this diagnostic.
    Passes {
        now: bool,
        declined: Option<String>,
    },
    DoesNotParse {
        any_more: bool,
        error: String,
    },
}

impl Verdict {
    fn of(expected: Option<&Signature>, run: &Run) -> Verdict {
        let was_failing = expected.is_some();
        match (Signature::of_run(run), expected, &run.outcome) {
            (Some(now), Some(before), _) if now.is_same_bug(before) => Verdict::StillCrashes(now),
            (Some(now), Some(_), _) => Verdict::CrashesDifferently(now),
            (Some(now), None, _) => Verdict::Crashes(now),
            (.., Outcome::Timeout) => Verdict::TimesOut,
            (.., Outcome::OutOfMemory) => Verdict::RunsOutOfMemory,
            (.., Outcome::Rejected) => {
                Verdict::DoesNotParse { any_more: was_failing, error: first_error(&run.stderr) }
            }
            (.., Outcome::PassFailed) => {
                Verdict::Passes { now: was_failing, declined: Some(first_error(&run.stderr)) }
            }
            _ => Verdict::Passes { now: was_failing, declined: None },
        }
    }

    pub fn is_failure(&self) -> bool {
        !matches!(self, Verdict::Passes { .. } | Verdict::DoesNotParse { .. })
    }

    pub fn label(&self) -> &'static str {
        match self {
            Verdict::StillCrashes(_) => "still crashes",
            Verdict::CrashesDifferently(_) => "crashes differently",
            Verdict::Crashes(_) => "crashes",
            Verdict::StillFails(_) => "still fails",
            Verdict::TimesOut => "times out",
            Verdict::RunsOutOfMemory => "runs out of memory",
            Verdict::Passes { now: true, .. } => "passes now",
            Verdict::Passes { .. } => "passes",
            Verdict::DoesNotParse { any_more: true, .. } => "no longer parses",
            Verdict::DoesNotParse { .. } => "does not parse",
        }
    }

    pub fn signature(&self) -> Option<&Signature> {
        match self {
            Verdict::StillCrashes(signature)
            | Verdict::CrashesDifferently(signature)
            | Verdict::Crashes(signature)
            | Verdict::StillFails(signature) => Some(signature),
            _ => None,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.label())?;
        match self {
            Verdict::Passes { declined: Some(error), .. } => write!(out, ": a pass declines it: {error}"),
            Verdict::DoesNotParse { error, .. } => write!(out, ": {error}"),
            _ => self.signature().map_or(Ok(()), |signature| write!(out, ": {signature}")),
        }
    }
}

/// Runs `inputs` on `jobs` threads, and hands each verdict to `tell`, in order. A crash counts only as it
/// happens in a plain process.
pub fn replay(
    target: &Target,
    inputs: &[Input],
    limits: Limits,
    jobs: usize,
    mut tell: impl FnMut(&Input, Verdict) -> Result<()>,
) -> Result<()> {
    let batches = inputs.chunks(inputs.len().div_ceil(8 * jobs).clamp(1, BATCH));
    let (work, queue) = crossbeam::channel::unbounded();
    let mut pending = Vec::new();
    for batch in batches {
        let (answer, answered) = crossbeam::channel::bounded(1);
        pending.push((batch, answered));
        let _ = work.send((batch, answer));
    }
    drop(work);
    std::thread::scope(|scope| {
        for _ in 0..jobs.min(pending.len()) {
            scope.spawn(|| {
                let mut replayer = Replayer { plain: Plain { target, limits }, runner: None };
                // Sending fails once the reader has given up.
                queue.iter().try_for_each(|(batch, answer)| answer.send(replayer.verdicts(batch)).ok())
            });
        }
        for (batch, answered) in pending {
            batch.iter().zip(answered.recv()??).try_for_each(|(input, verdict)| tell(input, verdict))?;
        }
        Ok(())
    })
}

struct Replayer<'a> {
    plain: Plain<'a>,
    runner: Option<Runner>,
}

impl Replayer<'_> {
    fn verdicts(&mut self, batch: &[Input]) -> Result<Vec<Verdict>> {
        let is_batched = |input: &Input| input.expected.is_none() && batch.len() > 1;
        let texts: Vec<_> =
            batch.iter().filter(|input| is_batched(input)).map(|input| input.text.as_str()).collect();
        let mut runs = if texts.is_empty() { Vec::new() } else { self.runner()?.run(&texts)? }.into_iter();
        let verdict = |input: &Input| {
            let batched = if is_batched(input) { runs.next() } else { None };
            match batched.filter(|run| !matches!(run.outcome, Outcome::Crash { .. })) {
                Some(run) => Ok(Verdict::of(None, &run)),
                None => self.alone(input),
            }
        };
        batch.iter().map(verdict).collect()
    }

    fn alone(&self, input: &Input) -> Result<Verdict> {
        let expected = input.expected.as_ref();
        if let Some(finding) = expected.filter(|expected| !expected.kind.is_crash())
            && findings::persists(self.plain.target, &input.text, finding, self.plain.limits)?
        {
            return Ok(Verdict::StillFails(finding.clone()));
        }
        Ok(Verdict::of(expected, &self.plain.run(&input.text)?))
    }

    fn runner(&mut self) -> Result<&mut Runner> {
        let Plain { target, limits } = self.plain;
        let options = RunnerOptions { limits, coverage: false, args: Vec::new(), ..RunnerOptions::default() };
        let runner = self.runner.take().map_or_else(|| Runner::new(target, options), Ok)?;
        Ok(self.runner.insert(runner))
    }
}
