//! Checks made in ordinary processes, as a maintainer would make them.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::bug::Rate;
use super::crash::{signature::frames_of, stack};
use super::{Kind, Signature};
use crate::ir::{self, Pipeline, Step};
use crate::tool::{Limits, Outcome, Run, Target};

pub const RUN_REPRODUCER: &str = "--run-reproducer";
/// Runs that must all crash for a crash to pass as steady, and runs that give the rate of one that is not.
const STEADY_RUNS: u32 = 5;
const FLAKY_RUNS: u32 = 20;

/// A program and the flags with which the tool fails on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    pub program: String,
    pub flags: Vec<String>,
}

impl Recipe {
    pub fn reproducer(case_text: &str) -> Recipe {
        Recipe { program: case_text.into(), flags: vec![RUN_REPRODUCER.into()] }
    }
}

#[derive(Clone, Copy)]
pub struct Plain<'a> {
    pub target: &'a Target,
    pub limits: Limits,
}

impl Plain<'_> {
    pub fn run(&self, case_text: &str) -> Result<Run> {
        self.target.run_plain(case_text.as_bytes(), &[RUN_REPRODUCER], self.limits)
    }

    fn shows(&self, recipe: &Recipe, signature: &Signature) -> Result<bool> {
        let flags: Vec<_> = recipe.flags.iter().map(String::as_str).collect();
        let run = self.target.run_plain(recipe.program.as_bytes(), &flags, self.limits)?;
        Ok(Signature::of_run(&run).as_ref() == Some(signature))
    }

    /// Whether the program of a case that crashed verifies. Costs a process only if the trace does not tell.
    pub fn verifies(&self, case_text: &str, crash: &Run) -> Result<bool> {
        if let Some(verified) = verified_before(crash) {
            return Ok(verified);
        }
        let (program, _) = ir::split_case(case_text)?;
        let run = self.target.run_plain(program.as_bytes(), &["--mlir-print-op-generic"], self.limits)?;
        Ok(run.outcome == Outcome::Fine)
    }

    /// The most readable way to get the crash: custom syntax and plain pass flags, as far as they keep it.
    pub fn readable_recipe(
        &self,
        case_text: &str,
        signature: &Signature,
        verifies: bool,
    ) -> Result<Option<Recipe>> {
        let (given, pipeline) = ir::split_case(case_text)?;
        let custom = verifies.then(|| self.target.to_custom(given.as_bytes()).ok()).flatten();
        let pipeline = if verifies { pipeline } else { Pipeline::default() };
        let mut spellings = vec![pipeline.steps.iter().map(flag_of).collect()];
        if !pipeline.steps.is_empty() {
            spellings.push(vec![format!("--pass-pipeline={pipeline}")]);
        }
        for program in custom.into_iter().chain([given]) {
            for flags in &spellings {
                let recipe = Recipe { program: format!("{}\n", program.trim()), flags: Vec::clone(flags) };
                if self.shows(&recipe, signature)? {
                    return Ok(Some(recipe));
                }
            }
        }
        Ok(None)
    }

    /// How often a case gives the crash.
    pub fn rate(&self, case_text: &str, signature: &Signature) -> Result<Rate> {
        let recipe = Recipe::reproducer(case_text);
        let mut rate = Rate { crashes: 0, runs: 0 };
        while rate.runs < if rate.crashes == rate.runs { STEADY_RUNS } else { FLAKY_RUNS } {
            rate.crashes += u32::from(self.shows(&recipe, signature)?);
            rate.runs += 1;
        }
        Ok(rate)
    }
}

/// Whether the program had verified when the tool crashed, if the run shows it.
pub fn verified_before(crash: &Run) -> Option<bool> {
    crash.passes_began.or_else(|| stack::input_verified(&frames_of(crash, None)))
}

/// Whether a crash of this kind may well depend on what memory happens to hold.
pub fn is_chancy(kind: Kind) -> bool {
    matches!(kind, Kind::Signal | Kind::StackOverflow | Kind::Sanitizer)
}

/// The flag that runs `step` just as a pipeline does.
pub fn sure_flag(step: &Step) -> String {
    if step.anchors.is_empty() {
        flag_of(step)
    } else {
        format!("--pass-pipeline={}", Pipeline { steps: vec![step.clone()] })
    }
}

fn flag_of(step: &Step) -> String {
    match step.options_text() {
        options if options.is_empty() => format!("--{}", step.pass),
        options => format!("--{}={options}", step.pass),
    }
}
