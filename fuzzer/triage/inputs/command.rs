//! Takes the pipeline from a command line found in a file. The command itself is never run, and no
//! flag of it but a pass reaches the target.

use anyhow::{Context, Result};

use crate::ir::{Anchor, PassInfo, Pipeline, Step};

const DEFAULT_MARKER: &str = "// -----";
/// Starts of flags that only shape or check the output, and so need no mention when they are left out.
const COSMETIC: [&str; 7] = [
    "verify-diagnostics",
    "mlir-print-",
    "mlir-disable-threading",
    "mlir-pass-statistics",
    "output-split-marker",
    "run-reproducer",
    "debug",
];

/// What a command line asks of the opt tool.
#[derive(Debug, Default)]
pub struct Invocation {
    pub pipeline: Pipeline,
    pub split_marker: Option<String>,
    /// Flags that might have mattered, but are no pass of the target.
    pub ignored: Vec<String>,
}

/// Reads the first run of an opt tool in `line`, with those that it is piped to. `None` if there is none.
pub fn parse(line: &str, passes: &[PassInfo]) -> Result<Option<Invocation>> {
    let words = shlex::split(line).context("a quote in the command is not closed")?;
    let ends_command = |word: &String| ["&&", "||", ";"].contains(&word.as_str());
    let Some(start) = words.iter().position(|word| is_opt_tool(word)) else { return Ok(None) };
    let command = words[start..].split(ends_command).next().unwrap_or_default();
    let mut invocation = Invocation::default();
    for run in command.split(|word| word == "|") {
        match run.split_first() {
            Some((tool, arguments)) if is_opt_tool(tool) => invocation.add(arguments, passes)?,
            _ => break,
        }
    }
    Ok(Some(invocation))
}

fn is_opt_tool(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word).trim_end_matches(".exe");
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('-');
    !word.starts_with('-') && (name.ends_with("-opt") || name.ends_with("_opt"))
}

impl Invocation {
    fn add(&mut self, arguments: &[String], passes: &[PassInfo]) -> Result<()> {
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let Some(flag) = argument.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else {
                continue;
            };
            let (name, value) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            match name {
                "pass-pipeline" | "p" => {
                    let text = value.or_else(|| arguments.next().map(String::as_str)).unwrap_or_default();
                    self.pipeline.steps.extend(Pipeline::parse(text)?.steps);
                }
                "split-input-file" => self.split_marker = Some(value.unwrap_or(DEFAULT_MARKER).into()),
                "" | "o" => {}
                _ if let Some(pass) = passes.iter().find(|pass| pass.name == name) => {
                    self.pipeline.steps.extend(steps_of(pass, value.unwrap_or_default())?)
                }
                _ if COSMETIC.iter().any(|start| name.starts_with(start)) => {}
                _ => self.ignored.push(format!("--{name}")),
            }
        }
        Ok(())
    }
}

/// The tool nests a pass given as a flag under its anchor by itself; a pipeline has to say so.
fn steps_of(pass: &PassInfo, options: &str) -> Result<Vec<Step>> {
    let anchors = match &pass.anchor {
        Anchor::Op(op) if op != "builtin.module" => vec![op.clone()],
        Anchor::Interface => vec!["func.func".into()],
        _ => Vec::new(),
    };
    let options = options.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(options);
    let steps = Pipeline::parse(&format!("{}{{{options}}}", pass.name))?.steps;
    Ok(steps.into_iter().map(|step| Step { anchors: anchors.clone(), ..step }).collect())
}

/// Joins each line that ends in a backslash to the next.
pub fn join_continued<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut joined = vec![String::new()];
    for line in lines.map(str::trim) {
        let (part, ends) = line.strip_suffix('\\').map_or((line, true), |part| (part, false));
        joined.last_mut().into_iter().for_each(|last| *last = format!("{last} {part}"));
        joined.extend(ends.then(String::new));
    }
    joined.retain(|line| !line.trim().is_empty());
    joined
}
