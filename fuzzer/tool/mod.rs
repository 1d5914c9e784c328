//! Finding and probing an opt tool, running cases in it, and measuring their coverage.
//!
//! All of the crate's `unsafe` is in this layer. `docs/targets.md` explains how cases run.

mod blocks;
pub mod cache;
mod channel;
mod coverage;
mod elf;
mod help;
mod locate;
mod outcome;
mod plain;
mod preloads;
mod probe;
mod process;
mod runner;
mod scratch;
mod server;
mod symbols;
mod tool;

pub use coverage::{Coverage, FunctionCoverage};
pub use locate::NoTarget;
pub use outcome::{Frame, Limits, Outcome, Run};
pub use runner::{Runner, RunnerOptions};
pub use tool::{Target, TargetChanged, TargetInfo};
