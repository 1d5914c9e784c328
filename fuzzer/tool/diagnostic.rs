//! What the diagnostics of MLIR's tools say, with and without the particulars of the program that drew them.

use std::sync::LazyLock;

use regex::Regex;

use crate::support::text::{one_line, shorten};

const GIST_WORDS: usize = 12;

/// The message of the first diagnostic in what a tool printed.
pub fn first_error(stderr: &str) -> String {
    let error = stderr.lines().find_map(|line| Some(line.split_once("error: ")?.1));
    one_line(&shorten(error.or(stderr.lines().next()).unwrap_or_default(), 200))
}

/// The line of the input at which the first error is.
pub fn first_error_line(stderr: &str) -> Option<usize> {
    stderr.split_once(": error: ")?.0.rsplit(':').nth(1)?.parse().ok()
}

/// The first line that a failed run printed, to end a message with.
pub(super) fn cause(stderr: &str) -> String {
    let line = stderr.lines().find(|line| !line.trim().is_empty());
    line.map(|line| format!(" ({})", one_line(&shorten(line, 300)))).unwrap_or_default()
}

/// The opening words of an error message, without the op that it names and what it quotes of the program.
pub fn gist(message: &str) -> String {
    static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| {
        let op = r"^(?:custom op '[^']*'|'[^']*' op)";
        let found = r"(?:,? but |,? got |: ).*";
        let quoted = r#"(?<token>\B'[[:punct:]]{1,2}')|\B'[^']*'|"[^"]*"|`[^`]*`|\([^)]*\)|\[[^\]]*\]"#;
        Regex::new(&format!("{op}|{found}|{quoted}")).expect("a valid pattern")
    });
    let message = PARTICULARS.replace_all(message, "$token");
    let words = message.split_whitespace().map(|word| word.trim_end_matches([',', ':', '.', ';']));
    let words = words.filter(|word| !word.is_empty() && !word.starts_with(['@', '%']));
    let general = words.map(|word| if word.contains(|c: char| c.is_ascii_digit()) { "N" } else { word });
    general.take(GIST_WORDS).collect::<Vec<_>>().join(" ")
}

/// The first op that a line of IR or a message names.
pub fn op_named(text: &str) -> Option<&str> {
    static OP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^\s*(?:%[^=]*= *|custom op )?["']?([a-z][a-z_0-9]*\.[A-Za-z_0-9.]+)"#)
            .expect("a valid pattern")
    });
    Some(OP.captures(text)?.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_differ_by_wording_alone() {
        let message = "'a.b' op operand #0 must be index, but got 'tensor<2xf32>'";
        assert_eq!(gist(message), "operand N must be index");
        assert_eq!(gist("'c.d' op operand #12 must be index, but got 'i1'"), gist(message));
        assert_eq!(
            gist("type of return operand 0 ('i1') is wrong in @f"),
            "type of return operand N is wrong in"
        );
        assert_eq!(gist("size [16] doesn't match 'x', expected '{'"), "size doesn't match expected '{'");
        assert_eq!(op_named(message), Some("a.b"));
        assert_eq!(op_named("  %0:2 = x.y.z %a : i1"), Some("x.y.z"));
        assert_eq!(op_named("expected ':'"), None);
    }
}
