//! Finding and probing tools, running cases in them, and measuring their coverage.
//!
//! What is particular to one tool is behind [`ToolKind`]; [`opt`] is that of `mlir-opt`. Every case reaches a
//! tool through [`Target`], whose gate decides whether it may run. All of the crate's `unsafe` is in this layer.

mod binary;
mod blocks;
pub mod cache;
mod channel;
mod coverage;
pub mod diagnostic;
mod elf;
mod gate;
mod kind;
mod locate;
pub mod opt;
mod outcome;
mod plain;
mod preloads;
mod probe;
mod process;
mod runner;
mod scratch;
mod server;
mod symbols;
mod target;

pub use binary::{TargetChanged, Tool};
pub use coverage::{Coverage, FunctionCoverage};
pub use gate::Permits;
pub use kind::{Inquiry, TargetInfo, ToolKind};
pub use locate::{NoTarget, installed_tool, locate, tool_of_environment};
pub use opt::Opt;
pub use outcome::{BlockId, Frame, Limits, Outcome, Run};
pub use runner::{Runner, RunnerOptions};
pub use target::Target;
