//! Holds the campaign folder, and starts one node after another until the campaign is over.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use crossbeam::channel::{Receiver, RecvTimeoutError, unbounded};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::journal::Journal;
use super::message::Message;
use super::plan::{NodeOrders, Plan};
use super::process::{Ending, stop_flag};
use super::recheck::recheck;
use super::stats::{Count, Stats};
use super::store::folder::Folder;
use super::store::options::SavedOptions;
use super::store::shared_coverage::SharedCoverage;
use crate::bugs::{Bug, BugStore};
use crate::report::issue;
use crate::support::text::count;
use crate::tool::Target;

const TICK: Duration = Duration::from_millis(250);
/// How long a node gets to save its state once it should have ended.
const GRACE: Duration = Duration::from_secs(60);
/// After this many shifts in a row die before they run a case, the set-up is taken to be broken.
const MAX_FALSE_STARTS: u32 = 3;
const REBUILD_POLL: Duration = Duration::from_secs(2);

/// What the supervisor needs from the program around it.
pub trait UserInterface {
    /// Opens the target as it is now, and checks the options against it.
    fn open_target(&self) -> Result<Target>;
    /// A command that calls [`super::run_node`] with these orders.
    fn node_command(&self, orders: &NodeOrders) -> Result<Command>;
    fn note(&self, text: &str);
    /// Called a few times a second.
    fn show(&self, stats: &Stats);
}

/// How a campaign went.
pub struct Summary {
    pub before: Stats,
    pub after: Stats,
    /// The crashes and findings that the folder did not hold at the start.
    pub new_bugs: Vec<Bug>,
}

/// Runs a campaign on `target` until `time` is up, `runs` are done, or a signal asks it to stop. The folder
/// remembers `options`.
pub fn supervise(
    plan: &Plan,
    options: &SavedOptions,
    target: Target,
    seed: u64,
    (time, runs): (Option<Duration>, Option<u64>),
    ui: &dyn UserInterface,
) -> Result<Summary> {
    let folder = Folder::at(&plan.out);
    let _lock = folder.claim(&|text| ui.note(text))?;
    options.save(&folder)?;
    let bugs = BugStore::open(&plan.out, issue::report)?;
    bugs.damaged().iter().for_each(|text| ui.note(text));
    let journal = Journal::open(&folder, plan, seed, &|text| ui.note(text))?;
    let before = journal.stats.clone();
    let verb = if before.shifts == 0 { "fuzzing" } else { "resuming on" };
    let (path, version) = (target.path().display(), &target.info().version);
    ui.note(&format!("{verb} {path} ({version}) with {}, seed {seed}", count(plan.jobs, "job")));
    if !target.info().assertions {
        ui.note("warning: this target has no assertions, so most bugs will not show; a build with LLVM_ENABLE_ASSERTIONS=ON finds several times as many");
    }
    let mut supervisor = Supervisor {
        plan,
        folder,
        bugs,
        ui,
        journal,
        stop: stop_flag()?,
        deadline: time.map(|time| Instant::now() + time),
        last_run: runs.map(|runs| runs.saturating_add(before.tally.get(Count::Runs))),
        notes: HashSet::new(),
    };
    let worked = supervisor.work(target, seed);
    let closed = supervisor.journal.close();
    let new_bugs = worked.and(closed)?;
    Ok(Summary { before, after: supervisor.journal.stats, new_bugs })
}

struct Supervisor<'a> {
    plan: &'a Plan,
    folder: Folder,
    bugs: BugStore,
    ui: &'a dyn UserInterface,
    journal: Journal,
    stop: Arc<AtomicBool>,
    deadline: Option<Instant>,
    /// The count of runs at which the campaign ends.
    last_run: Option<u64>,
    notes: HashSet<String>,
}

