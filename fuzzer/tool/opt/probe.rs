//! Asking an opt tool what it offers.

use anyhow::{Result, bail};
use regex::Regex;

use super::flags::generic_step;
use super::help;
use crate::ir::{Anchor, CaseText, PassInfo, Pipeline, RawCase, Step};
use crate::tool::diagnostic::cause;
use crate::tool::kind::{Inquiry, TargetInfo};
use crate::tool::outcome::Run;

const OLDEST_MLIR: u32 = 19;

/// Learns all but the anchors of passes, for which see [`anchor_question`].
pub fn describe(tool: &dyn Inquiry) -> Result<TargetInfo> {
    let name = tool.path().display();
    let about = tool.ask("--version")?.printed().into_owned();
    let found = Regex::new(r"LLVM version ((\d+)\S*)")?.captures(&about);
    // A downstream tool may print only a version of its own.
    let (version, major) =
        found.map_or(("unknown".into(), 0), |found| (found[1].into(), found[2].parse().unwrap_or(0)));
    let asked = tool.ask("--help")?;
    let help = asked.printed();
    if !help.contains("--pass-pipeline") {
        bail!("{name} is not an MLIR opt tool: its --help has no --pass-pipeline{}", cause(&asked.stderr));
    }
    if (1..OLDEST_MLIR).contains(&major) || !help.contains("--output-split-marker") {
        bail!("{name} is too old (version {version}): MLIR {OLDEST_MLIR} or later is needed");
    }
    let asked = tool.ask("--show-dialects")?;
    let listing = asked.printed();
    let Some((_, dialects)) = listing.split_once("Available Dialects:") else {
        bail!("{name} does not list its dialects{}", cause(&asked.stderr));
    };
    let dialects =
        dialects.split([',', ' ', '\n']).filter(|name| !name.is_empty()).map(String::from).collect();
    let assertions = about.contains("with assertions");
    Ok(TargetInfo { version, major, assertions, dialects, passes: help::passes(&help) })
}

/// A case that schedules `pass` on nested modules, of which it has none. The pass never runs, but the target
/// objects if it could not.
pub fn anchor_question(pass: &PassInfo) -> RawCase {
    let step = Step { anchors: vec!["builtin.module".into()], ..Step::new(&pass.name) };
    CaseText::new("module {}", Pipeline { steps: vec![step] }).under([generic_step()])
}

pub fn anchor_from(answer: &Run) -> Anchor {
    match answer.stderr.split_once("' restricted to '").and_then(|(_, rest)| rest.split_once('\'')) {
        Some((op, _)) => Anchor::Op(op.into()),
        None if answer.stderr.contains("unable to schedule pass") => Anchor::Interface,
        None => Anchor::Any,
    }
}
