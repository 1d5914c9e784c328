//! How a campaign went over time: what it writes to `progress.json`, and `report.html` plots.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::support::files::write_atomically;

const FILE: &str = "progress.json";
/// More points than a plot has pixels add nothing.
const MAX_SAMPLES: usize = 600;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    /// The target's name and version.
    pub target: String,
    /// Oldest first. Add to it with [`Progress::push`].
    pub history: Vec<Sample>,
}

/// Totals since the campaign first started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub seconds: f64,
    pub runs: u64,
    /// Runs whose program verified.
    pub valid: u64,
    pub blocks: u64,
    pub corpus: u64,
    /// Distinct crashes.
    pub crashes: u64,
    pub findings: u64,
}

impl Progress {
    /// Adds the latest totals, and thins out the history evenly so that it stays bounded.
    pub fn push(&mut self, sample: Sample) {
        let spacing = sample.seconds / MAX_SAMPLES as f64;
        if matches!(self.history[..], [.., before, last] if last.seconds - before.seconds < spacing) {
            self.history.pop();
        }
        self.history.push(sample);
        if self.history.len() > MAX_SAMPLES {
            let mut next = 0.0;
            self.history.retain(|kept| {
                let is_due = kept.seconds >= next;
                if is_due {
                    next = kept.seconds + 2.0 * spacing;
                }
                is_due || *kept == sample
            });
        }
    }

    /// What the campaign in `dir` last saved; empty if it has saved nothing yet.
    pub fn load(dir: &Path) -> Result<Progress> {
        let path = dir.join(FILE);
        match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Progress::default()),
            bytes => {
                serde_json::from_slice(&bytes?).with_context(|| format!("{} is damaged", path.display()))
            }
        }
    }

    pub fn save(&self, dir: &Path) -> Result<()> {
        write_atomically(&dir.join(FILE), &serde_json::to_vec(self)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_history_stays_bounded_even_and_current() {
        let mut progress = Progress::default();
        for second in 0..100_000 {
            progress.push(Sample { seconds: second as f64, runs: second, ..Sample::default() });
        }
        let history = &progress.history;
        assert!((200..=MAX_SAMPLES).contains(&history.len()), "{}", history.len());
        assert_eq!((history[0].runs, history[history.len() - 1].runs), (0, 99_999));
        assert!(history.windows(2).all(|pair| pair[1].seconds - pair[0].seconds < 1000.0));
    }
}