impl Supervisor<'_> {
    fn runs(&self) -> u64 {
        self.journal.stats.tally.get(Count::Runs)
    }

    fn should_stop(&self) -> bool {
        self.stop.load(Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn note_once(&mut self, text: String) {
        if !self.notes.contains(&text) {
            self.ui.note(&text);
            self.notes.insert(text);
        }
    }

    fn work(&mut self, mut target: Target, seed: u64) -> Result<()> {
        let mut false_starts = 0;
        while !self.should_stop() && self.last_run.is_none_or(|last| self.runs() < last) {
            if target.has_changed() {
                match self.ui.open_target() {
                    Ok(rebuilt) => target = rebuilt,
                    Err(error) => {
                        self.note_once(format!("waiting for the target to be rebuilt: {error:#}"));
                        std::thread::sleep(REBUILD_POLL);
                        continue;
                    }
                }
            }
            let runs_before = self.runs();
            match self.shift(&target, seed) {
                // Whatever went wrong may be due to a half-written binary.
                _ if target.has_changed() => {}
                Ok(Ending::Done) => break,
                Ok(Ending::Renew) => {}
                Ok(Ending::Died | Ending::Failed) => {
                    false_starts = if self.runs() == runs_before { false_starts + 1 } else { 0 };
                    if false_starts == MAX_FALSE_STARTS {
                        bail!("the workers keep dying before they run a case");
                    } else if !self.should_stop() {
                        self.ui.note("a worker died; resuming from the campaign folder");
                    }
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn shift(&mut self, target: &Target, seed: u64) -> Result<Ending> {
        let note = |text: &str| self.ui.note(text);
        SharedCoverage::prepare(&self.folder, target, &note)?;
        recheck(&self.bugs, target, self.plan.patient_limits(), &note, &|| self.stop.load(Relaxed))?;
        let orders = NodeOrders {
            // Otherwise a resumed campaign would make the same cases again.
            seed: xxhash_rust::xxh3::xxh3_64_with_seed(&self.journal.stats.shifts.to_le_bytes(), seed),
            time: self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
            runs: self.last_run.map(|last| last - self.runs()),
            supervisor: Pid::this().as_raw(),
        };
        self.journal.begin_shift(target)?;
        let mut command = self.ui.node_command(&orders)?;
        let mut node =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().context("cannot start a worker")?;
        let followed = self.follow(&mut node);
        if followed.is_err() {
            node.kill()?;
        }
        let status = node.wait()?;
        followed.map(|()| Ending::of_code(status.code()))
    }

    /// Takes in the node's messages until all its processes have ended.
    fn follow(&mut self, node: &mut Child) -> Result<()> {
        let messages = read_messages(node)?;
        let (mut error, mut told_to_stop, mut next_tick) = (None, None, Instant::now());
        loop {
            match messages.recv_deadline(next_tick) {
                Ok(Message::Note(text)) => self.note_once(text),
                Ok(Message::Error(text)) => error = error.or(Some(anyhow!(text))),
                Ok(message) => self.journal.take(message),
                Err(RecvTimeoutError::Disconnected) => return error.map_or(Ok(()), Err),
                Err(RecvTimeoutError::Timeout) => {
                    next_tick = Instant::now() + TICK;
                    self.journal.tick()?;
                    self.ui.show(&self.journal.stats);
                }
            }
            match told_to_stop {
                None if self.should_stop() => {
                    kill(Pid::from_raw(node.id() as i32), Signal::SIGTERM)?;
                    told_to_stop = Some(Instant::now());
                }
                Some(when) if when.elapsed() > GRACE => node.kill()?,
                _ => {}
            }
        }
    }
}

fn read_messages(node: &mut Child) -> Result<Receiver<Message>> {
    let lines = BufReader::new(node.stdout.take().context("the worker has no stdout")?).lines();
    let (sender, receiver) = unbounded();
    std::thread::spawn(move || {
        let mut messages = lines.map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok());
        messages.try_for_each(|message| sender.send(message))
    });
    Ok(receiver)
}
