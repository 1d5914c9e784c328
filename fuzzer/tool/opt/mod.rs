//! `mlir-opt`, and any tool built on `MlirOptMain`: its flags and its wording.

mod flags;
mod help;
mod probe;
mod round_trip;

use anyhow::{Result, bail};

pub use self::flags::*;
pub use self::round_trip::*;
use super::kind::{Inquiry, TargetInfo, ToolKind};
use super::outcome::Run;
use crate::ir::{Pipeline, RawCase};

/// Makes the tool print its pipeline, which it does between verifying the program and running the passes.
const DUMP_PIPELINE: &str = "--dump-pass-pipeline";
/// How MLIR before 22 names the first chunk of a split input.
const CHUNK_NAME: &str = "within split at <stdin>:1 offset ";

pub struct Opt;

impl ToolKind for Opt {
    fn usual_name(&self) -> &'static str {
        NAME
    }

    fn describe(&self, tool: &dyn Inquiry) -> Result<TargetInfo> {
        probe::describe(tool)
    }

    fn complete(
        &self,
        info: &mut TargetInfo,
        run: &mut dyn FnMut(&[RawCase]) -> Result<Vec<Run>>,
    ) -> Result<()> {
        let questions: Vec<RawCase> = info.passes.iter().map(probe::anchor_question).collect();
        for (pass, answer) in info.passes.iter_mut().zip(run(&questions)?) {
            pass.anchor = probe::anchor_from(&answer);
        }
        Ok(())
    }

    fn trial(&self) -> (&'static str, Vec<String>) {
        ("module {}", custom_step().flags)
    }

    fn passes_in(&self, flags: &[String], info: &TargetInfo) -> Result<Pipeline> {
        let mut read = Flags::default();
        read.add(flags, &info.passes)?;
        match read.others.iter().find(|word| !is_harmless(word)) {
            Some(word) => bail!("{word} is neither a pass of the target nor given with --target-arg"),
            None if read.split_marker.is_some() => bail!("a case is one input, which cannot be split"),
            None => Ok(read.pipeline),
        }
    }

    fn serving_flags(&self, marker: &str) -> Option<Vec<String>> {
        Some(vec![
            "--mlir-disable-threading".into(),
            format!("--split-input-file={marker}"),
            format!("--output-split-marker={marker}"),
        ])
    }

    fn announcing_flag(&self) -> Option<&'static str> {
        Some(DUMP_PIPELINE)
    }

    fn take_announcement(&self, stderr: &mut String) -> bool {
        if stderr.contains(CHUNK_NAME) {
            *stderr = stderr.replace(CHUNK_NAME, "<stdin>");
        }
        let at_line_start = |&at: &usize| at == 0 || stderr.as_bytes()[at - 1] == b'\n';
        let mut starts = stderr.match_indices("Pass Manager with ").map(|(at, _)| at);
        let Some(start) = starts.find(at_line_start) else { return false };
        let end = stderr[start..].find(")\n\n").map_or(stderr.len(), |at| start + at + 3);
        stderr.replace_range(start..end, "");
        true
    }

    /// A pass may print and then fail, or emit an error and succeed; a printed module ends in a blank line.
    fn has_succeeded(&self, run: &Run) -> bool {
        run.stdout.ends_with(b"\n\n") || !run.stdout.is_empty() && !run.stderr.contains("error: ")
    }
}
