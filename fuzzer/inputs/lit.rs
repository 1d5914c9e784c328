//! Cases from an `.mlir` file: a case, a bare program, or a lit test.

use anyhow::Result;

use super::command;
use super::loaded::Loaded;
use crate::ir::CaseText;
use crate::oracle::Signature;
use crate::tool::Target;
use crate::tool::opt::{Flags, SPLIT_MARKER};

/// Starts the line on which an exported test names its bug.
pub const SIGNATURE_COMMENT: &str = "// mlirfuzz-signature: ";

/// Adds a case for each part of the file under each of its distinct pipelines.
pub fn read(name: &str, text: &str, target: &Target, loaded: &mut Loaded) -> Result<()> {
    let expected: Option<Signature> =
        text.lines().find_map(|line| serde_json::from_str(line.strip_prefix(SIGNATURE_COMMENT)?).ok());
    let run_lines = command::join_continued(text.lines().filter_map(|line| directive(line, "RUN:")));
    let definitions = command::join_continued(text.lines().filter_map(|line| directive(line, "DEFINE:")));
    let mut invocations: Vec<Flags> = Vec::new();
    for line in &run_lines {
        match command::parse(&expand(line, &definitions), &target.info().passes) {
            Ok(Some(new)) => {
                let is_same =
                    |old: &Flags| old.pipeline == new.pipeline && old.verifier_off == new.verifier_off;
                if !invocations.iter().any(is_same) {
                    invocations.push(new);
                }
            }
            Ok(None) => {}
            Err(error) => loaded.skip(name, format!("a RUN line cannot be read: {error:#}")),
        }
    }
    if invocations.is_empty() {
        invocations.push(Flags::default());
    }
    for (index, invocation) in invocations.iter().enumerate() {
        let parts = split(text, invocation.split_marker.as_deref().unwrap_or(SPLIT_MARKER));
        for &(line, part) in &parts {
            let mut name = if parts.len() > 1 { format!("{name}:{line}") } else { name.into() };
            if invocations.len() > 1 {
                name += &format!(" (pipeline {})", index + 1);
            }
            loaded.add_text(target, name, case_of(part), invocation, expected.clone());
        }
    }
    if split(text, SPLIT_MARKER).is_empty() {
        anyhow::bail!("it holds no program");
    }
    Ok(())
}

fn directive<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    line.trim_start().strip_prefix("//")?.trim_start_matches(['/', ' ', '\t']).strip_prefix(keyword)
}

/// Replaces the `%{name}` of lit's `DEFINE:` lines. A definition may use those before it.
fn expand(line: &str, definitions: &[String]) -> String {
    const MAX_COMMAND_BYTES: usize = 1 << 16;
    let pairs = definitions.iter().rev().filter_map(|definition| definition.split_once('='));
    pairs.fold(line.into(), |line: String, (name, value)| {
        let grown = line.matches(name.trim()).count() * value.len();
        let fits = name.trim().starts_with("%{") && line.len() + grown < MAX_COMMAND_BYTES;
        if fits { line.replace(name.trim(), value.trim()) } else { line }
    })
}

/// The parts between lines that start with `marker`, each with its first line's number. Parts that are
/// all comment are left out.
fn split<'a>(text: &'a str, marker: &str) -> Vec<(usize, &'a str)> {
    let mut parts = Vec::new();
    let (mut first_line, mut start, mut at) = (1, 0, 0);
    for (index, line) in text.split_inclusive('\n').enumerate() {
        if !marker.is_empty() && line.trim_start().starts_with(marker) {
            parts.push((first_line, &text[start..at]));
            (first_line, start) = (index + 2, at + line.len());
        }
        at += line.len();
    }
    parts.push((first_line, &text[start..]));
    parts.retain(|(_, part)| {
        part.lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with("//"))
    });
    parts
}

/// The program of a part and its own pipeline, if it has one. Comment lines are blanked: they are most of
/// a lit test, and may hold text that means something to the tool.
pub fn case_of(part: &str) -> Result<CaseText> {
    let lines = part.lines().map(|line| if line.trim_start().starts_with("//") { "" } else { line });
    CaseText::parse(&(lines.collect::<Vec<_>>().join("\n") + "\n"))
}
