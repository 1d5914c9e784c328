//! The bugs of earlier campaigns and reports, so that only new ones fail a CI job.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::{Signature, folders, inputs};
use crate::tool::{Runner, RunnerOptions, Target};

#[derive(Clone, Debug, Default)]
pub struct Known {
    by_message: FxHashMap<String, Vec<Signature>>,
}

impl Known {
    /// Takes the signatures that the files state, and those that their cases give on `target`, where the
    /// same crash may show under another function's name.
    pub fn load(target: &Target, paths: &[PathBuf]) -> Result<Known> {
        let mut known = Known::default();
        for path in paths {
            let mut loaded = inputs::read(target, path)?;
            let is_usable =
                folders::is_campaign(path) || !loaded.cases.is_empty() || !loaded.mentioned.is_empty();
            ensure!(is_usable, "{} holds no campaign, case or bug report", path.display());
            loaded.mentioned.into_iter().for_each(|signature| known.add(signature));
            loaded
                .cases
                .retain(|case| case.expected.as_ref().is_none_or(|expected| expected.kind.is_crash()));
            let mut runner =
                Runner::new(target, RunnerOptions { coverage: false, ..RunnerOptions::default() })?;
            let runs = runner.run(&loaded.cases.iter().map(|case| case.text.as_str()).collect::<Vec<_>>())?;
            for (case, run) in loaded.cases.iter().zip(&runs) {
                let is_as_before = |now: &Signature| {
                    case.expected
                        .as_ref()
                        .is_none_or(|before| (before.kind, &before.message) == (now.kind, &now.message))
                };
                Signature::of_run(run)
                    .filter(is_as_before)
                    .into_iter()
                    .for_each(|signature| known.add(signature));
            }
        }
        Ok(known)
    }

    pub fn contains(&self, signature: &Signature) -> bool {
        self.by_message
            .get(&signature.message)
            .is_some_and(|all| all.iter().any(|old| old.is_same_bug(signature)))
    }

    /// How many signatures there are.
    pub fn count(&self) -> usize {
        self.by_message.values().map(Vec::len).sum()
    }

    fn add(&mut self, signature: Signature) {
        let alike = self.by_message.entry(signature.message.clone()).or_default();
        if !alike.contains(&signature) {
            alike.push(signature);
        }
    }
}
