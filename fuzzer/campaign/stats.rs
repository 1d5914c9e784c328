//! A campaign's figures, as workers count them and as `stats.json` gives them.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::report::{Progress, Sample};
use crate::tool::Outcome;

const MAX_LATEST: usize = 20;

/// Folders store these by their position, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    Runs,
    /// Runs whose program verified.
    Valid,
    Fine,
    Rejected,
    PassFailed,
    Crashed,
    TimedOut,
    OutOfMemory,
    /// Crashes that did not happen again in a plain process.
    Unconfirmed,
    Reductions,
    SeedsRun,
    /// Corpus files that ran again to rebuild coverage.
    CorpusRerun,
    FromSiblings,
    FromPeers,
    RefusedFromPeers,
    BytesSent,
    /// Cases that the gate did not let run.
    Refused,
}

impl From<&Outcome> for Count {
    fn from(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Fine => Count::Fine,
            Outcome::Rejected => Count::Rejected,
            Outcome::PassFailed => Count::PassFailed,
            Outcome::Crash { .. } => Count::Crashed,
            Outcome::Timeout => Count::TimedOut,
            Outcome::OutOfMemory => Count::OutOfMemory,
            Outcome::Refused => Count::Refused,
        }
    }
}

/// What a worker spends time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Starting,
    MakingCases,
    RunningTarget,
    /// Parsing outputs, features, learning, and writing the corpus.
    JudgingResults,
    /// Signatures of all crashes; confirming and saving the new ones.
    SavingCrashes,
    Reducing,
    Findings,
    /// Checkpoints, merging coverage and culling.
    Upkeep,
}

/// Figures that add up across workers and shifts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub counts: BTreeMap<Count, u64>,
    pub seconds: BTreeMap<Activity, f64>,
}

impl Tally {
    pub fn get(&self, count: Count) -> u64 {
        self.counts.get(&count).copied().unwrap_or(0)
    }

    pub(super) fn add(&mut self, count: Count, amount: u64) {
        *self.counts.entry(count).or_default() += amount;
    }

    /// Books the time since `start`, and tells where the next span starts.
    pub(super) fn spend(&mut self, activity: Activity, start: Instant) -> Instant {
        let now = Instant::now();
        *self.seconds.entry(activity).or_default() += (now - start).as_secs_f64();
        now
    }

    pub(super) fn absorb(&mut self, other: &Tally) {
        for (&count, &amount) in &other.counts {
            self.add(count, amount);
        }
        for (&activity, seconds) in &other.seconds {
            *self.seconds.entry(activity).or_default() += seconds;
        }
    }
}

/// Figures that the workers have in common.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Levels {
    pub corpus: u64,
    pub blocks: u64,
    pub blocks_total: u64,
    pub features: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Find {
    pub seconds: f64,
    pub title: String,
}

/// The figures of a campaign over all its starts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats {
    pub seconds: f64,
    pub shifts: u64,
    pub tally: Tally,
    pub levels: Levels,
    pub crashes: u64,
    pub findings: u64,
    pub latest: Vec<Find>,
    pub progress: Progress,
}

impl Stats {
    pub fn now(&self) -> Sample {
        Sample {
            seconds: self.seconds,
            runs: self.tally.get(Count::Runs),
            valid: self.tally.get(Count::Valid),
            corpus: self.levels.corpus,
            blocks: self.levels.blocks,
            crashes: self.crashes,
            findings: self.findings,
        }
    }

    pub(super) fn add_find(&mut self, title: String) {
        self.latest.push(Find { seconds: self.seconds, title });
        self.latest.drain(..self.latest.len().saturating_sub(MAX_LATEST));
    }

    pub(super) fn to_json(&self) -> serde_json::Value {
        let mut json = serde_json::json!({
            "runs": 0,
            "seconds": self.seconds,
            "shifts": self.shifts,
            "crashes": self.crashes,
            "findings": self.findings,
            "corpus": self.levels.corpus,
            "blocks": self.levels.blocks,
            "blocks_total": self.levels.blocks_total,
            "features": self.levels.features,
            "seconds_spent": self.tally.seconds,
            "latest": self.latest,
        });
        for (name, amount) in serde_json::json!(self.tally.counts).as_object().into_iter().flatten() {
            json[name] = amount.clone();
        }
        json
    }
}
