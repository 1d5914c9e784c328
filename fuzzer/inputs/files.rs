//! Finding the files that hold cases, and telling what kind each is.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::loaded::{Input, Loaded};
use super::{lit, report};
use crate::bugs::{self, RECORD_FILE, REPRO_FILE};
use crate::ir::{self, RawCase, ToolStep};
use crate::tool::diagnostic::first_error;
use crate::tool::{Limits, Outcome, Target, opt};

const REPORT_EXTENSIONS: [&str; 5] = ["txt", "md", "html", "htm", "eml"];

/// The campaign folder that `path` is, or lies in: as one of its folders, a bug, a bug's file or a corpus file.
pub fn campaign_around(path: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    let campaign = path.ancestors().take(4).find(|folder| bugs::is_campaign(folder))?;
    let is_its_own = |name| path.starts_with(campaign.join(name));
    (path == campaign || [bugs::CRASHES, bugs::FINDINGS, "corpus"].into_iter().any(is_its_own))
        .then(|| campaign.into())
}

/// The cases at `path` as they are written, in any syntax. Only bytecode goes to the target, to be printed.
pub fn read(target: &Target, path: &Path) -> Result<Loaded> {
    let (mut loaded, campaigns) = read_beside_campaigns(target, path)?;
    for campaign in campaigns {
        loaded.extend(read(target, &campaign)?);
    }
    Ok(loaded)
}

/// The same, but campaign folders below `path` are only listed.
pub fn read_beside_campaigns(target: &Target, path: &Path) -> Result<(Loaded, Vec<PathBuf>)> {
    std::fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (mut loaded, mut campaigns) = (Loaded::default(), Vec::new());
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    // lit leaves this beside the tests that it has run.
    let mut walk = walk.filter_entry(|entry| entry.file_name() != ".lit_test_times.txt");
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                loaded.skip(
                    &error.path().unwrap_or(path).display().to_string(),
                    format!("unreadable: {error}"),
                );
                continue;
            }
        };
        let (path, name) = (entry.path(), entry.path().display().to_string());
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_wanted = entry.depth() == 0
            || matches!(&*extension, "mlir" | "mlirbc")
            || REPORT_EXTENSIONS.contains(&&*extension);
        let outcome = if !entry.file_type().is_dir() {
            if is_wanted { read_file(target, path, &name, extension == "mlir", &mut loaded) } else { Ok(()) }
        } else if path.join(RECORD_FILE).exists() {
            walk.skip_current_dir();
            read_bug(target, path, &name, &mut loaded)
        } else {
            let is_in_campaign = entry.depth() > 0 && path.parent().is_some_and(bugs::is_campaign);
            if is_in_campaign && !path.ends_with(bugs::CRASHES) && !path.ends_with(bugs::FINDINGS) {
                walk.skip_current_dir();
            } else if entry.depth() > 0 && !is_in_campaign && bugs::is_campaign(path) {
                walk.skip_current_dir();
                campaigns.push(path.into());
            }
            Ok(())
        };
        if let Err(error) = outcome {
            loaded.skip(&name, format!("{error:#}"));
        }
    }
    Ok((loaded, campaigns))
}

fn read_file(target: &Target, path: &Path, name: &str, is_mlir: bool, loaded: &mut Loaded) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    if path.ends_with(REPRO_FILE) && folder.join(RECORD_FILE).exists() {
        return read_bug(target, folder, name, loaded);
    } else if path.ends_with("report.html") && bugs::is_campaign(folder) {
        return Ok(());
    }
    let bytes = ir::read_bytes(path).context("unreadable")?;
    if bytes.starts_with(ir::BYTECODE_MAGIC) {
        return lit::read(name, &print_bytecode(target, bytes)?, target, loaded);
    }
    let text = ir::text_of(&bytes, path).context("unreadable")?;
    if is_mlir { lit::read(name, &text, target, loaded) } else { report::read(name, &text, target, loaded) }
}

/// With its reproducer, which is printed and not run.
fn print_bytecode(target: &Target, bytes: Vec<u8>) -> Result<String> {
    let case = RawCase::new(bytes, [ToolStep::new(opt::NAME, &[opt::PRINT_GENERIC])]);
    let run = target.run_plain(&case, Limits::default())?;
    match run.outcome {
        Outcome::Fine => Ok(run.printed().into()),
        Outcome::Refused => bail!("{}", run.stderr),
        Outcome::Crash { .. } => {
            bail!("the target crashed reading the program: {}", first_error(&run.stderr))
        }
        Outcome::Timeout | Outcome::OutOfMemory => {
            bail!("the target needs too much time or memory to read it")
        }
        _ => bail!("the target rejects the program: {}", first_error(&run.stderr)),
    }
}

fn read_bug(target: &Target, folder: &Path, name: &str, loaded: &mut Loaded) -> Result<()> {
    let bug = bugs::read(folder).context("damaged")?;
    // A bug that was gone and is back is a regression, and so is news.
    if !bug.is_gone() {
        loaded.mentioned.extend(bug.signatures().cloned());
    }
    let (case, claim) = (bug.case()?, Some(bug.claim(target)));
    loaded
        .add(target, Input { name: name.into(), case, claim, was_gone: bug.is_gone(), left_out: Vec::new() });
    Ok(())
}
