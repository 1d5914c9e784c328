//! Running many cases, by the fastest way that works for the target.

use anyhow::{Context, Result};

use super::{
    coverage::Coverage,
    outcome::{Limits, Outcome, Run},
    server::{Lost, Server},
    tool::Target,
};

#[derive(Clone, Debug)]
pub struct RunnerOptions {
    pub limits: Limits,
    pub coverage: bool,
    /// Keep the target alive between cases. If not, each case gets a process, and there is no coverage.
    pub fork: bool,
    /// Passed besides `--run-reproducer`. The default prints generic form.
    pub args: Vec<String>,
}

impl Default for RunnerOptions {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            coverage: false,
            fork: true,
            args: vec!["--mlir-print-op-generic".into()],
        }
    }
}

pub struct Runner {
    target: Target,
    options: RunnerOptions,
    server: Option<Server>,
    coverage: Option<Coverage>,
    notice: Option<String>,
}

impl Runner {
    pub fn new(target: &Target, options: RunnerOptions) -> Result<Self> {
        let mut runner = Self { target: target.clone(), options, server: None, coverage: None, notice: None };
        if runner.options.fork {
            let mut started = runner.start_server();
            if let (Err(error), true) = (&started, runner.options.coverage) {
                runner.notice = Some(format!("block coverage is off: {error:#}"));
                (runner.options.coverage, runner.coverage) = (false, None);
                started = runner.start_server();
            }
            if let Err(error) = started {
                runner.notice =
                    Some(format!("running a process per case, without block coverage: {error:#}"));
                runner.options.fork = false;
            }
        }
        target.ensure_unchanged()?;
        Ok(runner)
    }

    /// One run for each case, in order, whatever crashes.
    ///
    /// Fails with [`TargetChanged`](super::TargetChanged) if the target's files have changed since it was opened.
    pub fn run(&mut self, cases: &[&str]) -> Result<Vec<Run>> {
        let mut runs = Vec::with_capacity(cases.len());
        while runs.len() < cases.len() {
            let rest = &cases[runs.len()..];
            let servable = rest.iter().take_while(|case| self.options.fork && Server::takes(case)).count();
            if servable == 0 {
                runs.push(self.run_alone(rest[0])?);
                continue;
            }
            if self.server.is_none() {
                self.target.ensure_unchanged()?;
                self.start_server().context("cannot start the target again")?;
            }
            let Some(server) = &mut self.server else { continue };
            let (done, lost) =
                server.run(&rest[..servable], self.target.symbolizer(), self.coverage.as_mut())?;
            let unfinished = rest[..servable].get(done.len());
            let lost = lost.or(done.is_empty().then_some(Lost::Died));
            runs.extend(done);
            if lost.is_some() {
                self.server = None;
            }
            match (lost, unfinished) {
                (Some(Lost::Stuck), Some(_)) => {
                    runs.push(Run {
                        outcome: Outcome::Timeout,
                        time: self.options.limits.patience(),
                        ..Run::default()
                    });
                }
                // Something else may have killed the server, so the case is not blamed unheard.
                (Some(Lost::Died), Some(case)) => runs.push(self.run_alone(case)?),
                _ => {}
            }
        }
        self.target.ensure_unchanged()?;
        Ok(runs)
    }

    pub fn coverage(&self) -> Option<&Coverage> {
        self.coverage.as_ref()
    }

    /// Marks as hit, too, the blocks in what [`Coverage::save`] gave for the same target.
    /// Returns whether that is what `saved` was.
    pub fn restore_coverage(&mut self, saved: &[u8]) -> bool {
        self.coverage.as_mut().is_some_and(|coverage| coverage.restore(saved).is_ok())
    }

    /// Why the fast way of running cases, or coverage, is off although it was asked for.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    fn args(&self) -> Vec<&str> {
        self.options.args.iter().map(String::as_str).collect()
    }

    fn run_alone(&self, case: &str) -> Result<Run> {
        let args = [vec!["--run-reproducer"], self.args()].concat();
        self.target.run_plain(case.as_bytes(), &args, self.options.limits)
    }

    fn start_server(&mut self) -> Result<()> {
        let target = &self.target;
        let server = Server::start(target.launch(), target.mode()?, &self.args(), self.options.limits)?;
        if self.options.coverage && self.coverage.is_none() {
            self.coverage = Some(Coverage::new(target, &server.modules)?);
        }
        self.server = Some(server.warm_up(&target.info().dialects, self.coverage.as_mut())?);
        Ok(())
    }
}
