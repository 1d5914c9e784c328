//! A case in one file: a program, followed by its pipeline and settings in MLIR's reproducer format.

use std::fmt;

use anyhow::{Context, Result, bail};

use super::text::{find_top_level, line_end, split_top_level, string_end};
use super::{Pipeline, Program, RawCase, ToolStep, quote, unquote};

/// How a program in MLIR's bytecode starts.
pub const BYTECODE_MAGIC: &[u8] = b"ML\xefR";
const REPRODUCER_START: &str = "{-# external_resources: { mlir_reproducer: { ";

/// A case whose program is parsed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub program: Program,
    pub pipeline: Pipeline,
    pub settings: RunSettings,
}

/// A case whose program is text in any syntax, with all its resources but the reproducer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaseText {
    pub program: String,
    pub pipeline: Pipeline,
    pub settings: RunSettings,
}

/// What a reproducer holds besides its pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunSettings {
    pub disable_threading: bool,
    pub verify_each: bool,
    /// Keys that another MLIR may have, with their values as written.
    pub others: Vec<(String, String)>,
}

impl Default for RunSettings {
    fn default() -> Self {
        Self { disable_threading: true, verify_each: true, others: Vec::new() }
    }
}

impl Case {
    /// A case with the usual settings.
    pub fn new(program: Program, pipeline: Pipeline) -> Case {
        Case { program, pipeline, settings: RunSettings::default() }
    }

    /// Parses a program in generic form. Without a reproducer, the pipeline is empty.
    pub fn parse(text: &str) -> Result<Case> {
        let CaseText { program, pipeline, settings } = CaseText::parse(text)?;
        Ok(Case { program: Program::parse(&program)?, pipeline, settings })
    }
}

impl CaseText {
    /// A case with the usual settings.
    pub fn new(program: impl Into<String>, pipeline: Pipeline) -> CaseText {
        CaseText { program: program.into(), pipeline, settings: RunSettings::default() }
    }

    /// A program with no passes.
    pub fn bare(program: impl Into<String>) -> CaseText {
        CaseText::new(program, Pipeline::default())
    }

    /// Separates a program from its reproducer. Without one, the pipeline is empty.
    pub fn parse(text: &str) -> Result<CaseText> {
        let mut case = CaseText::bare(String::with_capacity(text.len()));
        let mut rest = text;
        while let Some(start) = find_metadata(rest) {
            let (metadata, after) = Metadata::parse(&rest[start..])?;
            case.program.push_str(&rest[..start]);
            if !metadata.resources.is_empty() {
                case.program.extend(["{-# ", &metadata.resources.join(", "), " #-}\n"]);
            }
            metadata.reproducer.into_iter().try_for_each(|(key, value)| case.set(key, value))?;
            rest = after.trim_start();
        }
        case.program.push_str(rest);
        Ok(case)
    }

    /// The input of a case, which must be text.
    pub fn of(case: &RawCase) -> Result<CaseText> {
        CaseText::parse(str::from_utf8(&case.input).context("its input is not text")?)
    }

    /// The reproducer, with no program, that `input` ends in, if it is written just as we would write it.
    pub fn ending_of(input: &[u8]) -> Option<CaseText> {
        let ending =
            str::from_utf8(&input[memchr::memmem::rfind(input, REPRODUCER_START.as_bytes())?..]).ok()?;
        CaseText::parse(ending).ok().filter(|case| reproducer(&case.pipeline, &case.settings) == ending)
    }

    /// Another program, with the same pipeline and settings.
    pub fn with_program(&self, program: impl Into<String>) -> CaseText {
        CaseText { program: program.into(), pipeline: self.pipeline.clone(), settings: self.settings.clone() }
    }

    /// This case as the input of `steps`.
    pub fn under(&self, steps: impl Into<Vec<ToolStep>>) -> RawCase {
        RawCase::new(self.to_string(), steps)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match (key, value.parse()) {
            ("pipeline", _) => self.pipeline = Pipeline::parse(&unquote(value))?,
            ("disable_threading", Ok(is_on)) => self.settings.disable_threading = is_on,
            ("verify_each", Ok(is_on)) => self.settings.verify_each = is_on,
            ("disable_threading" | "verify_each", Err(_)) => bail!("{key} is neither true nor false"),
            _ => self.settings.others.push((key.into(), value.into())),
        }
        Ok(())
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.program, reproducer(&self.pipeline, &self.settings))
    }
}

impl fmt::Display for CaseText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.program.trim_end(), reproducer(&self.pipeline, &self.settings))
    }
}

fn reproducer(pipeline: &Pipeline, settings: &RunSettings) -> String {
    let RunSettings { disable_threading, verify_each, others } = settings;
    let others: String = others.iter().map(|(key, value)| format!(", {key}: {value}")).collect();
    format!(
        "{REPRODUCER_START}pipeline: {}, disable_threading: {disable_threading}, \
         verify_each: {verify_each}{others} }} }} #-}}\n",
        quote(&pipeline.to_string())
    )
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
pub(super) struct Metadata<'a> {
    /// Its entries, less the reproducer.
    pub resources: Vec<String>,
    /// The keys and values of the reproducer.
    reproducer: Vec<(&'a str, &'a str)>,
}

/// The items of `key: { a, b }`, if `entry` has that key.
fn items_under<'a>(entry: &'a str, key: &str) -> Option<Vec<&'a str>> {
    let (_, value) = key_and_value(entry).filter(|(found, _)| *found == key)?;
    Some(split_top_level(value.strip_prefix('{')?.strip_suffix('}')?, b','))
}

/// The halves of `key: value`, without the comments before and after them.
fn key_and_value(entry: &str) -> Option<(&str, &str)> {
    let mut entry = entry;
    while entry.starts_with("//") {
        entry = entry.split_once('\n')?.1.trim_start();
    }
    let (key, value) = entry.split_once(':')?;
    let comment = find_top_level(value.as_bytes(), 0, |byte| byte == b'/');
    Some((key.trim().trim_matches('"'), value.get(..comment)?.trim()))
}

impl<'a> Metadata<'a> {
    /// Parses the section that `text` starts with, and returns what follows it.
    pub fn parse(text: &'a str) -> Result<(Self, &'a str)> {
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
                metadata.reproducer.extend(settings.into_iter().filter_map(key_and_value));
                false
            });
            if !groups.is_empty() {
                metadata.resources.push(format!("external_resources: {{ {} }}", groups.join(", ")));
            }
        }
        Ok((metadata, after))
    }
}
