//! A target that the preloaded library keeps alive to run batches of cases.

use std::{
    io::{Read, Write},
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    process::Stdio,
    sync::LazyLock,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use memchr::memmem;
use regex::{Captures, Regex};

use super::{
    channel::{Channel, END_MARKER, INPUT_SIZE, Mode, Module, Report},
    coverage::Coverage,
    kind::ToolKind,
    outcome::{Ending, Limits, Outcome, Run},
    preloads::{Preloads, prologue},
    process::{Launch, Process, TICK, readable_within_tick},
    symbols::Symbolizer,
};

pub struct Server {
    kind: &'static dyn ToolKind,
    process: Process,
    socket: UnixStream,
    channel: Channel,
    limits: Limits,
    may_use_checkpoints: bool,
    /// `None` if cases do not start at checkpoints.
    preloads: Option<Preloads>,
    pub modules: Vec<Module>,
}

/// A case that a server has run.
pub struct Served {
    pub run: Run,
    /// It printed more than a server keeps, so `run` has only a part of that, and its outcome is not to be trusted.
    pub lacks_output: bool,
}

/// Why a server is of no more use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lost {
    Died,
    Stuck,
}

impl Server {
    /// Starts the target and waits until it asks for its input. Call [`Server::warm_up`] next.
    pub fn start(launch: &Launch, mode: Mode, flags: &[String], limits: Limits) -> Result<Self> {
        let mut args = launch.kind.serving_flags(END_MARKER).context("the tool takes only one input")?;
        args.extend(launch.kind.announcing_flag().map(String::from));
        args.retain(|arg| !flags.contains(arg));
        args.extend_from_slice(flags);
        let (socket, targets_end) = UnixStream::pair()?;
        let mut command = launch.command(&args, OwnedFd::from(targets_end), Stdio::null());
        // Otherwise each case would resolve again the symbols that the last restore forgot.
        command.env("LD_BIND_NOW", "1");
        let starting = Limits { time: Limits::default().time, ..limits };
        let channel = Channel::new(mode, starting)?;
        let process = launch.start(command, &channel, limits)?;
        let may_use_checkpoints = mode == Mode::Snapshot;
        let mut server = Self {
            kind: launch.kind,
            process,
            socket,
            channel,
            limits,
            may_use_checkpoints,
            preloads: None,
            modules: Vec::new(),
        };
        if server.await_idle(starting.patience())?.is_some() {
            return Err(server.last_words());
        }
        server.modules = server.channel.modules()?;
        Ok(server)
    }

    /// Plants `coverage`'s breakpoints, loads `dialects` once so that no case pays for their one-time
    /// set-up, and checks that cases run.
    pub fn warm_up(mut self, dialects: &[String], mut coverage: Option<&mut Coverage>) -> Result<Self> {
        if let Some(coverage) = &coverage {
            coverage.offer(&self.channel, &self.modules)?;
        }
        // It ends in a parse error, which the library waits for.
        let load_all = prologue(dialects.iter().map(String::as_str)) + " )";
        let (trial, _) = self.kind.trial();
        let inputs = [&load_all, trial, trial].map(str::as_bytes);
        let (reports, lost) = self.exchange(&inputs, Limits::default(), &mut coverage)?;
        if lost.is_some() {
            return Err(self.last_words());
        }
        for report in &reports {
            ensure!(
                report.ending == Some(Ending::Finished),
                "a trial case failed: {}",
                report.run.stderr.trim()
            );
        }
        if reports.last().is_none_or(|report| report.run.stdout.is_empty()) {
            bail!("a trial case printed nothing");
        }
        if self.may_use_checkpoints {
            self.try_checkpoints(&mut coverage)?;
        }
        self.channel.set_time_limit(self.limits.time)?;
        Ok(self)
    }

    /// Checkpoints rest on how the target reads and parses, so they are used only if they are seen to work.
    fn try_checkpoints(&mut self, coverage: &mut Option<&mut Coverage>) -> Result<()> {
        let trials = ["module @first {\n}", "module {\n  unknown\n}"].map(str::as_bytes);
        let (mut answers, mut reached) = (Vec::new(), false);
        for preloads in [None, Some(Preloads::default())] {
            self.preloads = preloads;
            let (reports, _) = self.exchange(&trials, Limits::default(), coverage)?;
            reached = reports.iter().all(|report| report.first_column.is_some());
            let answer = |(report, case)| {
                let run = self.judge(report, case, &Symbolizer::default()).run;
                (run.outcome, run.stdout, run.stderr.lines().next().map(String::from))
            };
            answers.push(reports.into_iter().zip(trials).map(answer).collect::<Vec<_>>());
        }
        self.preloads = (reached && answers[0] == answers[1]).then(Preloads::default);
        Ok(())
    }

