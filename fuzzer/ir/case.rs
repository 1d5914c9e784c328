//! A case: a program followed by its pipeline in MLIR's reproducer format.

use std::fmt;

use anyhow::{Context, Result};

use super::text::{find_top_level, line_end, split_top_level, string_end};
use super::{Pipeline, Program, quote, unquote};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub program: Program,
    pub pipeline: Pipeline,
    pub settings: RunSettings,
}

/// What a reproducer holds besides its pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunSettings {
    pub disable_threading: bool,
    pub verify_each: bool,
}

impl Default for RunSettings {
    fn default() -> Self {
        Self { disable_threading: true, verify_each: true }
    }
}

impl Case {
    /// A case with the usual settings.
    pub fn new(program: Program, pipeline: Pipeline) -> Case {
        Case { program, pipeline, settings: RunSettings::default() }
    }

    /// Parses a program in generic form. Without a reproducer, the pipeline is empty.
    pub fn parse(text: &str) -> Result<Case> {
        let (program, pipeline) = split_case(text)?;
        Ok(Case::new(Program::parse(&program)?, pipeline))
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.program, reproducer(&self.pipeline))
    }
}

fn reproducer(pipeline: &Pipeline) -> String {
    format!(
        "{{-# external_resources: {{ mlir_reproducer: {{ pipeline: {}, \
         disable_threading: true, verify_each: true }} }} #-}}\n",
        quote(&pipeline.to_string())
    )
}

/// The inverse of [`split_case`].
pub fn join_case(program_text: &str, pipeline: &Pipeline) -> String {
    format!("{}\n{}", program_text.trim_end(), reproducer(pipeline))
}

/// Separates a program, in any syntax, from its pipeline. Other resources stay with the program.
/// Without a reproducer, the pipeline is empty.
pub fn split_case(text: &str) -> Result<(String, Pipeline)> {
    let mut program = String::with_capacity(text.len());
    let mut pipeline = None;
    let mut rest = text;
    while let Some(start) = find_metadata(rest) {
        let (metadata, after) = Metadata::parse(&rest[start..])?;
        program.push_str(&rest[..start]);
        if !metadata.resources.is_empty() {
            program.extend(["{-# ", &metadata.resources.join(", "), " #-}\n"]);
        }
        pipeline = metadata.pipeline.or(pipeline);
        rest = after.trim_start();
    }
    program.push_str(rest);
    Ok((program, Pipeline::parse(&pipeline.unwrap_or_default())?))
}

/// The offset of the first `{-#` outside strings and comments.
fn find_metadata(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        at += memchr::memchr3(b'"', b'/', b'#', &bytes[at..])?;
        at = match &bytes[at..] {
            // A string cannot span lines, so a stray quote hides nothing after its own.
            [b'"', ..] => match string_end(bytes, at) {
                Some(end) => line_end(&bytes[..end], at),
                None => line_end(bytes, at),
            },
            [b'/', b'/', ..] => line_end(bytes, at),
            [b'#', ..] if bytes[..at].ends_with(b"{-") => return Some(at - 2),
            _ => at + 1,
        };
    }
}

/// One `{-# #-}` section.
#[derive(Default)]
pub(super) struct Metadata {
    /// Its entries, less the reproducer.
    pub resources: Vec<String>,
    pub pipeline: Option<String>,
}

/// The items of `key: { a, b }`, if `entry` has that key.
fn items_under<'a>(entry: &'a str, key: &str) -> Option<Vec<&'a str>> {
    let inside = value_of(entry, key)?.strip_prefix('{')?.strip_suffix('}')?;
    Some(split_top_level(inside, b','))
}

fn value_of<'a>(entry: &'a str, key: &str) -> Option<&'a str> {
    let mut entry = entry;
    while entry.starts_with("//") {
        entry = entry.split_once('\n')?.1.trim_start();
    }
    let (name, value) = entry.split_once(':')?;
    (name.trim().trim_matches('"') == key).then(|| value.trim())
}

impl Metadata {
    /// Parses the section that `text` starts with, and returns what follows it.
    pub fn parse(text: &str) -> Result<(Metadata, &str)> {
        let end = find_top_level(text.as_bytes(), "{-#".len(), |byte| byte == b'#');
        let after = text[end..].strip_prefix("#-}").context("a `{-#` lacks its closing `#-}`")?;
        let mut metadata = Metadata::default();
        for entry in split_top_level(&text["{-#".len()..end], b',') {
            let Some(mut groups) = items_under(entry, "external_resources") else {
                // A comment at the end of an entry would swallow what is printed after it.
                let lines = entry.lines().filter(|line| !line.trim_start().starts_with("//"));
                metadata.resources.push(lines.collect::<Vec<_>>().join("\n"));
                continue;
            };
            groups.retain(|group| {
                let Some(settings) = items_under(group, "mlir_reproducer") else { return true };
                metadata.pipeline = settings.iter().find_map(|item| value_of(item, "pipeline")).map(unquote);
                false
            });
            if !groups.is_empty() {
                metadata.resources.push(format!("external_resources: {{ {} }}", groups.join(", ")));
            }
        }
        Ok((metadata, after))
    }
}
