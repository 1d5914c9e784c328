//! The bugs of a campaign: one folder each, shared by all its workers.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use super::bug::{Bug, Shape};
use super::folders::{self, Contents, Writer};
use super::plain::{Plain, Recipe, is_chancy, verified_before};
use super::{Signature, issue};
use crate::tool::{Limits, Run, Runner, RunnerOptions, Target};

/// Plain processes spent on a signature that does not confirm, or whose sample does not improve.
const MAX_ATTEMPTS: u32 = 8;

/// What became of a crash that was offered to the store.
#[derive(Debug)]
pub enum Recorded {
    New(Box<Bug>),
    Known,
    /// A known bug got a sample whose program verifies, or one that was gone is back.
    Improved,
    /// It did not happen again in a plain process.
    Unconfirmed,
}

/// What shows a failure that is no crash.
pub struct Evidence {
    pub case_text: String,
    /// What the tool printed, or a description where it printed nothing.
    pub log: String,
    /// Flags of each run of the tool that shows the failure. The first reads the case, and each of the
    /// others the output of the one before.
    pub steps: Vec<Vec<String>>,
}

#[derive(Default)]
struct Sightings {
    /// `None` until a folder holds the bug, then whether no other sample could improve on it.
    saved: Option<bool>,
    count: u64,
    attempts: u32,
}

pub struct BugStore {
    dir: PathBuf,
    limits: Limits,
    sightings: Mutex<FxHashMap<Signature, Sightings>>,
    damaged: Vec<String>,
}