    /// Whether `case` can be sent to a server.
    pub fn takes(case: &[u8]) -> bool {
        // The target warns of a marker that lacks its last two characters.
        let near_marker = &END_MARKER.as_bytes()[..END_MARKER.len() - 2];
        // Bytecode does not bear the line break that comes before the marker.
        case.len() < INPUT_SIZE / 2
            && memmem::find(case, near_marker).is_none()
            && !case.starts_with(crate::ir::BYTECODE_MAGIC)
    }

    /// Runs a leading part of `cases`. If the server is lost, it was at the case after those returned.
    pub fn run(
        &mut self,
        cases: &[&[u8]],
        symbolizer: &Symbolizer,
        mut coverage: Option<&mut Coverage>,
    ) -> Result<(Vec<Served>, Option<Lost>)> {
        // Watched blocks get their breakpoints back between exchanges.
        let is_watching = coverage.as_ref().is_some_and(|coverage| coverage.is_watching());
        let cases = if is_watching { &cases[..1] } else { cases };
        let (reports, lost) = self.exchange(cases, self.limits, &mut coverage)?;
        self.process.scratch.empty();
        Ok((
            reports
                .into_iter()
                .zip(cases)
                .map(|(report, case)| self.judge(report, case, symbolizer))
                .collect(),
            lost,
        ))
    }

    fn exchange(
        &mut self,
        cases: &[&[u8]],
        limits: Limits,
        coverage: &mut Option<&mut Coverage>,
    ) -> Result<(Vec<Report>, Option<Lost>)> {
        self.channel
            .submit(cases, |case| Some(self.preloads.as_mut()?.choose(str::from_utf8(case).ok()?)))?;
        let lost = match self.socket.write_all(&[0]) {
            Ok(()) => self.await_idle(limits.patience())?,
            Err(_) => Some(Lost::Died),
        };
        let mut reports = self.channel.reports(self.channel.done_count()?.min(cases.len()))?;
        if let Some(coverage) = coverage {
            let hits = self.channel.take_hits()?;
            for Report { run, hits: own, .. } in &mut reports {
                (run.new_blocks, run.watched_blocks) =
                    coverage.note_hits(hits.get(own.clone()).unwrap_or(&[]));
            }
            coverage.end_batch(&hits)?;
        }
        Ok((reports, lost))
    }

    fn await_idle(&mut self, patience: Duration) -> Result<Option<Lost>> {
        let (mut done, mut waited) = (0, Duration::ZERO);
        while !readable_within_tick(self.socket.as_fd())? {
            let now_done = self.channel.done_count()?;
            waited = if now_done == done { waited + TICK } else { Duration::ZERO };
            done = now_done;
            if waited > patience {
                return Ok(Some(Lost::Stuck));
            }
        }
        Ok(self.socket.read_exact(&mut [0]).err().map(|_| Lost::Died))
    }

    fn judge(&self, report: Report, case: &[u8], symbolizer: &Symbolizer) -> Served {
        let mut run = report.run;
        let was_announced = self.kind.take_announcement(&mut run.stderr);
        run.passes_began = self.kind.announcing_flag().map(|_| was_announced);
        if let Some(first_column) = report.first_column {
            run.stderr = correct_positions(&run.stderr, case, first_column);
        }
        run.outcome =
            report.ending.unwrap_or(Ending::TimedOut).outcome(&run, |run| self.kind.has_succeeded(run));
        if matches!(run.outcome, Outcome::Crash { .. }) {
            run.frames = symbolizer.frames(&report.addresses, &self.modules);
        }
        Served { run, lacks_output: report.stdout_overflowed }
    }

    fn last_words(self) -> anyhow::Error {
        let stderr = self.process.wait(Duration::ZERO).map(|(_, stderr)| stderr).unwrap_or_default();
        anyhow!("{}", stderr.lines().next().unwrap_or("the preloaded library did not answer"))
    }
}

/// Turns columns of the one long line that the target saw back into lines and columns of `case`.
fn correct_positions(stderr: &str, case: &[u8], first_column: usize) -> String {
    static POSITION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(<stdin>"?):1:([0-9]+)"#).expect("a valid pattern"));
    let correct = |found: &Captures| {
        let offset = found[2].parse::<usize>().ok().and_then(|column| column.checked_sub(first_column));
        // An implicit module has no place in the text.
        let (line, column) = offset.map_or((0, 0), |offset| {
            let before = &case[..offset.min(case.len())];
            let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
            (memchr::memchr_iter(b'\n', before).count() + 1, before.len() - line_start + 1)
        });
        format!("{}:{line}:{column}", &found[1])
    };
    POSITION.replace_all(stderr, correct).into_owned()
}
