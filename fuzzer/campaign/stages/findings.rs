//! Has each oracle examine its suspects, within its share of the campaign.

use std::time::Instant;

use anyhow::Result;

use super::context::{Allowance, WorkerContext, announce};
use super::work::Work;
use crate::campaign::cluster::link::Link;
use crate::campaign::engine::executor::BatchExecutor;
use crate::campaign::engine::state::{State, metadata};
use crate::campaign::stats::Activity;
use crate::oracle::{ORACLES, RUNS_PER_SECOND};

pub struct FindingsStage<'a> {
    context: &'a WorkerContext<'a>,
    /// One for each oracle.
    allowances: Vec<Allowance>,
}

impl<'a> FindingsStage<'a> {
    pub fn new(context: &'a WorkerContext<'a>) -> Self {
        let limits = context.setup.plan.lab_limits();
        Self { context, allowances: ORACLES.iter().map(|it| Allowance::new(it.cost(limits).share)).collect() }
    }
}

impl<Z> Work<Z> for FindingsStage<'_> {
    fn work(&mut self, _: &mut Z, _: &mut BatchExecutor, state: &mut State, _: &mut Link) -> Result<()> {
        let (context, started) = (self.context, Instant::now());
        for (index, (oracle, allowance)) in ORACLES.iter().zip(&mut self.allowances).enumerate() {
            let reserve = oracle.cost(context.setup.plan.lab_limits()).reserve;
            while allowance.left(state) > reserve.as_secs_f64() * RUNS_PER_SECOND
                && context.time_left() > reserve
                && let Some(suspect) = metadata(state).suspects.take(index)
            {
                let (recorded, cost) = context.in_lab(state, |lab| {
                    let failure = oracle.examine(lab, &suspect.case)?;
                    failure.map(|failure| context.bugs.offer(lab, failure, suspect.seed)).transpose()
                })?;
                allowance.spend(cost);
                if let Some(recorded) = recorded {
                    announce(state, recorded);
                }
            }
        }
        metadata(state).tally.spend(Activity::Findings, started);
        Ok(())
    }
}
