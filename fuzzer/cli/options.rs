//! Options that several commands share. A command takes a group with `#[command(flatten)]`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

/// Which opt tool to run.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Target", about = None, long_about = None)]
pub struct TargetOptions {
    /// The opt tool [default: $MLIR_OPT, else what scripts/get-mlir-opt installed, else mlir-opt on PATH]
    #[arg(long, value_name = "PATH")]
    pub mlir_opt: Option<PathBuf>,
    /// A flag to pass on to the opt tool; may be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    pub target_arg: Vec<String>,
}

/// What one case may use.
#[derive(clap::Args, Clone, Debug)]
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
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Cases", about = None, long_about = None)]
pub struct GrammarOptions {
    /// A folder of tables that add to or override the built-in ones; may be repeated
    #[arg(long, value_name = "DIR")]
    pub grammar: Vec<PathBuf>,
}

/// Which cases to make.
#[derive(clap::Args, Clone, Debug)]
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

/// How many cores to use.
#[derive(clap::Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct JobOptions {
    /// How many cases to run at a time [default: the cores that this process may use]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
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
