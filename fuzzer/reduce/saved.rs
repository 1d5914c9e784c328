//! Reduces the bugs that a campaign has saved.

use anyhow::{Context, Result};

use super::goal::Goal;
use super::reducer::Reducer;
use super::shrinker::{Budget, Reduced};
use crate::bugs::{Bug, BugStore};
use crate::ir::{RawCase, Traits};
use crate::oracle::{Lab, Pace};
use crate::tool::{Limits, Target};

/// What one bug may cost outside a campaign: ten times the usual, and more for a large program.
const RUNS_PER_BUG: f64 = 1500.0;
const RUNS_PER_OP: f64 = 10.0;

/// Reduces a bug and rewrites its folder. Unless `is_final`, a bug on which the budget ends stays marked
/// as unreduced, with the progress made.
pub fn reduce_bug(
    lab: &mut Lab,
    store: &BugStore,
    bug: &Bug,
    reducer: Reducer,
    is_final: bool,
) -> Result<()> {
    let original = bug.case()?;
    // The gate would refuse each run; asking it first says why.
    lab.target.admit(&original)?;
    let text = str::from_utf8(&original.input).context("its input is not text")?;
    let signature = bug.signature_on(lab.target);
    let attempt = |lab: &mut Lab, paces: &[Pace]| -> Result<(RawCase, bool)> {
        Ok(match reducer.reduce(lab, text, &mut Goal::new(signature, &original.steps), paces)? {
            Some(Reduced { case_text, finished }) => (original.with_input(case_text), finished || is_final),
            None => (original.clone(), is_final),
        })
    };
    let paces = if is_final { &[Pace::Hasty, Pace::Patient, Pace::Alone][..] } else { &[Pace::Hasty] };
    let (smaller, finished) = attempt(lab, paces)?;
    if store.replace_case(lab, bug, &smaller, finished)? || !is_final {
        return Ok(());
    }
    // What a stray pointer hits differs between a target that is kept alive and a plain process.
    let (smaller, _) = attempt(lab, &[Pace::Alone])?;
    if smaller != original {
        store.replace_case(lab, bug, &smaller, true)?;
    }
    Ok(())
}

/// Reduces `bugs` on `jobs` threads, and hands each to `tell` with how that went.
pub fn reduce_all(
    target: &Target,
    traits: &Traits,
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
                    let result = reduce_bug(&mut lab, store, bug, Reducer { traits, budget }, true);
                    lab.take_failures().for_each(drop);
                    done.send((bug, result)).ok()
                })
            });
        }
        drop(done);
        results.into_iter().try_for_each(|(bug, result)| tell(bug, result))
    })
}
