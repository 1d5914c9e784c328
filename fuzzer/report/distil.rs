//! Picks a few cases that cover nearly all that many do.

use std::cmp::Reverse;

use anyhow::{Result, bail};

use crate::ir::RawCase;
use crate::tool::{Limits, Outcome, Runner, RunnerOptions, Target, opt};

/// The share of all blocks that may be given up, to be rid of the many cases that add only a few.
const EXPENDABLE_SHARE: f64 = 0.001;
/// Breakpoints tell only what a case adds to those before it. Each round puts the cases that added most
/// first, which comes close to a greedy cover.
const ROUNDS: usize = 3;

pub struct Kept {
    pub case: RawCase,
    /// Whether the tool ended without a diagnostic.
    pub succeeds: bool,
    is_sound: bool,
    gain: u64,
}

/// The cases worth adding to `already`. Those that crash or hang are left out.
pub fn distil(
    target: &Target,
    limits: Limits,
    already: &[RawCase],
    cases: Vec<RawCase>,
) -> Result<Vec<Kept>> {
    let mut kept: Vec<_> = cases
        .into_iter()
        .map(|case| Kept { gain: case.input.len() as u64, case, succeeds: false, is_sound: true })
        .collect();
    let mut all_blocks = 0;
    for _ in 0..ROUNDS {
        if kept.is_empty() {
            break;
        }
        // Custom syntax is printed, as in the tests.
        let options = RunnerOptions { limits, fork: true };
        let mut runner = Runner::started(target, options, &opt::custom_step(), true)?;
        if runner.coverage().is_none() {
            bail!("cannot distil the corpus without coverage ({})", runner.notice().unwrap_or("it is off"));
        }
        for batch in already.chunks(200) {
            runner.run(batch)?;
        }
        kept.sort_by_key(|case| Reverse(case.gain));
        for batch in kept.chunks_mut(200) {
            let runs = runner.run(&batch.iter().map(|kept| &kept.case).collect::<Vec<_>>())?;
            for (case, run) in batch.iter_mut().zip(runs) {
                case.gain = run.new_blocks.len() as u64;
                case.is_sound =
                    matches!(run.outcome, Outcome::Fine | Outcome::Rejected | Outcome::PassFailed);
                case.succeeds = run.outcome == Outcome::Fine;
            }
        }
        // A case that is left out takes the credit for blocks that others reach too, so those get another round.
        let is_fair = all_blocks > 0 || kept.iter().all(|case| case.is_sound);
        kept.retain(|case| case.is_sound && (case.gain > 0 || !is_fair));
        all_blocks = runner.coverage().map_or(0, |coverage| coverage.blocks_hit());
    }
    // Dropping a case loses at most the blocks that it was first to reach.
    kept.sort_by_key(|case| Reverse(case.gain));
    let mut spare = (all_blocks as f64 * EXPENDABLE_SHARE) as u64;
    while let Some(case) = kept.pop_if(|case| case.gain <= spare) {
        spare -= case.gain;
    }
    Ok(kept)
}
