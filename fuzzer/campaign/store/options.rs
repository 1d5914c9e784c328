//! The target and options that a campaign was last run with: `options.json`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::folder::{Folder, STATS_FILE};
use super::shared_coverage::SharedCoverage;
use crate::bugs;
use crate::campaign::stats::Stats;
use crate::ir::read_text;
use crate::support::files::write_atomically;

const FILE: &str = "options.json";

/// The values of each option, by its name on the command line. Nothing in it has been checked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedOptions(pub BTreeMap<String, Vec<String>>);

impl SavedOptions {
    pub const TOOL: &str = "mlir-opt";
    pub const TOOL_ARGS: &str = "target-arg";

    /// Whether an option says which tool runs, or with what arguments.
    pub fn is_of_target(name: &str) -> bool {
        name == Self::TOOL || name == Self::TOOL_ARGS
    }

    /// Changes nothing. A folder that has not been fuzzed has none.
    pub fn load(folder: &Folder) -> Result<SavedOptions> {
        let path = folder.root().join(FILE);
        if !path.exists() {
            return Ok(Self::recover(folder).unwrap_or_default());
        }
        serde_json::from_str(&read_text(&path)?).with_context(|| format!("{} is damaged", path.display()))
    }

    /// A folder of format 1 saved no options, but its figures name its tool, and its bugs that tool's arguments.
    fn recover(folder: &Folder) -> Option<SavedOptions> {
        let stats: Stats = folder.peek(STATS_FILE)?;
        let (tool, _version) = stats.progress.target.rsplit_once(' ')?;
        let mut options = BTreeMap::from([(Self::TOOL.into(), vec![tool.into()])]);
        let build = SharedCoverage::build_of(folder);
        let bugs = bugs::list(folder.root()).unwrap_or_default().bugs;
        let is_of_last_build =
            |bug: &bugs::Bug| bug.builds.first().map(|seen| &seen.build.fingerprint) == build.as_ref();
        if let Some(bug) = bugs.into_iter().find(|bug| is_of_last_build(bug) && !bug.target_args.is_empty()) {
            options.insert(Self::TOOL_ARGS.into(), bug.target_args);
        }
        Some(SavedOptions(options))
    }

    pub(in crate::campaign) fn save(&self, folder: &Folder) -> Result<()> {
        write_atomically(&folder.root().join(FILE), (serde_json::to_string_pretty(self)? + "\n").as_bytes())
    }

    /// As arguments of a command.
    pub fn words(&self) -> Vec<String> {
        let words_of = |(name, values): (&String, &Vec<String>)| {
            Vec::from_iter(values.iter().map(|value| format!("--{name}={value}")))
        };
        self.0.iter().flat_map(words_of).collect()
    }

    /// Those of the options whose names pass the test.
    pub fn only(&self, is_wanted: impl Fn(&str) -> bool) -> SavedOptions {
        SavedOptions(self.0.clone().into_iter().filter(|(name, _)| is_wanted(name)).collect())
    }
}
