//! `report.md`: a bug as an issue that is ready to paste.

use crate::bugs::Bug;
use crate::bugs::log::{before_backtrace, telling_frames};
use crate::ir::{RawCase, ToolStep};
use crate::oracle::crash::stack::address;
use crate::oracle::crash::symbol::bare_name;
use crate::oracle::crash::{frames_of, log};
use crate::support::shell;
use crate::support::text::{one_line, shorten};
use crate::tool::{Outcome, Run, Target};

const QUOTED_FRAMES: usize = 14;
const QUOTED_LINES: usize = 12;
const QUOTED_LINE_CHARS: usize = 1000;
const INPUT_FILE: &str = "a.mlir";

/// The report of a bug whose `case` gave `run` on `target`.
pub fn report(target: &Target, bug: &Bug, case: &RawCase, run: &Run) -> String {
    let (info, readable) = (target.info(), bug.readable_case());
    let case = readable.as_ref().unwrap_or(case);
    let assertions = if info.assertions { "with" } else { "without" };
    let mut report = format!("# {}\n\n", markdown_text(&bug.title()));
    report += &format!("Version: {}, built {assertions} assertions\n\n", markdown_text(&info.version));
    report += &format!("Reproduce with:\n\n{}\n", fenced("sh", &command(target, &case.steps)));
    report += &format!("{INPUT_FILE}:\n\n{}\n", fenced("mlir", &case.text()));
    let is_crash = matches!(run.outcome, Outcome::Crash { .. });
    let excerpt = if is_crash { crash_excerpt(run) } else { log_excerpt(&run.stderr) };
    if !excerpt.is_empty() {
        report += &format!("Output:\n\n{}\n", fenced("", &excerpt));
    }
    if !bug.verifies {
        report += "The tool fails before the input has passed the verifier, so the input may be invalid.\n\n";
    }
    report += &bug.flaky_note();
    let state = if bug.reduced { "reduced automatically" } else { "not reduced yet" };
    report + &format!("Found by the fuzzer mlirfuzz{}, and {state}.\n", seed_note(bug).unwrap_or_default())
}

fn seed_note(bug: &Bug) -> Option<String> {
    let start = ["mlirfuzz".into(), "--seed".into(), bug.seed?.to_string()];
    let command = shell::command(start.iter().chain(bug.seed_options.as_ref()?));
    let ticks = "`".repeat(longest_ticks(&command) + 1);
    Some(format!(" (first by {ticks}{command}{ticks})"))
}

/// The cause, and the frames between the abort and the pass manager.
fn crash_excerpt(run: &Run) -> String {
    let cause = log::cause(&run.stderr);
    let frames = frames_of(run, cause.as_ref());
    let statement = cause.as_ref().map_or("", |cause| before_backtrace(cause.tail));
    let statement = statement.lines().take_while(|line| !line.trim_start().starts_with("#0"));
    let mut excerpt = log_excerpt(&statement.collect::<Vec<_>>().join("\n"));
    for (number, frame) in telling_frames(&frames).take(QUOTED_FRAMES) {
        excerpt += &match frame.function.as_deref() {
            Some(name) if name.len() <= 160 => format!("#{number} {:#x} {name}\n", frame.offset),
            Some(name) => format!("#{number} {:#x} {}(...)\n", frame.offset, bare_name(name)),
            None => format!("#{number} {:#x} ({})\n", frame.offset, address(frame)),
        };
    }
    excerpt
}

fn log_excerpt(log: &str) -> String {
    log.lines().take(QUOTED_LINES).map(|line| one_line(&shorten(line, QUOTED_LINE_CHARS)) + "\n").collect()
}

/// The shell command that runs the steps, piping each output to the next.
fn command(target: &Target, steps: &[ToolStep]) -> String {
    let runs = steps.iter().enumerate().map(|(index, step)| {
        let file_name =
            |tool: &crate::tool::Tool| tool.path().file_name().map(|it| it.to_string_lossy().into());
        let name = target.tool(step).ok().and_then(file_name).unwrap_or_else(|| step.tool.clone());
        let input = (index == 0).then(|| INPUT_FILE.into());
        shell::command([name].into_iter().chain(target.arguments(step)).chain(input))
    });
    runs.collect::<Vec<_>>().join(" | ")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A code block that nothing in `text` can close.
fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_ticks(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

fn markdown_text(text: &str) -> String {
    one_line(text).replace('\\', r"\\").replace('<', r"\<").replace("](", r"]\(").replace('*', r"\*")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_text_stays_text() {
        assert_eq!(fenced("", "a\n````\nb"), "`````\na\n````\nb\n`````\n");
        assert_eq!(markdown_text("<img> ![a](b)\n# c"), r"\<img> ![a]\(b) # c");
    }
}
