//! What a campaign is asked to do.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::generate::{Generator, Settings};
use crate::ir::Pipeline;
use crate::tool::{Limits, Runner, RunnerOptions, Target};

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
}

impl Plan {
    pub fn uses(&self, part: Part) -> bool {
        !self.without.contains(&part)
    }

    /// The limits for confirming a crash, where a false timeout would lose a bug.
    pub(super) fn patient_limits(&self) -> Limits {
        Limits { time: self.limits.time.max(Limits::default().time), ..self.limits }
    }

    /// The limits past which a small case counts as a hang.
    pub(super) fn hang_limits(&self) -> Limits {
        Limits { time: self.limits.time.saturating_mul(10).max(Duration::from_secs(5)), ..self.limits }
    }
}

/// What is left to do when a node starts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shift {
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
    /// Whether this campaign may run a pipeline that came from a file or a peer.
    pub(super) fn allows(&self, pipeline: &Pipeline) -> bool {
        if let Some(fixed) = &self.plan.settings.pipeline {
            return fixed.to_string() == pipeline.to_string();
        }
        pipeline.steps.iter().all(|step| self.generator.allows_pass(&step.pass))
            && pipeline.check_safe(&self.target.info().passes).is_ok()
    }

    pub(super) fn runner(&self, coverage: bool) -> Result<Runner> {
        let (limits, fork) = (self.plan.limits, self.plan.uses(Part::Fork));
        Runner::new(&self.target, RunnerOptions { limits, coverage, fork, ..RunnerOptions::default() })
    }
}

/// A flag that goes up when the process is asked to end.
pub(super) fn stop_flag() -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}
