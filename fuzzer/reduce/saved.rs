//! Reduces the bugs that a campaign has saved.

use anyhow::Result;

use super::{Budget, Goal, Reduced, reduce};
use crate::tool::{Limits, Target};
use crate::triage::inputs::check_safe;
use crate::triage::lab::{Lab, Pace};
use crate::triage::{Bug, BugStore, findings};

/// What one bug may cost outside a campaign: ten times the usual, and more for a large program.
const RUNS_PER_BUG: f64 = 1500.0;
const RUNS_PER_OP: f64 = 10.0;

/// Reduces a bug and rewrites its folder. Unless `is_final`, a bug on which the budget ends stays marked
/// as unreduced, with the progress made.
pub fn reduce_bug(lab: &mut Lab, store: &BugStore, bug: &Bug, budget: Budget, is_final: bool) -> Result<()> {
    let original = bug.repro()?;
    let target = lab.target;
    let attempt = |lab: &mut Lab, paces: &[Pace]| -> Result<(String, bool)> {
        Ok(match reduce(lab, &original, &mut Goal::new(&bug.signature), paces, budget)? {
            Some(Reduced { case_text, finished }) => (case_text, finished || is_final),
            None => (original.clone(), is_final),
        })
    };
    if !bug.signature.kind.is_crash() {
        let (smaller, finished) = attempt(lab, &[Pace::Hasty])?;
        return findings::rewrite(lab, store, bug, &smaller, finished);
    }
    let paces = if is_final { &[Pace::Hasty, Pace::Patient, Pace::Alone][..] } else { &[Pace::Hasty] };
    let (smaller, finished) = attempt(lab, paces)?;
    if store.replace_repro(target, bug, &smaller, finished)? || !is_final {
        return Ok(());
    }
    // What a stray pointer hits differs between a target that is kept alive and a plain process.
    let (smaller, _) = attempt(lab, &[Pace::Alone])?;
    if smaller != original {
        store.replace_repro(target, bug, &smaller, true)?;
    }
    Ok(())
}

/// Reduces `bugs` on `jobs` threads, and hands each to `tell` with how that went.
pub fn reduce_all(
    target: &Target,
    store: &BugStore,
    bugs: &[Bug],
    limits: Limits,
    jobs: usize,
    mut tell: impl FnMut(&Bug, Result<()>) -> Result<()>,
) -> Result<()> {
    let (work, queue) = crossbeam::channel::unbounded();
    bugs.iter().try_for_each(|bug| work.send(bug).ok());
    drop(work);
    std::thread::scope(|scope| {
        let (done, results) = crossbeam::channel::bounded(0);
        for _ in 0..jobs.min(bugs.len()) {
            let (queue, done) = (queue.clone(), done.clone());
            scope.spawn(move || {
                let mut lab = Lab::new(target, limits, true);
                // Sending fails once the reader has given up.
                queue.iter().try_for_each(|bug| {
                    let budget = Budget::of(RUNS_PER_BUG + RUNS_PER_OP * bug.shape.ops as f64);
                    // A folder may have come from anywhere.
                    let is_safe = bug.repro().and_then(|text| check_safe(&text, &target.info().passes));
                    let result = is_safe.and_then(|()| reduce_bug(&mut lab, store, bug, budget, true));
                    lab.take_crashes().for_each(drop);
                    done.send((bug, result)).ok()
                })
            });
        }
        drop(done);
        results.into_iter().try_for_each(|(bug, result)| tell(bug, result))
    })
}
