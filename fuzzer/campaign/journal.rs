//! Keeps the campaign's figures, and the files that show them: `stats.json` and `report.html`.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::message::Message;
use super::metrics::Metrics;
use super::plan::Plan;
use super::stats::Stats;
use super::store::checkpoint::corpus_files;
use super::store::folder::{Folder, LEARNED_FILE, STATS_FILE};
use crate::bugs::{self, Bug};
use crate::oracle::Signature;
use crate::report::html;
use crate::support::files::write_atomically;
use crate::tool::Target;

const SAVE_PERIOD: Duration = Duration::from_secs(1);
const PUBLISH_PERIOD: Duration = Duration::from_secs(5);
/// Writing the page reads every bug, so it is put off until it costs half a percent.
const PAUSE_PER_PAGE_TIME: u32 = 200;

pub struct Journal {
    pub stats: Stats,
    folder: Folder,
    metrics: Option<Metrics>,
    jobs: usize,
    seed: u64,
    /// The bugs that the folder held, and that were not gone, when the journal was opened.
    old_bugs: HashSet<Signature>,
    last_tick: Instant,
    next_save: Instant,
    next_stats: Instant,
    next_page: Instant,
}

impl Journal {
    pub fn open(folder: &Folder, plan: &Plan, seed: u64, note: &dyn Fn(&str)) -> Result<Self> {
        let now = Instant::now();
        let mut journal = Self {
            stats: folder.load(STATS_FILE, note)?.unwrap_or_default(),
            folder: folder.clone(),
            metrics: plan.prometheus.map(Metrics::on_port).transpose()?,
            jobs: plan.jobs,
            seed,
            old_bugs: HashSet::new(),
            last_tick: now,
            next_save: now,
            next_stats: now,
            next_page: now + PUBLISH_PERIOD,
        };
        journal.old_bugs = journal.count_bugs()?.into_iter().map(|bug| bug.signature).collect();
        Ok(journal)
    }

    /// Sets the counts of bugs from the folder, and gives those that are not gone.
    fn count_bugs(&mut self) -> Result<Vec<Bug>> {
        let mut bugs = bugs::list(self.folder.root())?.bugs;
        self.stats.crashes = bugs.iter().filter(|bug| bug.signature.kind.is_crash()).count() as u64;
        self.stats.findings = bugs.len() as u64 - self.stats.crashes;
        bugs.retain(|bug| !bug.is_gone());
        Ok(bugs)
    }

    pub fn begin_shift(&mut self, target: &Target) -> Result<()> {
        self.stats.shifts += 1;
        self.stats.progress.target = format!("{} {}", target.path().display(), target.info().version);
        self.last_tick = Instant::now();
        self.folder.save(STATS_FILE, &self.stats)
    }

    pub fn take(&mut self, message: Message) {
        match message {
            Message::Crash(title) => {
                self.stats.crashes += 1;
                self.stats.add_find(title);
            }
            Message::Finding(title) => {
                self.stats.findings += 1;
                self.stats.add_find(title);
            }
            Message::Progress { since_last, levels } => {
                self.stats.tally.absorb(&since_last);
                self.stats.levels = levels.unwrap_or(self.stats.levels);
            }
            Message::Note(_) | Message::Error(_) => {}
        }
    }

    /// Moves the clock on, and writes what is due.
    pub fn tick(&mut self) -> Result<()> {
        let now = Instant::now();
        self.stats.seconds += (now - std::mem::replace(&mut self.last_tick, now)).as_secs_f64();
        if now >= self.next_save {
            self.next_save = now + SAVE_PERIOD;
            self.stats.progress.push(self.stats.now());
            self.folder.save(STATS_FILE, &self.stats)?;
            if let Some(metrics) = &mut self.metrics {
                metrics.publish(&self.stats)?;
            }
        }
        if now >= self.next_stats {
            self.next_stats = now + PUBLISH_PERIOD;
            self.write_stats()?;
        }
        if now >= self.next_page {
            html::write(self.folder.root(), &self.stats.progress)?;
            self.next_page = now + PUBLISH_PERIOD.max(now.elapsed() * PAUSE_PER_PAGE_TIME);
        }
        Ok(())
    }

    fn write_stats(&self) -> Result<()> {
        let mut json = self.stats.to_json();
        json["jobs"] = self.jobs.into();
        json["seed"] = self.seed.into();
        // A damaged summary is no loss: the next checkpoint brings another.
        if let Some(learned) = self.folder.load::<String>(LEARNED_FILE, &|_| {})? {
            json["learned"] = serde_json::from_str(&learned)?;
        }
        write_atomically(&self.folder.root().join("stats.json"), format!("{json:#}\n").as_bytes())?;
        self.stats.progress.save(self.folder.root())
    }

    /// Brings every file up to date, and gives the bugs that are new, or back, since the journal was opened.
    pub fn close(&mut self) -> Result<Vec<Bug>> {
        let mut bugs = self.count_bugs()?;
        bugs.retain(|bug| !self.old_bugs.contains(&bug.signature));
        self.stats.levels.corpus = corpus_files(&self.folder)?.len() as u64;
        let now = Instant::now();
        (self.next_save, self.next_stats, self.next_page) = (now, now, now);
        self.tick()?;
        Ok(bugs)
    }
}
