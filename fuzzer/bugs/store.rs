//! The bugs of a campaign: one folder each, shared by all its workers, and kept alike for every oracle.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::bug::{Bug, Build, REPORT_FILE, REPRO_FILE, Sighting};
use super::folders::{self, Contents, Writer};
use super::ledger::{Ledger, Standing};
use super::shape::Shape;
use super::verdict::Verdict;
use super::{evidence, log};
use crate::ir::{self, RawCase};
use crate::oracle::{Doubt, Failure, Lab, Pace, Signature};
use crate::support::files;
use crate::tool::{Run, Target};

/// Makes the text of `report.md`, from a bug, its case, and the run that shows it.
pub type ReportWriter = fn(&Target, &Bug, &RawCase, &Run) -> String;

/// What became of a failure that was offered to the store.
#[derive(Debug)]
pub enum Recorded {
    New(Box<Bug>),
    Known,
    /// A known bug got a sample whose program verifies, or one that shows it where the old one no longer did.
    Improved(Box<Bug>),
    /// Its oracle could not make sure of it.
    Unconfirmed,
}

pub struct BugStore {
    dir: PathBuf,
    report: ReportWriter,
    ledger: Ledger,
    seed_options: Vec<String>,
    damaged: Vec<String>,
}

impl BugStore {
    /// Opens or creates `crashes/` and `findings/` in `dir`. Sets damaged bug folders aside, and rewrites the
    /// records of an older format one by one, so that a kill leaves each in one format or the other.
    pub fn open(dir: &Path, report: ReportWriter) -> Result<BugStore> {
        for folder in [folders::CRASHES, folders::FINDINGS].map(|name| dir.join(name)) {
            std::fs::create_dir_all(&folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        let writer = Writer::acquire(dir)?;
        files::remove_partial_files(dir)?;
        let listing = folders::list(dir)?;
        let set_aside = |(folder, reason): &(PathBuf, String)| {
            let place = files::set_aside(dir, folder)?;
            Ok(format!("{} is damaged ({reason}); moved to {}", folder.display(), place.display()))
        };
        let damaged = listing.damaged.iter().map(set_aside).collect::<Result<_>>()?;
        let ledger = Ledger::default();
        for bug in &listing.bugs {
            if bug.is_of_older_format {
                writer.write(bug, None)?;
            }
            ledger.remember(bug);
        }
        Ok(BugStore { dir: dir.into(), report, ledger, seed_options: Vec::new(), damaged })
    }

    /// Sets the options that `mlirfuzz --seed N` needs to make the cases that are recorded with a seed.
    pub fn with_seed_options(self, seed_options: Vec<String>) -> BugStore {
        BugStore { seed_options, ..self }
    }

    /// A message for each folder that [`BugStore::open`] set aside.
    pub fn damaged(&self) -> &[String] {
        &self.damaged
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The bug as it is on disk now, whichever worker saved it.
    pub fn get(&self, signature: &Signature) -> Option<Bug> {
        let parent = self.dir.join(folders::folder_of(signature.kind));
        let named = signature.folder_names().map(|name| parent.join(name));
        let bug =
            named.chain(self.ledger.folder(signature)).find_map(|folder| folders::read(&folder).ok())?;
        self.ledger.remember(&bug);
        Some(bug)
    }

    /// Crashes, then findings, of all workers. Reads every folder.
    pub fn bugs(&self) -> Result<Vec<Bug>> {
        Ok(folders::list(&self.dir)?.bugs)
    }

    /// The bugs that the reducer has not finished with: crashes first, and of them those on valid input.
    pub fn unreduced(&self) -> Result<Vec<Bug>> {
        let mut bugs = self.bugs()?;
        bugs.retain(|bug| !bug.reduced && !bug.is_gone());
        bugs.sort_by_key(|bug| (!bug.signature.kind.is_crash(), !bug.verifies));
        Ok(bugs)
    }

    /// Offers a failure. A known one costs a look-up; a new one is confirmed and saved.
    pub fn offer(&self, lab: &mut Lab, failure: Failure, seed: Option<u64>) -> Result<Recorded> {
        match self.ledger.offer(&failure) {
            Standing::WorthConfirming => self.confirm_and_save(lab, failure, seed),
            Standing::Known => Ok(Recorded::Known),
            Standing::Doubted => Ok(Recorded::Unconfirmed),
        }
    }

    /// The rest of [`BugStore::offer`], for a failure that the ledger has found worth confirming.
    pub fn confirm_and_save(&self, lab: &mut Lab, seen: Failure, seed: Option<u64>) -> Result<Recorded> {
        // Another worker may have saved it.
        if self.get(&seen.signature).is_some() && self.ledger.has_as_good(&seen) {
            return Ok(Recorded::Known);
        }
        let Some(failure) = seen.signature.kind.oracle().confirm(lab, seen)? else {
            return Ok(Recorded::Unconfirmed);
        };
        let verifies = evidence::verifies(lab, &failure)?;
        let writer = Writer::acquire(&self.dir)?;
        let old = self.get(&failure.signature);
        if old.as_ref().is_some_and(|old| old.still_happens() && old.verifies >= verifies) {
            return Ok(Recorded::Known);
        }
        let is_new = old.is_none();
        let mut bug = old.unwrap_or_else(|| self.new_bug(&failure.signature));
        (bug.seed, bug.seed_options) = (seed, seed.map(|_| self.seed_options.clone()));
        (bug.reduced, bug.rate) = (false, None);
        bug.set_sample(lab.target, &failure, verifies)?;
        self.write(&writer, lab.target, &bug, &failure)?;
        Ok(if is_new { Recorded::New(bug.into()) } else { Recorded::Improved(bug.into()) })
    }

    /// Makes a smaller case the bug's own, if it shows the bug in plain processes and verifies where the old one
    /// did; says whether it did. With `finished`, the bug counts as reduced either way, and gets its readable
    /// command and its rate.
    pub fn replace_case(&self, lab: &mut Lab, bug: &Bug, smaller: &RawCase, finished: bool) -> Result<bool> {
        let signature = bug.signature_on(lab.target);
        let confirm = |lab: &mut Lab, case: &RawCase| -> Result<Option<(Failure, bool)>> {
            let Some(failure) = evidence::confirmed(lab, case, signature)? else { return Ok(None) };
            let verifies = evidence::verifies(lab, &failure)?;
            Ok((verifies >= bug.verifies).then_some((failure, verifies)))
        };
        let mut confirmed = confirm(lab, smaller)?;
        let is_replaced = confirmed.is_some();
        if !is_replaced && !finished {
            return Ok(false);
        } else if !is_replaced {
            confirmed = confirm(lab, &bug.case()?)?;
        }
        let mut new = Bug { reduced: finished, ..bug.clone() };
        let Some((failure, verifies)) = confirmed else {
            self.mark_as_flaky(lab, new)?;
            return Ok(false);
        };
        new.set_sample(lab.target, &failure, verifies)?;
        if finished {
            new.recipe = evidence::readable_recipe(lab, &failure, verifies)?;
            if signature.kind.is_chancy || !is_replaced || new.recipe.is_none() {
                new.rate = Some(evidence::rate(lab, &failure.case, signature)?);
            }
        }
        let writer = Writer::acquire(&self.dir)?;
        // Another worker may have found a better sample meanwhile.
        if self.get(&bug.signature).is_some_and(|now| now.verifies && !verifies) {
            return Ok(false);
        }
        self.write(&writer, lab.target, &new, &failure)?;
        Ok(is_replaced)
    }

    /// For a bug whose own case has failed to show it. Its report cannot be written anew, and gets a note.
    fn mark_as_flaky(&self, lab: &mut Lab, mut bug: Bug) -> Result<()> {
        // Only on a build that has shown it does that make it flaky.
        let has_shown_it = bug.sighting_on(lab.target).is_some_and(|seen| seen.verdict.happens());
        ensure!(has_shown_it, "it does not happen on this target");
        bug.rate = Some(evidence::rate(lab, &bug.case()?, bug.signature_on(lab.target))?);
        Writer::acquire(&self.dir)?.write(&bug, None)?;
        let report = bug.folder.join(REPORT_FILE);
        files::write_atomically(
            &report,
            format!("{}\n{}", ir::read_text(&report)?, bug.flaky_note()).as_bytes(),
        )
    }

    /// The bugs that were last run on another build than this.
    pub fn unchecked(&self, target: &Target) -> Result<Vec<Bug>> {
        let mut bugs = self.bugs()?;
        bugs.retain(|bug| {
            bug.builds.last().is_none_or(|last| last.build.fingerprint != target.fingerprint())
        });
        Ok(bugs)
    }

    /// Runs a bug on the lab's target, and records what that build shows of it.
    pub fn recheck(&self, lab: &mut Lab, bug: &mut Bug) -> Result<Verdict> {
        let claim = bug.claim(lab.target);
        let mut verdict = match bug.case() {
            Err(error) => Verdict::CannotBeTold { doubt: Doubt::Because(format!("{error:#}")) },
            // Most bugs outlive a rebuild, and that is quickly shown. To claim a change takes plain processes.
            Ok(case) => match claim.test_once(lab, &case)? {
                quick @ (Verdict::Happens { renamed: None } | Verdict::CannotBeTold { .. }) => quick,
                _ => lab.at(Pace::Alone, |lab| claim.test(lab, &case))?,
            },
        };
        if let Verdict::Happens { renamed } = &mut verdict {
            *renamed = Some(renamed.take().unwrap_or(claim.signature)).filter(|now| *now != bug.signature);
        }
        let writer = Writer::acquire(&self.dir)?;
        // It may have been reduced meanwhile.
        if let Ok(now) = folders::read(&bug.folder) {
            *bug = now;
        }
        bug.add_sighting(Sighting { build: Build::of(lab.target), verdict: verdict.clone() });
        writer.write(bug, None)?;
        self.ledger.remember(bug);
        Ok(verdict)
    }

    fn new_bug(&self, signature: &Signature) -> Bug {
        Bug {
            folder: self.dir.join(folders::folder_of(signature.kind)).join(signature.folder_name()),
            is_of_older_format: false,
            signature: signature.clone(),
            input: REPRO_FILE.into(),
            steps: Vec::new(),
            target_args: Vec::new(),
            verifies: false,
            shape: Shape::default(),
            seed: None,
            seed_options: None,
            reduced: false,
            recipe: None,
            rate: None,
            found_at: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs()),
            builds: Vec::new(),
            stack: Vec::new(),
        }
    }

    fn write(&self, writer: &Writer, target: &Target, bug: &Bug, failure: &Failure) -> Result<()> {
        let report = (self.report)(target, bug, &failure.case, &failure.run);
        let contents = Contents { input: &failure.case.input, log: &log::of(&failure.run), report: &report };
        writer.write(bug, Some(&contents))?;
        self.ledger.remember(bug);
        Ok(())
    }
}
