//! `mlirfuzz replay`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::options::JobOptions;
use super::output::{Status, note, print};
use super::remembered::TriageOptions;
use crate::bugs;
use crate::inputs::replay::{Replayed, replay};
use crate::inputs::{self, Input, Loaded};
use crate::support::text::{count, one_line};
use crate::tool::{Limits, Target};

const EXAMPLES: &str = "\
Examples:
  mlirfuzz replay campaign                 which of a campaign's bugs are still there
  mlirfuzz replay issue.txt                a bug report, as HTML mail, Markdown or plain text
  mlirfuzz replay mlir/test/Dialect/Tosa   lit tests, with the passes of their RUN lines

Only passes are taken from a command in a file; the command itself is never run.
Exit status: 0 nothing failed, 1 something did, 2 there was nothing to run.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Cases, lit tests, bug reports, campaign folders, or folders of these
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    options: TriageOptions,
}

/// The cases of one campaign, or of none, and what they run on.
struct Group {
    campaign: Option<PathBuf>,
    target: Target,
    limits: Limits,
    loaded: Loaded,
}

pub fn run(args: Args) -> Result<Status> {
    let mut groups = Vec::new();
    for path in &args.paths {
        read(&args.options, path, &mut groups)?;
    }
    let mut tally = BTreeMap::new();
    for skipped in groups.iter().flat_map(|group| &group.loaded.skipped) {
        note(&one_line(&format!("{}: skipped: {}", skipped.name, skipped.reason)));
        *tally.entry("skipped").or_insert(0) += 1;
    }
    let cases: usize = groups.iter().map(|group| group.loaded.cases.len()).sum();
    let is_clean_campaign = tally.is_empty() && args.paths.iter().all(|path| bugs::is_campaign(path));
    ensure!(cases > 0 || is_clean_campaign, "there is no case to replay");
    let mut status = Status::Done;
    for Group { target, limits, loaded, .. } in &groups {
        replay(target, &loaded.cases, *limits, args.jobs.count(), |input, replayed| {
            *tally.entry(replayed.label()).or_insert(0) += 1;
            if replayed.is_failure() {
                status = Status::Failed;
            }
            print(&describe(input, &replayed))
        })?;
    }
    let parts: String = tally.iter().map(|(label, number)| format!("; {label}: {number}")).collect();
    note(&format!("{}{parts}", count(cases, "case")));
    Ok(status)
}

/// Adds the cases at `path` to the groups of their campaigns, since each campaign has its own target.
fn read(options: &TriageOptions, path: &Path, groups: &mut Vec<Group>) -> Result<()> {
    let campaign = inputs::campaign_around(path);
    let index = match groups.iter().position(|group| group.campaign == campaign) {
        Some(index) => index,
        None => {
            let (target, settled) = options.open(campaign.as_deref())?;
            groups.push(Group {
                campaign,
                target,
                limits: settled.options.limits.limits(),
                loaded: Loaded::default(),
            });
            groups.len() - 1
        }
    };
    let (loaded, campaigns) = inputs::read_beside_campaigns(&groups[index].target, path)?;
    groups[index].loaded.extend(loaded);
    campaigns.iter().try_for_each(|campaign| read(options, campaign, groups))
}

/// The verdict, and whatever helps to explain one that differs from the file's.
fn describe(input: &Input, replayed: &Replayed) -> String {
    let mut lines = vec![format!("{}: {replayed}", input.name)];
    if !replayed.verdict.happens() {
        if let Some(stated) = &replayed.stated {
            lines.push(format!("  it was: {stated}"));
        }
        if !input.left_out.is_empty() {
            lines.push(format!("  left out, as no pass of this target: {}", input.left_out.join(" ")));
        }
    }
    lines.iter().map(|line| one_line(line) + "\n").collect()
}
