//! Cases from users' files: cases, lit tests, bug reports, campaign folders, and folders of these.

mod command;
mod lit;
mod report;
mod seeds;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use self::command::Invocation;
pub use self::seeds::load;
use super::bug::{RECORD_FILE, REPRO_FILE};
use super::{Signature, folders};
use crate::ir::{self, PassInfo};
use crate::tool::Target;

/// Starts the line on which an exported test names its bug.
pub(super) const SIGNATURE_COMMENT: &str = "// mlirfuzz-signature: ";
const BYTECODE_MAGIC: &[u8] = b"ML\xefR";
const REPORT_EXTENSIONS: [&str; 5] = ["txt", "md", "html", "htm", "eml"];

/// A case in the one-file format, with a pipeline that is safe to run.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub text: String,
    /// The failure that its file says it gives.
    pub expected: Option<Signature>,
    /// Flags of its command that were left out, as they are no pass of the target.
    pub ignored_flags: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Skipped {
    pub name: String,
    /// A cause shared by many, then perhaps a colon and the particulars.
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct Loaded {
    pub cases: Vec<Input>,
    pub skipped: Vec<Skipped>,
    /// The bugs that the files tell of, whether or not they hold a case that can be run.
    pub mentioned: Vec<Signature>,
}

/// The cases at `path` as they are written, in any syntax. Only bytecode goes to the target, to be printed.
pub fn read(target: &Target, path: &Path) -> Result<Loaded> {
    std::fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
    let passes = &target.info().passes;
    let mut loaded = Loaded::default();
    let mut walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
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
            read_bug(path, &name, passes, &mut loaded)
        } else {
            let is_in_campaign = entry.depth() > 0 && path.parent().is_some_and(folders::is_campaign);
            if is_in_campaign && !path.ends_with(folders::CRASHES) && !path.ends_with(folders::FINDINGS) {
                walk.skip_current_dir();
            }
            Ok(())
        };
        if let Err(error) = outcome {
            loaded.skip(&name, format!("{error:#}"));
        }
    }
    Ok(loaded)
}

fn read_file(target: &Target, path: &Path, name: &str, is_mlir: bool, loaded: &mut Loaded) -> Result<()> {
    let (folder, passes) = (path.parent().unwrap_or(path), &target.info().passes);
    if path.ends_with(REPRO_FILE) && folder.join(RECORD_FILE).exists() {
        return read_bug(folder, name, passes, loaded);
    } else if path.ends_with(super::html::FILE) && folders::is_campaign(folder) {
        return Ok(());
    }
    let bytes = ir::read_bytes(path).context("unreadable")?;
    if bytes.starts_with(BYTECODE_MAGIC) {
        return lit::read(name, &target.to_generic(&bytes)?, passes, loaded);
    }
    let text = ir::text_of(&bytes, path).context("unreadable")?;
    if is_mlir { lit::read(name, &text, passes, loaded) } else { report::read(name, &text, passes, loaded) }
}

fn read_bug(folder: &Path, name: &str, passes: &[PassInfo], loaded: &mut Loaded) -> Result<()> {
    let bug = folders::read(folder).context("damaged")?;
    // A bug that was gone and is back is a regression, and so is news.
    loaded.mentioned.extend((!bug.gone).then(|| bug.signature.clone()));
    loaded.add(name.into(), &bug.repro()?, &Invocation::default(), Some(bug.signature), passes);
    Ok(())
}

/// Refuses a case whose passes, or those that a script in it names, would write files or start programs.
pub fn check_safe(case_text: &str, passes: &[PassInfo]) -> Result<()> {
    let (program, pipeline) = ir::split_case(case_text)?;
    pipeline.check_safe(passes).context("its pipeline is refused")?;
    ir::Pipeline::check_script_safe(&program, passes).context("its transform script is refused")
}

impl Loaded {
    /// How many were skipped for each cause, the commonest first, with an example.
    pub fn skips_by_cause(&self) -> Vec<(usize, &str, &Skipped)> {
        let mut causes = BTreeMap::new();
        for skipped in &self.skipped {
            let cause = skipped.reason.split(':').next().unwrap_or_default();
            causes.entry(cause).or_insert((0, cause, skipped)).0 += 1;
        }
        let mut causes: Vec<_> = causes.into_values().collect();
        causes.sort_by_key(|(count, ..)| std::cmp::Reverse(*count));
        causes
    }

    fn skip(&mut self, name: &str, reason: String) {
        self.skipped.push(Skipped { name: name.into(), reason });
    }

    /// Adds a program with its own pipeline, or else that of the command.
    fn add(
        &mut self,
        name: String,
        part: &str,
        command: &Invocation,
        expected: Option<Signature>,
        passes: &[PassInfo],
    ) {
        let case_text = || -> Result<String> {
            let (program, own) = lit::program_of(part).context("its reproducer cannot be read")?;
            let pipeline = if own.steps.is_empty() { &command.pipeline } else { &own };
            let text = ir::join_case(&program, pipeline);
            check_safe(&text, passes).map(|()| text)
        };
        match case_text() {
            Ok(text) => {
                self.cases.push(Input { name, text, expected, ignored_flags: command.ignored.clone() })
            }
            Err(error) => self.skip(&name, format!("{error:#}")),
        }
    }
}
