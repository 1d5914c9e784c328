//! Running many cases, by the fastest way that works for each tool.

use std::borrow::Borrow;

use anyhow::{Context, Result, anyhow};

use super::{
    binary::Tool,
    coverage::Coverage,
    outcome::{Limits, Outcome, Run},
    plain,
    server::{Lost, Server},
    target::Target,
};
use crate::ir::{RawCase, ToolStep};

#[derive(Clone, Debug)]
pub struct RunnerOptions {
    pub limits: Limits,
    /// Keep tools alive between cases. If not, each step gets a process, and there is no coverage.
    pub fork: bool,
}

impl Default for RunnerOptions {
    fn default() -> Self {
        Self { limits: Limits::default(), fork: true }
    }
}

pub struct Runner {
    target: Target,
    lanes: Lanes,
}

/// A tool is kept alive once for each set of flags that it is run with.
struct Lane {
    tool: Tool,
    flags: Vec<String>,
    is_served: bool,
    /// Missing, though the lane is served, from when one is lost until the next case.
    server: Option<Server>,
}

struct Lanes {
    options: RunnerOptions,
    open: Vec<Lane>,
    coverage: Option<Coverage>,
    notice: Option<String>,
}

impl Runner {
    /// A runner without coverage. Tools start when cases need them.
    pub fn new(target: &Target, options: RunnerOptions) -> Self {
        Self {
            target: target.clone(),
            lanes: Lanes { options, open: Vec::new(), coverage: None, notice: None },
        }
    }

    /// Starts the tool of `step` now, so that [`Runner::notice`] can tell what it lacks. With `coverage`, the
    /// blocks of that tool are measured, under any flags.
    pub fn started(target: &Target, options: RunnerOptions, step: &ToolStep, coverage: bool) -> Result<Self> {
        let mut runner = Self::new(target, options);
        target.admit(&RawCase::new([], [step.clone()]))?;
        runner.lanes.open(target.tool(step)?, &step.flags, coverage);
        target.ensure_unchanged()?;
        Ok(runner)
    }

    /// One run for each case, in order, whatever crashes.
    ///
    /// Fails with [`TargetChanged`](super::TargetChanged) if the target's files have changed since it was opened.
    pub fn run(&mut self, cases: &[impl Borrow<RawCase>]) -> Result<Vec<Run>> {
        let cases: Vec<&RawCase> = cases.iter().map(Borrow::borrow).collect();
        let mut runs = Vec::with_capacity(cases.len());
        for alike in cases.chunk_by(|first, second| first.steps == second.steps) {
            let inputs: Vec<&[u8]> = alike.iter().map(|case| &case.input[..]).collect();
            let execute =
                |tool: &Tool, flags: &[String], inputs: &[&[u8]]| self.lanes.run(tool, flags, inputs);
            runs.extend(self.target.run_steps(&alike[0].steps, &inputs, execute)?);
        }
        Ok(runs)
    }

    pub fn coverage(&self) -> Option<&Coverage> {
        self.lanes.coverage.as_ref()
    }

    pub fn coverage_mut(&mut self) -> Option<&mut Coverage> {
        self.lanes.coverage.as_mut()
    }

    /// Why the fast way of running cases, or coverage, is off although it was asked for.
    pub fn notice(&self) -> Option<&str> {
        self.lanes.notice.as_deref()
    }
}

impl Lanes {
    /// Adds a lane, with as much of speed and coverage as the tool and the system allow.
    fn open(&mut self, tool: &Tool, flags: &[String], adds_coverage: bool) {
        let mut server = None;
        if self.options.fork {
            let mut started = self.start_server(tool, flags, adds_coverage);
            if let (Err(error), true) = (&started, adds_coverage) {
                self.notice = Some(format!("block coverage is off: {error:#}"));
                self.coverage = None;
                started = self.start_server(tool, flags, false);
            }
            match started {
                Ok(started) => server = Some(started),
                Err(error) => {
                    self.notice =
                        Some(format!("running a process per case, without block coverage: {error:#}"));
                }
            }
        }
        self.open.push(Lane {
            tool: tool.clone(),
            flags: flags.to_vec(),
            is_served: server.is_some(),
            server,
        });
    }

    fn start_server(&mut self, tool: &Tool, flags: &[String], adds_coverage: bool) -> Result<Server> {
        let mode = tool.probe.mode.clone().map_err(|why| anyhow!(why))?;
        let server = Server::start(&tool.launch, mode, flags, self.options.limits)?;
        if adds_coverage {
            self.coverage = Some(Coverage::new(tool, &server.modules)?);
        }
        server.warm_up(&tool.info().dialects, self.coverage.as_mut().filter(|coverage| coverage.is_of(tool)))
    }

    fn run(&mut self, tool: &Tool, flags: &[String], inputs: &[&[u8]]) -> Result<Vec<Run>> {
        let mut runs = Vec::with_capacity(inputs.len());
        while runs.len() < inputs.len() {
            let is_it = |lane: &Lane| lane.tool.fingerprint() == tool.fingerprint() && lane.flags == flags;
            match self.open.iter().position(is_it) {
                Some(lane) => runs.extend(self.run_some(lane, tool, flags, &inputs[runs.len()..])?),
                None => self.open(tool, flags, false),
            }
        }
        Ok(runs)
    }

    /// Runs a leading part of `inputs`.
    fn run_some(&mut self, lane: usize, tool: &Tool, flags: &[String], inputs: &[&[u8]]) -> Result<Vec<Run>> {
        let limits = self.options.limits;
        let alone = |input: &[u8]| plain::run(tool, input, flags, limits);
        let servable = inputs.iter().take_while(|input| self.open[lane].is_served && Server::takes(input));
        let servable = &inputs[..servable.count()];
        if servable.is_empty() {
            return Ok(vec![alone(inputs[0])?]);
        }
        let mut server = match self.open[lane].server.take() {
            Some(server) => server,
            None => {
                tool.ensure_unchanged()?;
                self.start_server(tool, flags, false).context("cannot start the target again")?
            }
        };
        let coverage = self.coverage.as_mut().filter(|coverage| coverage.is_of(tool));
        let (served, lost) = server.run(servable, &tool.symbolizer, coverage)?;
        let lost = lost.or(served.is_empty().then_some(Lost::Died));
        self.open[lane].server = Some(server).filter(|_| lost.is_none());
        let mut runs = Vec::with_capacity(served.len() + 1);
        for (served, input) in served.into_iter().zip(servable) {
            runs.push(if served.lacks_output {
                let Run { new_blocks, watched_blocks, .. } = served.run;
                Run { new_blocks, watched_blocks, ..alone(input)? }
            } else {
                served.run
            });
        }
        match (lost, servable.get(runs.len())) {
            (Some(Lost::Stuck), Some(_)) => {
                runs.push(Run { outcome: Outcome::Timeout, time: limits.patience(), ..Run::default() });
            }
            // Something else may have killed the server, so the case is not blamed unheard.
            (Some(Lost::Died), Some(input)) => runs.push(alone(input)?),
            _ => {}
        }
        Ok(runs)
    }
}