impl BugStore {
    /// Opens or creates `crashes/` and `findings/` in `dir`, and sets damaged bug folders aside.
    pub fn open(dir: &Path) -> Result<BugStore> {
        for folder in [folders::CRASHES, folders::FINDINGS].map(|name| dir.join(name)) {
            std::fs::create_dir_all(&folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        let _writer = Writer::acquire(dir)?;
        folders::remove_partial_files(dir)?;
        let listing = folders::list(dir)?;
        let set_aside = |(folder, reason): &(PathBuf, String)| {
            let place = folders::set_aside(dir, folder)?;
            Ok(format!("{} is damaged ({reason}); moved to {}", folder.display(), place.display()))
        };
        let damaged = listing.damaged.iter().map(set_aside).collect::<Result<_>>()?;
        let store =
            BugStore { dir: dir.into(), limits: Limits::default(), sightings: Mutex::default(), damaged };
        listing.bugs.iter().for_each(|bug| store.remember(bug));
        Ok(store)
    }

    /// Sets the limits under which crashes are confirmed.
    pub fn with_limits(self, limits: Limits) -> BugStore {
        BugStore { limits, ..self }
    }

    /// A message for each folder that [`BugStore::open`] set aside.
    pub fn damaged(&self) -> &[String] {
        &self.damaged
    }

    /// Whether any worker has saved this bug.
    pub fn contains(&self, signature: &Signature) -> bool {
        self.sightings().get(signature).is_some_and(|seen| seen.saved.is_some())
            || self.get(signature).is_some()
    }

    /// The bug as it is on disk now.
    pub fn get(&self, signature: &Signature) -> Option<Bug> {
        folders::read(&folders::path_of(&self.dir, signature)).ok().inspect(|bug| self.remember(bug))
    }

    /// Crashes, then findings, of all workers. Reads every folder.
    pub fn bugs(&self) -> Result<Vec<Bug>> {
        Ok(folders::list(&self.dir)?.bugs)
    }

    /// The bugs that the reducer has not finished with: crashes first, and of them those on valid input.
    pub fn unreduced(&self) -> Result<Vec<Bug>> {
        let mut bugs = self.bugs()?;
        bugs.retain(|bug| !bug.reduced && !bug.gone);
        bugs.sort_by_key(|bug| (!bug.signature.kind.is_crash(), !bug.verifies));
        Ok(bugs)
    }

    /// Offers a crash. A known one costs a look-up; a new one is run again in a plain process and saved.
    pub fn record(&self, target: &Target, case_text: &str, run: &Run, seed: Option<u64>) -> Result<Recorded> {
        let Some(seen) = Signature::of_run(run) else { return Ok(Recorded::Unconfirmed) };
        if let Some(verdict) = self.without_confirming(&seen, run) {
            return Ok(verdict);
        }
        let plain = Plain { target, limits: self.limits };
        let passes_began = run.passes_began;
        let mut run = plain.run(case_text)?;
        let Some(signature) = Signature::of_run(&run) else { return Ok(Recorded::Unconfirmed) };
        if signature == seen {
            run.passes_began = passes_began;
        }
        let bug = self.new_bug(target, signature, case_text, plain.verifies(case_text, &run)?, seed);
        let writer = Writer::acquire(&self.dir)?;
        let (bug, recorded) = match self.get(&bug.signature) {
            None => (bug.clone(), Recorded::New(Box::new(bug))),
            Some(old) if old.gone || (bug.verifies && !old.verifies) => {
                (Bug { found_at: old.found_at, ..bug }, Recorded::Improved)
            }
            Some(_) => return Ok(Recorded::Known),
        };
        self.write_crash(&writer, target, &bug, case_text, &run)?;
        Ok(recorded)
    }

    /// The verdict on a crash that is not worth a plain process.
    fn without_confirming(&self, signature: &Signature, run: &Run) -> Option<Recorded> {
        if !self.sightings().contains_key(signature) {
            self.get(signature);
        }
        let mut sightings = self.sightings();
        let seen = sightings.entry(signature.clone()).or_default();
        match seen.saved {
            Some(true) => return Some(Recorded::Known),
            Some(false) if verified_before(run) == Some(false) => return Some(Recorded::Known),
            _ => seen.count += 1,
        }
        if seen.attempts < MAX_ATTEMPTS && seen.count.is_power_of_two() {
            seen.attempts += 1;
            return None;
        }
        Some(if seen.saved.is_some() { Recorded::Known } else { Recorded::Unconfirmed })
    }

    /// Makes a smaller case the reproducer of a crash, if it gives that crash in a plain process and
    /// verifies where the old one did; says whether it did. With `finished`, the bug counts as reduced
    /// either way, and gets its readable command and its rate.
    pub fn replace_repro(&self, target: &Target, bug: &Bug, case_text: &str, finished: bool) -> Result<bool> {
        let plain = Plain { target, limits: self.limits };
        let signature = &bug.signature;
        let confirm = |text: &str| -> Result<Option<(Run, bool)>> {
            let run = plain.run(text)?;
            let is_same = Signature::of_run(&run).as_ref() == Some(signature);
            let verifies = is_same && plain.verifies(text, &run)?;
            Ok((is_same && verifies >= bug.verifies).then_some((run, verifies)))
        };
        let mut text = case_text.to_string();
        let mut confirmed = confirm(&text)?;
        let replaced = confirmed.is_some();
        if !replaced && !finished {
            return Ok(false);
        } else if !replaced {
            text = bug.repro()?;
            confirmed = confirm(&text)?;
        }
        // Only on the build that showed it does a crash that fails to recur count as flaky.
        ensure!(
            confirmed.is_some() || bug.build == target.fingerprint(),
            "it does not happen on this target"
        );
        let verifies = confirmed.as_ref().map_or(bug.verifies, |(_, verifies)| *verifies);
        let mut new =
            Bug { verifies, shape: Shape::of(&text), reduced: finished, recipe: None, ..bug.clone() };
        if finished {
            new.recipe = plain.readable_recipe(&text, signature, verifies)?;
            if is_chancy(signature.kind) || !replaced || new.recipe.is_none() {
                new.rate = Some(plain.rate(&text, signature)?);
            }
        }
        let writer = Writer::acquire(&self.dir)?;
        // Another worker may have found a better sample meanwhile.
        if self.get(signature).is_some_and(|now| now.verifies && !verifies) {
            return Ok(false);
        }
        match confirmed {
            Some((run, _)) => self.write_crash(&writer, target, &new, &text, &run)?,
            None => {
                writer.write(&new, None)?;
                issue::add_rate(&new)?;
            }
        }
        Ok(replaced)
    }

    /// Saves a confirmed failure that is no crash, unless it is known.
    pub fn save_finding(
        &self,
        target: &Target,
        signature: &Signature,
        evidence: &Evidence,
        seed: Option<u64>,
    ) -> Result<Recorded> {
        let writer = Writer::acquire(&self.dir)?;
        if self.get(signature).is_some_and(|old| !old.gone) {
            return Ok(Recorded::Known);
        }
        let bug = self.new_bug(target, signature.clone(), &evidence.case_text, true, seed);
        self.write_finding(&writer, target, &bug, evidence)?;
        Ok(Recorded::New(Box::new(bug)))
    }

    /// Replaces the evidence of a finding with smaller evidence, if the caller has confirmed any.
    pub fn replace_finding(
        &self,
        target: &Target,
        bug: &Bug,
        evidence: Option<&Evidence>,
        finished: bool,
    ) -> Result<()> {
        let Some(evidence) = evidence else {
            return Writer::acquire(&self.dir)?.write(&Bug { reduced: finished, ..bug.clone() }, None);
        };
        let bug = Bug { shape: Shape::of(&evidence.case_text), reduced: finished, ..bug.clone() };
        self.write_finding(&Writer::acquire(&self.dir)?, target, &bug, evidence)
    }

    /// After a rebuild of the target: runs every crash again, and marks and returns those newly gone.
    pub fn recheck(&self, target: &Target) -> Result<Vec<Bug>> {
        let options = RunnerOptions { limits: self.limits, coverage: false, ..RunnerOptions::default() };
        let mut runner = Runner::new(target, options)?;
        let plain = Plain { target, limits: self.limits };
        let mut newly_gone = Vec::new();
        for bug in self.bugs()?.into_iter().filter(|bug| bug.signature.kind.is_crash()) {
            let text = bug.repro()?;
            let shows = |run: &Run| Signature::of_run(run).is_some_and(|now| now.is_same_bug(&bug.signature));
            let lives = runner.run(&[&text])?.iter().any(shows)
                || (!bug.gone && shows(&plain.run(&text)?))
                || (!bug.gone && bug.is_flaky() && plain.rate(&text, &bug.signature)?.crashes > 0);
            if lives == bug.gone {
                let bug = Bug { gone: !lives, ..bug };
                Writer::acquire(&self.dir)?.write(&bug, None)?;
                self.remember(&bug);
                newly_gone.extend(bug.gone.then_some(bug));
            }
        }
        Ok(newly_gone)
    }

    fn new_bug(
        &self,
        target: &Target,
        signature: Signature,
        case: &str,
        verifies: bool,
        seed: Option<u64>,
    ) -> Bug {
        Bug {
            folder: folders::path_of(&self.dir, &signature),
            signature,
            verifies,
            shape: Shape::of(case),
            seed,
            reduced: false,
            recipe: None,
            rate: None,
            gone: false,
            version: target.info().version.clone(),
            build: target.fingerprint().into(),
            found_at: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs()),
        }
    }

    fn write_crash(&self, writer: &Writer, target: &Target, bug: &Bug, repro: &str, run: &Run) -> Result<()> {
        let recipe = bug.recipe.clone().unwrap_or_else(|| Recipe::reproducer(repro));
        let command = issue::command(target, &[recipe.flags]);
        let report = issue::report(target, bug, &command, &recipe.program, &issue::crash_excerpt(run));
        writer.write(bug, Some(&Contents { repro, log: &issue::crash_log(run), report: &report }))?;
        self.remember(bug);
        Ok(())
    }

    fn write_finding(&self, writer: &Writer, target: &Target, bug: &Bug, evidence: &Evidence) -> Result<()> {
        let Evidence { case_text: repro, log, steps } = evidence;
        let (program, _) = crate::ir::split_case(repro)?;
        let report =
            issue::report(target, bug, &issue::command(target, steps), &program, &issue::log_excerpt(log));
        writer.write(bug, Some(&Contents { repro, log: &issue::capped(log), report: &report }))?;
        self.remember(bug);
        Ok(())
    }

    fn remember(&self, bug: &Bug) {
        let saved = (!bug.gone).then_some(bug.verifies);
        self.sightings().entry(bug.signature.clone()).or_default().saved = saved;
    }

    fn sightings(&self) -> MutexGuard<'_, FxHashMap<Signature, Sightings>> {
        self.sightings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
