//! The interface behind which a tool's flags and wording sit.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::outcome::Run;
use crate::ir::{PassInfo, Pipeline, RawCase};

/// What a tool says of itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TargetInfo {
    /// LLVM's version, such as `22.1.8`; `unknown` if the tool does not say.
    pub version: String,
    /// 0 if the tool does not say.
    pub major: u32,
    pub assertions: bool,
    pub dialects: Vec<String>,
    pub passes: Vec<PassInfo>,
}

/// A binary that is being probed.
pub trait Inquiry {
    fn path(&self) -> &Path;
    /// What it prints when given this flag and no input.
    fn ask(&self, flag: &str) -> Result<Run>;
}

/// A kind of tool, such as `mlir-opt` and those built on it. A tool reads stdin and writes stdout.
pub trait ToolKind: Sync {
    /// The name of LLVM's own tool of this kind. Other tools of the kind end in the same word.
    fn usual_name(&self) -> &'static str;

    /// Fails if the binary is not of this kind, or is too old.
    fn describe(&self, tool: &dyn Inquiry) -> Result<TargetInfo>;

    /// Adds to `info` what only running cases can tell. They may name any pass, and must run none.
    fn complete(
        &self,
        _info: &mut TargetInfo,
        _run: &mut dyn FnMut(&[RawCase]) -> Result<Vec<Run>>,
    ) -> Result<()> {
        Ok(())
    }

    /// An input and flags with which any working tool of this kind succeeds, and prints something.
    fn trial(&self) -> (&'static str, Vec<String>);

    /// The passes that `flags` run, for the gate to judge. Fails for a flag that is not known to be harmless.
    fn passes_in(&self, flags: &[String], info: &TargetInfo) -> Result<Pipeline>;

    /// Flags with which it takes an input that ends in `marker` for one of several, and prints the marker after
    /// it. Without those, each case gets a process.
    fn serving_flags(&self, _marker: &str) -> Option<Vec<String>> {
        None
    }

    /// A flag with which it announces that it has read and verified its input.
    fn announcing_flag(&self) -> Option<&'static str> {
        None
    }

    /// Removes from `stderr` what the serving and announcing flags caused, and tells whether the announcement came.
    fn take_announcement(&self, _stderr: &mut String) -> bool {
        false
    }

    /// Whether a served case succeeded, which no exit status tells.
    fn has_succeeded(&self, run: &Run) -> bool {
        !run.stdout.is_empty() && !run.stderr.contains("error: ")
    }

    /// Whether a tool of this name is of this kind.
    fn answers_to(&self, name: &str) -> bool {
        let last_word = self.usual_name().rsplit('-').next().unwrap_or_default();
        without_version(name).strip_suffix(last_word).is_some_and(|start| start.ends_with(['-', '_']))
    }
}

/// `mlir-opt` for `mlir-opt-22`.
pub(super) fn without_version(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('-')
}
