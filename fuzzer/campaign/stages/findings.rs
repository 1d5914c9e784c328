//! Checks suspect cases for failures that are not crashes.

use std::time::Instant;

use anyhow::Result;

use super::{Allowance, Post, Work};
use crate::campaign::cluster::link::Link;
use crate::campaign::engine::State;
use crate::campaign::engine::executor::BatchExecutor;
use crate::campaign::engine::input::CaseInput;
use crate::campaign::engine::knowledge::{Notebook, notebook};
use crate::campaign::engine::objective::announce;
use crate::campaign::search::tuning::{BYTECODE_SHARE, EXHAUSTION_SHARE, INVALID_OUTPUT_SHARE, TEXT_SHARE};
use crate::campaign::stats::Activity;
use crate::tool::Run;
use crate::triage::findings::{Suspicion, investigate};
use crate::triage::lab::RUNS_PER_SECOND;

/// Notes a case of the search, if it is worth a check.
pub fn watch(notebook: &mut Notebook, input: &CaseInput, run: &Run) {
    if let Some(case) = input.case() {
        notebook.suspects.offer(case, &input.text, run, input.seed());
    }
}

pub struct Findings<'a> {
    post: &'a Post<'a>,
    allowances: [(Suspicion, Allowance); 4],
}

impl<'a> Findings<'a> {
    pub fn new(post: &'a Post<'a>) -> Self {
        let shares = [
            (Suspicion::InvalidOutput, INVALID_OUTPUT_SHARE),
            (Suspicion::Text, TEXT_SHARE),
            (Suspicion::Bytecode, BYTECODE_SHARE),
            (Suspicion::Exhaustion, EXHAUSTION_SHARE),
        ];
        Self { post, allowances: shares.map(|(suspicion, share)| (suspicion, Allowance::new(share))) }
    }
}

impl<Z> Work<Z> for Findings<'_> {
    fn work(&mut self, _: &mut Z, _: &mut BatchExecutor, state: &mut State, _: &mut Link) -> Result<()> {
        let (post, started) = (self.post, Instant::now());
        for (suspicion, allowance) in &mut self.allowances {
            // Confirming a hang takes the whole limit, which is saved up first.
            let is_slow = *suspicion == Suspicion::Exhaustion;
            let time = if is_slow { post.setup.plan.hang_limits().time } else { Default::default() };
            while allowance.left(state) > time.as_secs_f64() * RUNS_PER_SECOND
                && post.time_left() > time
                && let Some(suspect) = notebook(state).suspects.take(*suspicion)
            {
                let recorded = post.in_lab(allowance, state, |lab| investigate(lab, &post.bugs, &suspect))?;
                recorded.inspect(|recorded| announce(state, recorded));
            }
        }
        notebook(state).tally.spend(Activity::Findings, started);
        Ok(())
    }
}
