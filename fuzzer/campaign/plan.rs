//! What a campaign is asked to do.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::generate::{Generator, Settings};
use crate::ir::Pipeline;
use crate::tool::{Limits, Target};

/// A part of the campaign that can be switched off, to measure what it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    /// Block coverage
    Coverage,
    /// Feedback from what passes do to the IR, and from diagnostics
    Features,
    /// Mutating the corpus
    Mutation,
    /// Running further passes on what a pipeline printed
    FeedbackOfOutputs,
    /// Favouring the rules, mutators and passes that paid
    Learning,
    /// The built-in seeds
    Seeds,
    /// Reducing bugs in the background
    Reduction,
    /// Looking for failures other than crashes
    Findings,
    /// Forking the target instead of starting it anew
    Fork,
}

impl Part {
    /// What a blind campaign does without.
    pub const GUIDANCE: [Part; 6] = [
        Part::Coverage,
        Part::Features,
        Part::Mutation,
        Part::FeedbackOfOutputs,
        Part::Learning,
        Part::Seeds,
    ];
}

/// How a campaign meets other machines. The ports are on loopback.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peers {
    None,
    Listen(u16),
    Join(u16),
}

/// What holds for the whole campaign.
#[derive(Clone)]
pub struct Plan {
    pub out: PathBuf,
    pub settings: Settings,
    pub limits: Limits,
    pub seeds: Vec<PathBuf>,
    pub without: Vec<Part>,
    pub jobs: usize,
    pub peers: Peers,
    /// The loopback port to serve Prometheus metrics on.
    pub prometheus: Option<u16>,
    /// The options that `mlirfuzz --seed N` needs to make this campaign's cases.
    pub seed_options: Vec<String>,
}

impl Plan {
    pub fn uses(&self, part: Part) -> bool {
        !self.without.contains(&part)
    }

    /// The limits for running saved bugs again, as `replay` would.
    pub(super) fn patient_limits(&self) -> Limits {
        Limits { time: self.limits.time.max(Limits::default().time), ..self.limits }
    }

    /// The limits for confirming a failure. Past them, a small case counts as a hang.
    pub(super) fn lab_limits(&self) -> Limits {
        Limits { time: self.limits.time.saturating_mul(10).max(Duration::from_secs(5)), ..self.limits }
    }
}

/// What is left to do when a node starts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct NodeOrders {
    pub seed: u64,
    pub time: Option<Duration>,
    pub runs: Option<u64>,
    /// The process id of the supervisor.
    pub supervisor: i32,
}

/// What the workers of a node work with.
pub struct Setup {
    pub plan: Plan,
    pub target: Target,
    pub generator: Generator,
}

impl Setup {
    /// Whether a pipeline from a file or a peer is within this campaign's options. Whether it is safe is for the
    /// target's gate to say.
    pub(super) fn allows(&self, pipeline: &Pipeline) -> bool {
        match &self.plan.settings.pipeline {
            Some(fixed) => fixed == pipeline,
            None => pipeline.steps.iter().all(|step| self.generator.allows_pass(&step.pass)),
        }
    }
}

/// A worker's place among those of its node.
#[derive(Clone, Copy, Debug)]
pub struct WorkerSlot {
    pub index: usize,
    pub jobs: usize,
}

impl WorkerSlot {
    /// Deals out work that one worker of the node should do.
    pub fn owns(self, hash: u64) -> bool {
        hash % self.jobs as u64 == self.index as u64
    }
}
