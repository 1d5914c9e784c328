//! Reads what a crashing tool prints: the cause, and LLVM's or a sanitizer's backtrace.

use std::sync::LazyLock;

use regex::Regex;

use super::stack::{file_name, is_system};
use super::symbol::bare_name;
use super::{ASSERTION, FATAL, SANITIZER, UNREACHABLE};
use crate::oracle::Kind;
use crate::tool::Frame;

/// Past this, an error message tends to quote the input, which would split the bug.
const FATAL_MESSAGE_CHARS: usize = 60;

/// Why the tool stopped, free of paths, line numbers and addresses.
pub struct Cause<'a> {
    pub kind: Kind,
    pub message: String,
    /// The function that holds the assertion, or the file that holds the `llvm_unreachable`.
    pub site: String,
    /// The log from the line that states the cause.
    pub tail: &'a str,
}

/// The last cause in `log`. Diagnostics come before it, and may quote anything.
pub fn cause(log: &str) -> Option<Cause<'_>> {
    let mut start = log.len();
    for line in log.split_inclusive('\n').rev() {
        start -= line.len();
        let line = line.trim();
        if line.starts_with('#') {
            continue;
        }
        let found = |kind, message, site, start| Some(Cause { kind, message, site, tail: &log[start..] });
        if let Some((message, site)) = assertion(line) {
            return found(ASSERTION, message, site, start);
        } else if let Some(at) = line.strip_prefix("UNREACHABLE executed") {
            let before = log[..start].trim_end();
            let start = before.rfind('\n').map_or(0, |at| at + 1);
            let file = file_name(at.trim_start_matches(" at ")).split([':', '!']).next().unwrap_or_default();
            // A dump of an op may run into the message, and there may be no message at all.
            let message = Some(before[start..].trim()).filter(|line| !line.contains(['%', '^']));
            return found(UNREACHABLE, message.unwrap_or_default().into(), file.into(), start);
        } else if let Some(message) = line.strip_prefix("LLVM ERROR: ") {
            return found(FATAL, without_particulars(message), String::new(), start);
        } else if line.starts_with("terminate called ") {
            return found(FATAL, line.into(), String::new(), start);
        } else if let Some(message) = sanitizer(line) {
            return found(SANITIZER, message, String::new(), start);
        }
    }
    None
}

/// The `FILE:LINE` of the check that failed; empty if `log` names none.
pub fn source_line(log: &str) -> &str {
    static LINE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[^ /]+:[0-9]+[:!]").expect("a valid pattern"));
    let checked = cause(log).filter(|cause| matches!(cause.kind, ASSERTION | UNREACHABLE));
    checked.and_then(|cause| LINE.find(cause.tail)).map_or("", |found| found.as_str())
}

/// glibc's and libstdc++'s `FILE:LINE: FUNCTION: Assertion 'CONDITION' failed.`
fn assertion(line: &str) -> Option<(String, String)> {
    let (head, quoted) = line.strip_suffix("' failed.")?.split_once(": Assertion ")?;
    let condition = quoted.strip_prefix(['`', '\''])?;
    let function = head.match_indices(": ").find_map(|(at, _)| {
        let before = head[..at].trim_end_matches(|c: char| c.is_ascii_digit());
        (before.len() < at && before.ends_with(':')).then(|| &head[at + 2..])
    })?;
    let mut site = bare_name(function);
    // Two casts in one function are two bugs; the type that each wants tells them apart.
    if let Some((_, wanted)) = function.split_once("[with To = ").or_else(|| function.split_once("[To = ")) {
        let end = wanted.find([';', ',', '<', ']']).unwrap_or(wanted.len());
        site = format!("{site}<{}>", wanted[..end].rsplit("::").next().unwrap_or_default());
    }
    Some((condition.split_whitespace().collect::<Vec<_>>().join(" "), site))
}

fn sanitizer(line: &str) -> Option<String> {
    if line.starts_with("==") {
        let (_, report) = line.split_once("==ERROR: ").or_else(|| line.split_once("==WARNING: "))?;
        let (tool, problem) = report.split_once("Sanitizer: ")?;
        // An abort that the sanitizer caught has its own cause further up.
        if problem.starts_with("ABRT") {
            return None;
        }
        let end = [" on ", " (", ":"].iter().filter_map(|stop| problem.find(stop)).min();
        return Some(format!(
            "{tool}Sanitizer: {}",
            without_particulars(&problem[..end.unwrap_or(problem.len())])
        ));
    }
    let (_, problem) = line.split_once(": runtime error: ")?;
    Some(format!("UndefinedBehaviorSanitizer: {}", without_particulars(problem)))
}

/// The first clause of a message, with `N` for each number.
fn without_particulars(message: &str) -> String {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"-?(?-u:\b)(0x[0-9a-f]+|[0-9]+)").expect("a valid pattern"));
    let end = [": ", ". "].iter().filter_map(|stop| message.find(stop)).min().unwrap_or(message.len());
    let clause = NUMBER.replace_all(message[..end].trim_end_matches([':', '.']), "N");
    let mut later_spaces =
        clause.match_indices(' ').map(|(at, _)| at).filter(|&at| at >= FATAL_MESSAGE_CHARS);
    let end = later_spaces.next().unwrap_or(clause.len());
    clause[..end].chars().take(2 * FATAL_MESSAGE_CHARS).collect()
}

/// The first backtrace in `log`, without the signal handler that printed it.
pub fn frames(log: &str) -> Vec<Frame> {
    let mut frames = Vec::new();
    for (number, frame) in log.lines().filter_map(frame) {
        if number == 0 && !frames.is_empty() {
            break;
        }
        frames.push(frame);
    }
    // LLVM's handler is entered through a trampoline in the C library. A sanitizer leaves out its own.
    if log.contains("Stack dump") || log.contains("PrintStackTrace") {
        let handler = frames.iter().take(6).position(is_system).unwrap_or(0);
        frames.drain(..handler);
    }
    frames
}

fn frame(line: &str) -> Option<(usize, Frame)> {
    static SYMBOLIZED: LazyLock<Regex> = LazyLock::new(|| {
        let place = r"\((?<module>[^()]+)\+0x(?<offset>[0-9a-f]+)\)|(?<source>[^ ()]+):[0-9]+";
        let pattern = format!(
            r"^ *#(?<number>[0-9]+) +0x(?<pc>[0-9a-f]+) +(?:in )?(?<function>.*?) *(?:{place})?(?: \(BuildId.*)?$"
        );
        Regex::new(&pattern).expect("a valid pattern")
    });
    static UNSYMBOLIZED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"^(?<number>[0-9]+) +(?<module>[^ ]+) +0x(?<pc>[0-9a-f]+)(?: (?<function>.*) \+ [0-9]+)?$",
        )
        .expect("a valid pattern")
    });
    let line = line.trim();
    let parts = SYMBOLIZED.captures(line).or_else(|| UNSYMBOLIZED.captures(line))?;
    let part = |name| parts.name(name).map(|found| found.as_str()).filter(|text| !text.is_empty());
    let hex = |name| u64::from_str_radix(part(name)?, 16).ok();
    // With no module base, only the place within the page survives address randomisation.
    let offset = hex("offset").or(hex("pc").map(|pc| pc & 0xfff))?;
    let frame = Frame {
        function: part("function").map(Into::into),
        module: part("module").or(part("source")).unwrap_or_default().into(),
        offset,
    };
    Some((part("number")?.parse().ok()?, frame))
}
