//! Writes a campaign's bugs and corpus as lit tests. A file that exists is never touched.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::distil::distil;
use crate::bugs::{self, Bug, Shape};
use crate::inputs::{self, SIGNATURE_COMMENT, Skipped};
use crate::ir::RawCase;
use crate::oracle::{AS_IT_IS, NO_CRASH, Test};
use crate::support::files::write_atomically;
use crate::support::shell;
use crate::tool::{Limits, Target};

const CONFIG_FILE: &str = "lit.cfg.py";
const CORPUS: &str = "corpus";

/// How many tests were written, how many were there already, and which cases cannot be tests.
#[derive(Debug, Default)]
pub struct Tally {
    pub added: usize,
    pub present: usize,
    pub skipped: Vec<Skipped>,
}

pub struct Exporter<'a> {
    target: &'a Target,
    campaign: &'a Path,
    out: &'a Path,
}

impl<'a> Exporter<'a> {
    /// Makes `out` a lit suite, unless it lies within one.
    pub fn new(target: &'a Target, campaign: &'a Path, out: &'a Path) -> Result<Exporter<'a>> {
        bugs::ensure_campaign(campaign)?;
        ensure!(
            !out.join("stats.json").exists(),
            "{} is a campaign; export to a folder of its own",
            out.display()
        );
        fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
        let is_suite = |dir: &Path| [CONFIG_FILE, "lit.cfg"].iter().any(|name| dir.join(name).exists());
        if !out.canonicalize()?.ancestors().any(is_suite) {
            let tool = serde_json::to_string(target.opt().bare_name())?;
            let config = include_str!("lit.cfg.py").replace("TOOL_NAME", &tool);
            write_atomically(&out.join(CONFIG_FILE), config.as_bytes())?;
        }
        Ok(Exporter { target, campaign, out })
    }

    /// A test for each bug under `folder`, which fails while the bug lives. With `xfail`, lit expects that.
    pub fn bugs(&self, folder: &str, xfail: bool) -> Result<Tally> {
        let mut tally = Tally::default();
        for bug in bugs::list(self.campaign)?.bugs {
            if bugs::folder_of(bug.signature.kind) != folder {
                continue;
            }
            match self.bug_test(&bug, xfail && !bug.is_gone()) {
                Ok(test) => self.add(folder, &bug.signature.folder_name(), &test, &mut tally)?,
                Err(error) => {
                    let name = bug.folder.display().to_string();
                    tally.skipped.push(Skipped { name, reason: format!("{error:#}") });
                }
            }
        }
        Ok(tally)
    }

    /// Tests for the corpus cases that add to what those exported before cover.
    pub fn corpus(&self, limits: Limits) -> Result<Tally> {
        let read = |dir: &Path| -> Result<(Vec<RawCase>, Vec<Skipped>)> {
            let dir = dir.join(CORPUS);
            let loaded = if dir.exists() { inputs::read(self.target, &dir)? } else { Default::default() };
            Ok((loaded.cases.into_iter().map(|input| input.case).collect(), loaded.skipped))
        };
        let ((already, _), (cases, skipped)) = (read(self.out)?, read(self.campaign)?);
        let mut tally = Tally { added: 0, present: already.len(), skipped };
        for kept in distil(self.target, limits, &already, cases)? {
            let shape = Shape::of(&kept.case.text());
            let pass = shape.passes.first().map_or("parse", String::as_str);
            let pass = pass.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            let name = format!("{pass}-{:012x}", xxh3_64(&kept.case.input) >> 16);
            let guard = if kept.succeeds { AS_IT_IS } else { NO_CRASH };
            match self.test_text(Test { case: kept.case, guards: vec![guard.into()] }, "") {
                Ok(test) => self.add(CORPUS, &name, &test, &mut tally)?,
                Err(error) => tally.skipped.push(Skipped { name, reason: format!("{error:#}") }),
            }
        }
        Ok(tally)
    }

    fn bug_test(&self, bug: &Bug, xfail: bool) -> Result<String> {
        // lit acts on a keyword and colon anywhere in a file. JSON and MLIR strings can both escape the colon.
        let signature = without_directives(&serde_json::to_string(&bug.signature)?, r"\u003a");
        let title = without_directives(&bug.title(), " :");
        let expectation = if xfail { "// XFAIL: *\n" } else { "" };
        let heading = format!("{expectation}\n// {title}\n{SIGNATURE_COMMENT}{signature}\n");
        let oracle = bug.signature.kind.oracle();
        let text_of = |case| self.test_text(oracle.test(self.target, &bug.signature, case), &heading);
        // The flags of a recipe may be no passes of this target.
        match bug.readable_case().map(text_of) {
            Some(Ok(text)) => Ok(text),
            _ => text_of(bug.case()?),
        }
    }

    /// The one way from a case to a test, and so through the gate.
    fn test_text(&self, Test { case, guards }: Test, heading: &str) -> Result<String> {
        let program = str::from_utf8(&case.input).context("its input is not text")?;
        // The gate judges the file as the tool will read it.
        let body = format!("{heading}\n{}", without_directives(program, r"\3A"));
        self.target.admit(&case.with_input(&*body))?;
        let (mut lines, mut input) = (String::new(), r#""%s""#.to_string());
        for (number, step) in (1..).zip(&case.steps) {
            let tool = self.target.tool(step)?.bare_name();
            let words = self.target.arguments(step).into_iter();
            let flags: String = words.map(|word| shell::quoted(&word).replace('%', "%%") + " ").collect();
            if number < case.steps.len() {
                // A step that declines its input leaves an empty one for the next.
                let output = format!(r#""%t.{number}""#);
                lines += &run_line(NO_CRASH, &format!("{tool} {input} {flags}> {output}"));
                input = output;
            } else {
                let command = format!("{tool} {input} {flags}-o /dev/null");
                lines.extend(guards.iter().map(|guard| run_line(guard, &command)));
            }
        }
        Ok(lines + &body)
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

fn run_line(guard: &str, command: &str) -> String {
    if guard == AS_IT_IS {
        format!("// RUN: {command}\n")
    } else {
        format!("// RUN: sh -c '{guard}' sh {command}\n")
    }
}

/// Defuses lit's keywords in `text`, by writing `colon` for the colon that ends each.
fn without_directives(text: &str, colon: &str) -> String {
    const KEYWORDS: [&str; 6] = ["RUN", "XFAIL", "REQUIRES", "UNSUPPORTED", "DEFINE", "ALLOW_RETRIES"];
    KEYWORDS
        .iter()
        .fold(text.into(), |text: String, word| text.replace(&format!("{word}:"), &format!("{word}{colon}")))
}
