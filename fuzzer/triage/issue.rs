//! The texts of a bug folder: `stderr.txt`, and `report.md` to paste as an issue.

use anyhow::Result;

use super::bug::{Bug, REPORT_FILE, Rate};
use super::crash::log;
use super::crash::signature::frames_of;
use super::crash::stack::{self, address, is_system};
use super::crash::symbol::bare_name;
use super::text::{cap_log, one_line, shorten};
use super::write_atomically;
use crate::ir;
use crate::tool::{Frame, Run, Target};

const LOG_BYTES: usize = 32 << 10;
const FRAME_CHARS: usize = 300;
const QUOTED_FRAMES: usize = 14;
const QUOTED_LINES: usize = 12;
const QUOTED_LINE_CHARS: usize = 1000;
const INPUT_FILE: &str = "a.mlir";

/// What the tool printed, with our named frames in place of a backtrace of bare addresses.
pub fn crash_log(run: &Run) -> String {
    if run.frames.is_empty() {
        return capped(&run.stderr);
    }
    let mut log = cap_log(before_backtrace(&run.stderr), LOG_BYTES / 4);
    log += "Stack dump:\n";
    for (number, frame) in run.frames.iter().enumerate() {
        let function =
            frame.function.as_deref().map_or(String::new(), |name| shorten(name, FRAME_CHARS) + " ");
        log += &format!("#{number} {:#018x} {function}({})\n", frame.offset, address(frame));
    }
    capped(&log)
}

pub fn capped(log: &str) -> String {
    cap_log(log, LOG_BYTES)
}

fn before_backtrace(stderr: &str) -> &str {
    let end =
        ["PLEASE submit a bug report", "Please report issues", "Stack dump"].map(|start| stderr.find(start));
    &stderr[..end.into_iter().flatten().min().unwrap_or(stderr.len())]
}

/// The cause, and the frames between the abort and the pass manager.
pub fn crash_excerpt(run: &Run) -> String {
    let cause = log::cause(&run.stderr);
    let frames = frames_of(run, cause.as_ref());
    let statement = cause.as_ref().map_or("", |cause| before_backtrace(cause.tail));
    let statement = statement.lines().take_while(|line| !line.trim_start().starts_with("#0"));
    let mut excerpt = log_excerpt(&statement.collect::<Vec<_>>().join("\n"));
    let is_pass_manager = |frame: &Frame| stack::input_verified(std::slice::from_ref(frame)).is_some();
    let own = frames.iter().enumerate().filter(|(_, frame)| !is_system(frame));
    for (number, frame) in own.take_while(|(_, frame)| !is_pass_manager(frame)).take(QUOTED_FRAMES) {
        excerpt += &match frame.function.as_deref() {
            Some(name) if name.len() <= 160 => format!("#{number} {:#x} {name}\n", frame.offset),
            Some(name) => format!("#{number} {:#x} {}(...)\n", frame.offset, bare_name(name)),
            None => format!("#{number} {:#x} ({})\n", frame.offset, address(frame)),
        };
    }
    excerpt
}

pub fn log_excerpt(log: &str) -> String {
    log.lines().take(QUOTED_LINES).map(|line| one_line(&shorten(line, QUOTED_LINE_CHARS)) + "\n").collect()
}

/// The shell command that runs the tool once with each list of flags, piping each output to the next run.
pub fn command(target: &Target, steps: &[Vec<String>]) -> String {
    let tool = target.path().file_name().unwrap_or_default().to_string_lossy();
    let runs = steps.iter().enumerate().map(|(index, flags)| {
        let flags = target.extra_args().iter().chain(flags).map(String::as_str);
        let words = [&*tool].into_iter().chain(flags).chain((index == 0).then_some(INPUT_FILE));
        words.map(quoted).collect::<Vec<_>>().join(" ")
    });
    runs.collect::<Vec<_>>().join(" | ")
}

/// A word as a shell reads it back, with only the value of a `--flag=value` in quotes.
pub fn quoted(word: &str) -> String {
    let quote = |text: &str| shlex::try_quote(&one_line(text)).map(String::from).unwrap_or_default();
    match word.split_once('=') {
        Some((flag, value)) if flag.starts_with('-') => format!("{}={}", quote(flag), quote(value)),
        _ => quote(word),
    }
}

pub fn report(target: &Target, bug: &Bug, command: &str, program: &str, excerpt: &str) -> String {
    let assertions = if target.info().assertions { "with" } else { "without" };
    let mut report = format!("# {}\n\n", markdown_text(&bug.title()));
    report += &format!("Version: {}, built {assertions} assertions\n\n", markdown_text(&bug.version));
    report += &format!("Reproduce with:\n\n{}\n", fenced("sh", command));
    report += &format!("{INPUT_FILE}:\n\n{}\n", fenced("mlir", program));
    if !excerpt.is_empty() {
        report += &format!("Output:\n\n{}\n", fenced("", excerpt));
    }
    if !bug.verifies {
        report += "The tool fails before the input has passed the verifier, so the input may be invalid.\n\n";
    }
    report += &flaky_note(bug);
    let seed = bug.seed.map_or(String::new(), |seed| format!(" (first by `mlirfuzz --seed {seed}`)"));
    let state = if bug.reduced { "reduced automatically" } else { "not reduced yet" };
    report + &format!("Found by the fuzzer mlirfuzz{seed}, and {state}.\n")
}

fn flaky_note(bug: &Bug) -> String {
    let note = |rate: Rate| {
        format!("The crash is flaky: it recurred in {} of {} runs.\n\n", rate.crashes, rate.runs)
    };
    bug.rate.filter(|_| bug.is_flaky()).map(note).unwrap_or_default()
}

/// Adds the rate to the report of a crash too flaky to have its report written anew.
pub fn add_rate(bug: &Bug) -> Result<()> {
    let path = bug.folder.join(REPORT_FILE);
    write_atomically(&path, format!("{}\n{}", ir::read_text(&path)?, flaky_note(bug)).as_bytes())
}

/// A code block that nothing in `text` can close.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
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
        let flag = "--pass=a=$(id) b='c'";
        assert_eq!(shlex::split(&quoted(flag)).unwrap(), [flag]);
    }
}
