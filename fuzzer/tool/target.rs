//! The tools of one build, and the only way by which a case reaches them.

use std::{env, path::Path, sync::Arc};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    binary::Tool,
    cache,
    gate::{Gate, Permits},
    kind::{TargetInfo, ToolKind},
    locate::locate,
    opt::Opt,
    outcome::{Limits, Outcome, Run},
    plain,
    probe::Probe,
    process::Launch,
    runner::{Runner, RunnerOptions},
};
use crate::ir::{RawCase, ToolStep};

#[derive(Clone)]
pub struct Target {
    /// The opt tool, then at most one of each other kind.
    tools: Vec<Tool>,
    gate: Arc<Gate>,
}

impl Target {
    /// Finds the opt tool (`path`, else `$MLIR_OPT`, else the installed one, else one on `PATH`) and probes it,
    /// unless that is cached. `extra_args` are passed to every run of it.
    pub fn open(path: Option<&Path>, extra_args: &[String], progress: &dyn Fn(&str)) -> Result<Self> {
        Ok(Self::of(open_tool(&Opt, &locate(path)?, extra_args, progress)?, Permits::default()))
    }

    fn of(tool: Tool, permits: Permits) -> Self {
        Self { gate: Arc::new(Gate::new(&tool, permits)), tools: vec![tool] }
    }

    /// Adds a tool of another kind, for steps to name.
    pub fn with_tool(
        mut self,
        kind: &'static dyn ToolKind,
        path: &Path,
        progress: &dyn Fn(&str),
    ) -> Result<Self> {
        self.tools.push(open_tool(kind, &locate(Some(path))?, &[], progress)?);
        Ok(self)
    }

    /// Lets through the gate what the user has asked for by name.
    pub fn permitting(self, permits: Permits) -> Self {
        Self { gate: Arc::new(Gate::new(self.opt(), permits)), ..self }
    }

    /// Whether `permits` would let anything through that the gate otherwise refuses.
    pub fn is_widened_by(&self, permits: &Permits) -> bool {
        Gate::new(self.opt(), Permits::default()).is_widened_by(permits)
    }

    pub fn opt(&self) -> &Tool {
        &self.tools[0]
    }

    /// The tool that a step means.
    pub fn tool(&self, step: &ToolStep) -> Result<&Tool> {
        let found = self.tools.iter().find(|tool| tool.launch.kind.answers_to(&step.tool));
        found.with_context(|| format!("the target has no tool like {}", step.tool))
    }

    /// All that a step passes to its tool: the user's arguments, then its own flags.
    pub fn arguments(&self, step: &ToolStep) -> Vec<String> {
        self.tool(step).map_or_else(|_| step.flags.clone(), |tool| tool.launch.arguments(&step.flags))
    }

    /// The path of the opt tool.
    pub fn path(&self) -> &Path {
        self.opt().path()
    }

    /// What the opt tool says of itself.
    pub fn info(&self) -> &TargetInfo {
        self.opt().info()
    }

    /// What tells this build, with the user's arguments, from any other.
    pub fn fingerprint(&self) -> &str {
        self.opt().fingerprint()
    }

    /// A folder for what is worth remembering of this very build.
    pub fn cache_dir(&self) -> &Path {
        self.opt().cache_dir()
    }

    /// Whether a tool or a library of it has been written to since it was probed.
    pub fn has_changed(&self) -> bool {
        self.ensure_unchanged().is_err()
    }

    pub(super) fn ensure_unchanged(&self) -> Result<()> {
        self.tools.iter().try_for_each(Tool::ensure_unchanged)
    }

    /// Asks the gate about a case without running it, as for a test that others will run. The error says why not.
    pub fn admit(&self, case: &RawCase) -> Result<()> {
        self.admit_steps(&case.steps)?;
        self.gate.check_input(&case.input)
    }

    fn admit_steps(&self, steps: &[ToolStep]) -> Result<()> {
        anyhow::ensure!(!steps.is_empty(), "it has no step");
        let check = |step| self.gate.check_flags(self.tool(step)?, &step.flags);
        steps.iter().try_for_each(check).context("its command is refused")
    }

    /// Runs each step in an ordinary process of its own, with exactly its flags and the user's.
    ///
    /// Fails with [`TargetChanged`](super::TargetChanged) if the target's files have changed since it was opened.
    pub fn run_plain(&self, case: &RawCase, limits: Limits) -> Result<Run> {
        let runs = self.run_steps(&case.steps, &[&case.input], |tool, flags, inputs| {
            inputs.iter().map(|input| plain::run(tool, input, flags, limits)).collect()
        });
        Ok(runs?.remove(0))
    }

    /// Takes each input through the gate and then through `steps`, for as long as it fares well. `execute` gives a
    /// run for each input that it is handed.
    pub(super) fn run_steps(
        &self,
        steps: &[ToolStep],
        inputs: &[&[u8]],
        mut execute: impl FnMut(&Tool, &[String], &[&[u8]]) -> Result<Vec<Run>>,
    ) -> Result<Vec<Run>> {
        if let Err(refusal) = self.admit_steps(steps) {
            return Ok(vec![Run::refused(&refusal); inputs.len()]);
        }
        let mut runs = vec![Run::default(); inputs.len()];
        for (number, step) in steps.iter().enumerate() {
            let (mut admitted, mut step_inputs, mut results) = (Vec::new(), Vec::new(), Vec::new());
            for (index, run) in runs.iter().enumerate().filter(|(_, run)| run.outcome == Outcome::Fine) {
                let input = if number == 0 { inputs[index] } else { &run.stdout };
                match self.gate.check_input(input) {
                    Ok(()) => {
                        admitted.push(index);
                        step_inputs.push(input);
                    }
                    Err(refusal) => results.push((index, Run::refused(&refusal))),
                }
            }
            let executed = execute(self.tool(step)?, &step.flags, &step_inputs);
            self.ensure_unchanged()?;
            results.extend(admitted.into_iter().zip(executed?));
            for (index, run) in results {
                runs[index] = if number == 0 { run } else { std::mem::take(&mut runs[index]).then(run) };
            }
        }
        Ok(runs)
    }
}

fn open_tool(
    kind: &'static dyn ToolKind,
    path: &Path,
    extra_args: &[String],
    progress: &dyn Fn(&str),
) -> Result<Tool> {
    let root = cache::root();
    let identity = format!("{:?}", (path, extra_args, env::var_os("LD_LIBRARY_PATH")));
    let entry = root.join(format!("{:016x}.probe", xxh3_64(identity.as_bytes())));
    // No memory limit until it is known whether the tool can bear one.
    let launch = Launch { kind, path: path.into(), extra_args: extra_args.to_vec(), sanitized: true };
    let probe = match cache::load(&entry).filter(|probe: &Probe| !probe.is_stale()) {
        Some(probe) => probe,
        None => {
            progress(&format!("probing {}", path.display()));
            let mut probe = Probe::run(launch.clone())?;
            let passes = probe.info.passes.iter().map(|pass| pass.name.clone()).collect();
            let alone =
                Target::of(Tool::new(launch.clone(), probe.clone()), Permits { passes, pipeline: None });
            let mut runner = Runner::new(&alone, RunnerOptions::default());
            kind.complete(&mut probe.info, &mut |cases| runner.run(cases))?;
            cache::remove_unused(&root);
            cache::store(&entry, &probe);
            probe
        }
    };
    let tool = Tool::new(launch, probe);
    cache::use_folder(tool.cache_dir());
    Ok(tool)
}
