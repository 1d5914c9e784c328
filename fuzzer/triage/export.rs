//! Writes a campaign's crashes and corpus as lit tests. A file that exists is never touched.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::distil::distil;
use super::inputs::{self, SIGNATURE_COMMENT};
use super::plain::{RUN_REPRODUCER, Recipe};
use super::{Bug, Kind, Shape, folders, issue, write_atomically};
use crate::tool::{Limits, Target};

const CONFIG_FILE: &str = "lit.cfg.py";
const CORPUS: &str = "corpus";
/// Passes for status 0 and 1: a fix may make the pass work, or make the tool decline with a diagnostic.
const NO_CRASH: &str = r#"sh -c '"$@"; test $? -le 1' sh "#;
/// Some fatal errors end with status 1 as well.
const NO_FATAL_ERROR: &str = r#"sh -c '! "$@" 2>&1 | grep "^LLVM ERROR"' sh "#;

/// How many tests were written, and how many were there already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub added: usize,
    pub present: usize,
}

pub struct Exporter<'a> {
    target: &'a Target,
    campaign: &'a Path,
    out: &'a Path,
}

impl<'a> Exporter<'a> {
    /// Makes `out` a lit suite, unless it lies within one.
    pub fn new(target: &'a Target, campaign: &'a Path, out: &'a Path) -> Result<Exporter<'a>> {
        folders::ensure_campaign(campaign)?;
        ensure!(
            !out.join("stats.json").exists(),
            "{} is a campaign; export to a folder of its own",
            out.display()
        );
        fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
        let is_suite = |dir: &Path| [CONFIG_FILE, "lit.cfg"].iter().any(|name| dir.join(name).exists());
        if !out.canonicalize()?.ancestors().any(is_suite) {
            let tool = serde_json::to_string(&tool_name(target))?;
            let config = include_str!("lit.cfg.py").replace("TOOL_NAME", &tool);
            write_atomically(&out.join(CONFIG_FILE), config.as_bytes())?;
        }
        Ok(Exporter { target, campaign, out })
    }

    /// A test for each crash, which fails while the bug lives. With `xfail`, lit expects that.
    pub fn crashes(&self, xfail: bool) -> Result<Tally> {
        let mut tally = Tally::default();
        for bug in folders::list(self.campaign)?.bugs.iter().filter(|bug| bug.signature.kind.is_crash()) {
            let test = self.crash_test(bug, xfail && !bug.gone)?;
            self.add(folders::CRASHES, &bug.signature.folder_name(), &test, &mut tally)?;
        }
        Ok(tally)
    }

    /// Tests for the corpus cases that add to what those exported before cover.
    pub fn corpus(&self, limits: Limits) -> Result<Tally> {
        let cases = |dir: &Path| -> Result<Vec<String>> {
            let dir = dir.join(CORPUS);
            let cases = if dir.exists() { inputs::read(self.target, &dir)?.cases } else { Vec::new() };
            Ok(cases.into_iter().map(|case| case.text).collect())
        };
        let already = cases(self.out)?;
        let mut tally = Tally { added: 0, present: already.len() };
        for case in distil(self.target, limits, &already, cases(self.campaign)?)? {
            let shape = Shape::of(&case.text);
            let pass = shape.passes.first().map_or("parse", String::as_str);
            let pass = pass.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            let name = format!("{pass}-{:012x}", xxh3_64(case.text.as_bytes()) >> 16);
            let guard = if case.succeeds { "" } else { NO_CRASH };
            let test = format!(
                "{}\n{}",
                self.run_line(guard, &[RUN_REPRODUCER.into()]),
                without_directives(&case.text, r"\3A")
            );
            self.add(CORPUS, &name, &test, &mut tally)?;
        }
        Ok(tally)
    }

    fn crash_test(&self, bug: &Bug, xfail: bool) -> Result<String> {
        let recipe =
            bug.recipe.clone().map_or_else(|| bug.repro().map(|text| Recipe::reproducer(&text)), Ok)?;
        let mut test = self.run_line(NO_CRASH, &recipe.flags);
        if bug.signature.kind == Kind::Fatal {
            test += &self.run_line(NO_FATAL_ERROR, &recipe.flags);
        }
        if xfail {
            test += "// XFAIL: *\n";
        }
        // lit acts on a keyword and colon anywhere in a file. JSON and MLIR strings can both escape the colon.
        let signature = without_directives(&serde_json::to_string(&bug.signature)?, r"\u003a");
        let title = without_directives(&bug.title(), " :");
        let program = without_directives(&recipe.program, r"\3A");
        Ok(format!("{test}\n// {title}\n{SIGNATURE_COMMENT}{signature}\n\n{program}"))
    }

    fn run_line(&self, guard: &str, flags: &[String]) -> String {
        let words =
            self.target.extra_args().iter().chain(flags).map(|word| issue::quoted(word).replace('%', "%%"));
        let flags: String = words.map(|word| word + " ").collect();
        format!("// RUN: {guard}{} \"%s\" {flags}-o /dev/null\n", tool_name(self.target))
    }

    fn add(&self, group: &str, name: &str, test: &str, tally: &mut Tally) -> Result<()> {
        let path = self.out.join(group).join(format!("{name}.mlir"));
        if path.exists() {
            tally.present += usize::from(group != CORPUS);
            return Ok(());
        }
        fs::create_dir_all(self.out.join(group))?;
        tally.added += 1;
        write_atomically(&path, test.as_bytes())
    }
}

/// The name that lit suites know the tool by: no version suffix, and nothing that a shell would act on.
fn tool_name(target: &Target) -> String {
    let name = target.path().file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('-');
    let is_plain =
        name.ends_with("-opt") && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_plain { name.into() } else { "mlir-opt".into() }
}

/// Defuses lit's keywords in `text`, by writing `colon` for the colon that ends each.
fn without_directives(text: &str, colon: &str) -> String {
    const KEYWORDS: [&str; 6] = ["RUN", "XFAIL", "REQUIRES", "UNSUPPORTED", "DEFINE", "ALLOW_RETRIES"];
    KEYWORDS
        .iter()
        .fold(text.into(), |text: String, word| text.replace(&format!("{word}:"), &format!("{word}{colon}")))
}
