//! What a command prints, and how it ends.

use std::io::{ErrorKind, Write};

use anyhow::Result;

/// How a command ended, short of an error. An error is status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Status 0.
    Done,
    /// Status 1: a case failed.
    Failed,
}

/// Text that a terminal shows as it is: control characters other than line breaks and tabs are escaped.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Writes a line of progress or advice to stderr.
pub fn note(text: &str) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

/// Writes to stdout. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
