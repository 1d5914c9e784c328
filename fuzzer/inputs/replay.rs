//! Runs saved cases again, and says what has become of them.

use anyhow::Result;

use super::loaded::Input;
use crate::bugs::Verdict;
use crate::oracle::{Check, Doubt, Lab, Pace, Signature};
use crate::tool::{Limits, Outcome, Runner, RunnerOptions, Target};

/// Cases without a known failure share a process, this many at a time.
const BATCH: usize = 100;

/// What a case does now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replayed {
    /// The failure that its file tells of.
    pub stated: Option<Signature>,
    /// Where the file tells of none, any failure is one that happens differently.
    pub verdict: Verdict,
}

impl Replayed {
    fn unstated(check: Check) -> Replayed {
        let verdict = match check {
            Check::Fails(failure) => Verdict::HappensDifferently { signature: failure.signature },
            Check::Passes { declined } => Verdict::DoesNotHappen { declined },
            Check::Unclear(doubt) => Verdict::CannotBeTold { doubt },
        };
        Replayed { stated: None, verdict }
    }

    pub fn is_failure(&self) -> bool {
        match &self.verdict {
            Verdict::Happens { .. } | Verdict::HappensDifferently { .. } => true,
            Verdict::DoesNotHappen { .. } => false,
            Verdict::CannotBeTold { doubt } => matches!(doubt, Doubt::TimesOut | Doubt::RunsOutOfMemory),
        }
    }

    pub fn label(&self) -> &'static str {
        let is_stated = self.stated.is_some();
        let crashes = self.signature().is_some_and(|signature| signature.kind.is_crash());
        match &self.verdict {
            Verdict::Happens { .. } if crashes => "still crashes",
            Verdict::Happens { .. } => "still fails",
            Verdict::HappensDifferently { .. } if !is_stated => "crashes",
            Verdict::HappensDifferently { .. } if crashes => "crashes differently",
            Verdict::HappensDifferently { .. } => "fails differently",
            Verdict::DoesNotHappen { .. } if is_stated => "passes now",
            Verdict::DoesNotHappen { .. } => "passes",
            Verdict::CannotBeTold { doubt } => match doubt {
                Doubt::DoesNotParse(_) if is_stated => "no longer parses",
                Doubt::DoesNotParse(_) => "does not parse",
                Doubt::TimesOut => "times out",
                Doubt::RunsOutOfMemory => "runs out of memory",
                Doubt::Because(_) => "cannot be told",
            },
        }
    }

    /// Of the failure that it gives now.
    fn signature(&self) -> Option<&Signature> {
        match &self.verdict {
            Verdict::Happens { renamed } => renamed.as_ref().or(self.stated.as_ref()),
            Verdict::HappensDifferently { signature } => Some(signature),
            _ => None,
        }
    }
}

impl std::fmt::Display for Replayed {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.label())?;
        match &self.verdict {
            Verdict::DoesNotHappen { declined: Some(error) } => write!(out, ": a pass declines it: {error}"),
            Verdict::CannotBeTold { doubt: Doubt::DoesNotParse(why) | Doubt::Because(why) } => {
                write!(out, ": {why}")
            }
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
    mut tell: impl FnMut(&Input, Replayed) -> Result<()>,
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
                let mut runner = Runner::new(target, RunnerOptions { limits, fork: true });
                // Sending fails once the reader has given up.
                queue.iter().try_for_each(|(batch, answer)| {
                    let mut lab = Lab::new(target, limits, false);
                    answer.send(lab.at(Pace::Alone, |lab| replay_batch(lab, &mut runner, batch))).ok()
                })
            });
        }
        for (batch, answered) in pending {
            batch.iter().zip(answered.recv()??).try_for_each(|(input, verdict)| tell(input, verdict))?;
        }
        Ok(())
    })
}

fn replay_batch(plain: &mut Lab, runner: &mut Runner, batch: &[Input]) -> Result<Vec<Replayed>> {
    let is_batched = |input: &Input| input.claim.is_none() && batch.len() > 1;
    let cases: Vec<_> = batch.iter().filter(|input| is_batched(input)).map(|input| &input.case).collect();
    let mut runs = runner.run(&cases)?.into_iter();
    let replay_one = |input: &Input| {
        if let Some(claim) = &input.claim {
            let verdict = claim.test(plain, &input.case)?;
            return Ok(Replayed { stated: Some(claim.signature.clone()), verdict });
        }
        let batched = if is_batched(input) { runs.next() } else { None };
        let run = match batched {
            Some(run) if !matches!(run.outcome, Outcome::Crash { .. }) => run,
            _ => plain.run(&input.case)?,
        };
        Ok(Replayed::unstated(Check::of_run(&input.case, &run)))
    };
    batch.iter().map(replay_one).collect()
}
