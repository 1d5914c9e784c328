//! The last stage: reports figures, shares coverage, culls, saves checkpoints, and ends the loop.

use std::time::{Duration, Instant};

use anyhow::Result;
use libafl::HasMetadata;
use libafl::corpus::Corpus;
use libafl::state::{HasCorpus, HasExecutions, Stoppable};

use super::context::WorkerContext;
use super::work::Work;
use crate::campaign::cluster::link::Link;
use crate::campaign::engine::executor::BatchExecutor;
use crate::campaign::engine::state::{State, WorkerMetadata, metadata};
use crate::campaign::message::Message;
use crate::campaign::search::tuning::MAX_EFFECT_ENTRIES;
use crate::campaign::search::weight::weight;
use crate::campaign::stats::{Activity, Levels};
use crate::campaign::store::checkpoint::Checkpoint;
use crate::campaign::store::folder::LEARNED_FILE;
use crate::campaign::store::shared_coverage::SharedCoverage;
use crate::report::html;

const REPORT_PERIOD: Duration = Duration::from_millis(500);
/// Until they merge, two workers may each keep a case for the same block.
const MERGE_PERIOD: Duration = Duration::from_secs(2);
/// Taking in other workers' blocks rewrites the target's code, so merges are put off until they cost 1%.
const PAUSE_PER_MERGE_TIME: u32 = 100;
/// Coverage by function takes seconds to work out.
const FIRST_MAP: Duration = Duration::from_secs(120);
const MAP_PERIOD: Duration = Duration::from_secs(900);
/// Checkpoints come often at first, when there is little to save and much is learned.
const FIRST_CHECKPOINT_PERIOD: Duration = Duration::from_secs(2);
const LAST_CHECKPOINT_PERIOD: Duration = Duration::from_secs(30);
/// Culling changes what is scheduled, so it goes by runs.
const RUNS_BETWEEN_CULLS: u64 = 20_000;

pub struct UpkeepStage<'a> {
    context: &'a WorkerContext<'a>,
    started: Instant,
    next_report: Instant,
    next_merge: Instant,
    next_checkpoint: Instant,
    next_map: Instant,
    next_cull: u64,
}

impl<'a> UpkeepStage<'a> {
    pub fn new(context: &'a WorkerContext<'a>) -> Self {
        let now = Instant::now();
        Self {
            context,
            started: now,
            next_report: now,
            next_merge: now + MERGE_PERIOD,
            next_checkpoint: now + FIRST_CHECKPOINT_PERIOD,
            next_map: now + FIRST_MAP,
            next_cull: 0,
        }
    }
}

impl<Z> Work<Z> for UpkeepStage<'_> {
    fn work(
        &mut self,
        _: &mut Z,
        executor: &mut BatchExecutor,
        state: &mut State,
        _: &mut Link,
    ) -> Result<()> {
        let (context, now) = (self.context, Instant::now());
        if *state.executions() >= self.next_cull {
            // Resuming takes nothing from a folder, unless many short runs have let it swell.
            let keep = if self.next_cull == 0 { 2 * MAX_EFFECT_ENTRIES } else { MAX_EFFECT_ENTRIES };
            self.next_cull = state.executions() + RUNS_BETWEEN_CULLS;
            state.corpus_mut().cull(keep, context.slot.index == 0, weight)?;
        }
        if now >= self.next_checkpoint {
            self.next_checkpoint =
                now + (now - self.started).clamp(FIRST_CHECKPOINT_PERIOD, LAST_CHECKPOINT_PERIOD);
            save(context, executor, state)?;
        } else if context.slot.jobs > 1 && now >= self.next_merge {
            SharedCoverage::merge(&context.folder, &mut executor.runner)?;
            self.next_merge = now + MERGE_PERIOD.max(now.elapsed() * PAUSE_PER_MERGE_TIME);
        }
        if now >= self.next_map {
            self.next_map = now + MAP_PERIOD;
            map_coverage(context, executor)?;
        }
        metadata(state).tally.spend(Activity::Upkeep, now);
        if now >= self.next_report {
            self.next_report = now + REPORT_PERIOD;
            report(context, executor, state);
        }
        if *state.executions() >= context.runs || context.time_left().is_zero() {
            state.request_stop();
        }
        Ok(())
    }
}

/// Saves the coverage, and then the state that counts on it.
pub fn save(context: &WorkerContext, executor: &mut BatchExecutor, state: &State) -> Result<()> {
    let epoch = SharedCoverage::merge(&context.folder, &mut executor.runner)?.epoch;
    let knowledge = &state.metadata::<WorkerMetadata>()?.knowledge;
    Checkpoint::save(&context.folder, context.slot.index, epoch, state.corpus(), knowledge)?;
    if context.slot.index == 0 {
        context.folder.save(LEARNED_FILE, &serde_json::to_string(&knowledge.experience.summary())?)?;
    }
    Ok(())
}

/// Saves coverage by function, for `report.html`.
pub fn map_coverage(context: &WorkerContext, executor: &BatchExecutor) -> Result<()> {
    match executor.runner.coverage() {
        Some(coverage) if context.slot.index == 0 => {
            html::save_coverage(context.folder.root(), &context.setup.target, coverage)
        }
        _ => Ok(()),
    }
}

pub fn report(context: &WorkerContext, executor: &BatchExecutor, state: &mut State) {
    let coverage = executor.runner.coverage();
    let levels = (context.slot.index == 0).then(|| Levels {
        corpus: state.corpus().count() as u64,
        blocks: coverage.map_or(0, |coverage| coverage.blocks_hit() as u64),
        blocks_total: coverage.map_or(0, |coverage| coverage.blocks_total() as u64),
        features: metadata(state).knowledge.features.count(),
    });
    Message::Progress { since_last: Box::new(std::mem::take(&mut metadata(state).tally)), levels }.send();
}
