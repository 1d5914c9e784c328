//! Options that several commands share. A command takes a group with `#[command(flatten)]`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::output::note;
use super::trust;
use crate::campaign::{Part, SavedOptions};
use crate::generate::{Generator, Settings};
use crate::grammar::Grammar;
use crate::ir::Pipeline;
use crate::tool::{Limits, NoTarget, Permits, Target};

/// Which opt tool to run.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Target", about = None, long_about = None)]
pub struct TargetOptions {
    /// The opt tool [default: $MLIR_OPT, else a campaign's own, else what scripts/get-mlir-opt installed, else mlir-opt on PATH]
    #[arg(long, value_name = "PATH")]
    pub mlir_opt: Option<PathBuf>,
    /// A flag to pass on to the opt tool; may be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    pub target_arg: Vec<String>,
}

/// What one case may use.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Target", about = None, long_about = None)]
pub struct LimitOptions {
    /// The CPU time that one case may take, such as 500ms or 10s
    #[arg(long, value_name = "TIME", value_parser = positive_duration)]
    pub timeout: Option<Duration>,
    /// The memory that one case may take, in megabytes
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u64).range(16..=1 << 30))]
    pub memory: Option<u64>,
}

/// Which tables to load.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Cases", about = None, long_about = None)]
pub struct GrammarOptions {
    /// A folder of tables that add to or override the built-in ones; may be repeated
    #[arg(long, value_name = "DIR")]
    pub grammar: Vec<PathBuf>,
}

/// Which cases to make.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Cases", about = None, long_about = None)]
pub struct CaseOptions {
    #[command(flatten)]
    pub tables: GrammarOptions,
    /// Draw ops from these dialects, and from those that hold them together
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub dialects: Vec<String>,
    /// About how many ops a program has
    #[arg(long, value_name = "OPS", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub size: Option<u32>,
    /// The share of programs that break one constraint on purpose, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub invalid_share: Option<f64>,
    /// The share of programs that mix the dialects of greatest weight, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub mixed_share: Option<f64>,
    /// The share of programs that turn values into operands by unrealized casts, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub cast_share: Option<f64>,
    /// Build pipelines from these passes only
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub passes: Vec<String>,
    /// Never use these passes
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub exclude_passes: Vec<String>,
    /// Give every case this pipeline, such as 'builtin.module(func.func(cse))'
    #[arg(long, conflicts_with_all = ["passes", "exclude_passes"])]
    pub pipeline: Option<String>,
}

/// Which parts of a campaign to use.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct SearchOptions {
    /// Switch a part off, to measure what it is worth; may be repeated
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    without: Vec<Part>,
    /// Only generate: no coverage, feedback, mutation, learning or built-in seeds
    #[arg(long)]
    blind: bool,
}

/// How many cores to use.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct JobOptions {
    /// How many cases to run at a time [default: the cores that this process may use]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
}

impl TargetOptions {
    pub fn open(&self) -> Result<Target> {
        self.open_with(&note)
    }

    pub fn open_with(&self, progress: &dyn Fn(&str)) -> Result<Target> {
        let target = Target::open(self.mlir_opt.as_deref(), &self.target_arg, progress)?;
        let tool = Vec::from_iter(target.path().to_str().map(String::from));
        let run = [(SavedOptions::TOOL, tool), (SavedOptions::TOOL_ARGS, self.target_arg.clone())];
        trust::record(&SavedOptions(run.map(|(name, values)| (name.into(), values)).into()));
        Ok(target)
    }

    /// `None` if no target is named and none is installed.
    pub fn open_if_any(&self) -> Result<Option<Target>> {
        match self.open() {
            Err(error) if error.is::<NoTarget>() => Ok(None),
            opened => opened.map(Some),
        }
    }
}

impl LimitOptions {
    pub fn limits(&self) -> Limits {
        let usual = Limits::default();
        Limits { time: self.timeout.unwrap_or(usual.time), memory_mb: self.memory.unwrap_or(usual.memory_mb) }
    }
}

impl GrammarOptions {
    pub fn load(&self) -> Result<Arc<Grammar>> {
        Grammar::load(&self.grammar).map(Arc::new)
    }
}

impl CaseOptions {
    pub fn settings(&self) -> Result<Settings> {
        let usual = Settings::default();
        Ok(Settings {
            dialects: self.dialects.clone(),
            size: self.size.map_or(usual.size, |size| size as usize),
            invalid_share: self.invalid_share.unwrap_or(usual.invalid_share),
            mixed_share: self.mixed_share.unwrap_or(usual.mixed_share),
            cast_share: self.cast_share.unwrap_or(usual.cast_share),
            passes: self.passes.clone(),
            exclude_passes: self.exclude_passes.clone(),
            pipeline: self
                .pipeline
                .as_deref()
                .map(Pipeline::parse)
                .transpose()
                .context("--pipeline is wrong")?,
        })
    }

    /// The user's own choice of passes counts as leave to run them.
    pub fn permits(&self) -> Result<Permits> {
        let Settings { passes, pipeline, .. } = self.settings()?;
        Ok(Permits { passes, pipeline })
    }

    pub fn generator(&self, target: Option<&Target>, progress: &dyn Fn(&str)) -> Result<Generator> {
        let (settings, grammar) = (self.settings()?, self.tables.load()?);
        match target {
            Some(target) => crate::fit::generator_for(grammar, settings, target, progress),
            None => Generator::new(grammar, settings, None),
        }
    }
}

impl SearchOptions {
    pub fn without(&self) -> Vec<Part> {
        let blind = Part::GUIDANCE.into_iter().filter(|part| self.blind && !self.without.contains(part));
        self.without.iter().copied().chain(blind).collect()
    }
}

impl JobOptions {
    pub fn count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.jobs.map_or_else(cores, usize::from)
    }
}

/// Reads a time such as `90s`, `10m` or `2h 30m`. A bare number means seconds.
pub fn positive_duration(text: &str) -> Result<Duration, String> {
    let time = match text.parse::<u32>() {
        Ok(seconds) => Duration::from_secs(seconds.into()),
        Err(_) => humantime::parse_duration(text).map_err(|_| "expected a time such as 500ms, 90s or 10m")?,
    };
    if time.is_zero() || time.as_secs() > u32::MAX.into() {
        return Err("expected a time above zero and below a century".into());
    }
    Ok(time)
}

fn share(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "expected a number from 0 to 1".into())
}
