//! What workers tell the supervisor: a line of JSON each, on the stdout that they share.

use std::io::Write;

use serde::{Deserialize, Serialize};

use super::stats::{Levels, Tally};

/// A pipe keeps writes of up to 4096 bytes whole, and a character can take six as JSON.
const MAX_CHARACTERS: usize = 660;

#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    Note(String),
    Error(String),
    /// A new crash was saved, with this title.
    Crash(String),
    Finding(String),
    Progress {
        since_last: Box<Tally>,
        levels: Option<Levels>,
    },
}

impl Message {
    pub fn send(mut self) {
        if let Self::Note(text) | Self::Error(text) | Self::Crash(text) | Self::Finding(text) = &mut self
            && let Some((end, _)) = text.char_indices().nth(MAX_CHARACTERS)
        {
            text.truncate(end);
        }
        if let Ok(line) = serde_json::to_string(&self) {
            // If the supervisor is gone, the kernel is about to end us.
            let _ = std::io::stdout().write_all(format!("{line}\n").as_bytes());
        }
    }
}

/// Tells the user something. The supervisor shows a note once, however many workers send it.
pub fn note(text: &str) {
    Message::Note(text.into()).send();
}
