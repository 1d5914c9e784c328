//! The blocks that the campaign has reached: one file, which every worker merges with its own.

use std::fs::File;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::folder::Folder;
use crate::campaign::message::note;
use crate::tool::{Runner, Target};

const FILE: &str = "coverage";

#[derive(Serialize, Deserialize)]
pub struct SharedCoverage {
    fingerprint: String,
    /// Changes whenever coverage starts from nothing, which makes the corpus run again.
    pub epoch: u64,
    blocks: Vec<u8>,
}

impl SharedCoverage {
    /// The fingerprint of the build that the campaign last ran on.
    pub fn build_of(folder: &Folder) -> Option<String> {
        folder.peek(FILE).map(|saved: Self| saved.fingerprint)
    }

    /// Makes sure that the file is sound and is of this target.
    pub fn prepare(folder: &Folder, target: &Target, note: &dyn Fn(&str)) -> Result<()> {
        match folder.load::<Self>(FILE, note)? {
            Some(saved) if saved.fingerprint == target.fingerprint() => return Ok(()),
            Some(_) => note("the target has changed, so coverage is rebuilt from the corpus"),
            None => {}
        }
        let epoch = libafl_bolts::current_nanos();
        folder.save(FILE, &Self { fingerprint: target.fingerprint().into(), epoch, blocks: Vec::new() })
    }

    /// Gives the runner the blocks of the file, and the file those of the runner. Call it only when
    /// the cases that reached them are saved.
    pub fn merge(folder: &Folder, runner: &mut Runner) -> Result<Self> {
        let lock = File::open(folder.state(""))?;
        lock.lock()?;
        let missing = || format!("{} was lost while the campaign ran", folder.state(FILE).display());
        let mut shared: Self = folder.load(FILE, &note)?.with_context(missing)?;
        let Some(coverage) = runner.coverage_mut() else { return Ok(shared) };
        // A new file has no blocks yet, and what is of another build gets replaced.
        let _ = coverage.restore(&shared.blocks);
        let blocks = coverage.save();
        if blocks != shared.blocks {
            shared.blocks = blocks;
            folder.save(FILE, &shared)?;
        }
        Ok(shared)
    }
}
