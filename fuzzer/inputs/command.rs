//! Takes the pipeline from a command line found in a file. The command itself is never run, and no
//! flag of it but a pass reaches the target.

use anyhow::{Context, Result};

use crate::ir::PassInfo;
use crate::tool::opt::{Flags, split_flag};
use crate::tool::{Opt, ToolKind};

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

/// Reads the first run of an opt tool in `line`, with those that it is piped to. `None` if there is none.
pub fn parse(line: &str, passes: &[PassInfo]) -> Result<Option<Flags>> {
    let words = shlex::split(line).context("a quote in the command is not closed")?;
    let ends_command = |word: &String| ["&&", "||", ";"].contains(&word.as_str());
    let Some(start) = words.iter().position(|word| is_opt_tool(word)) else { return Ok(None) };
    let command = words[start..].split(ends_command).next().unwrap_or_default();
    let mut flags = Flags::default();
    for run in command.split(|word| word == "|") {
        match run.split_first() {
            Some((tool, arguments)) if is_opt_tool(tool) => flags.add(arguments, passes)?,
            _ => break,
        }
    }
    Ok(Some(flags))
}

fn is_opt_tool(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word).trim_end_matches(".exe");
    !word.starts_with('-') && Opt.answers_to(name)
}

/// The flags that might have mattered, but are no pass of the target.
pub fn left_out(flags: &Flags) -> Vec<String> {
    let names = flags.others.iter().filter_map(|word| split_flag(word)).map(|(name, _)| name);
    let matters = |name: &&str| !matches!(*name, "" | "o") && !COSMETIC.iter().any(|it| name.starts_with(it));
    names.filter(matters).map(|name| format!("--{name}")).collect()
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
