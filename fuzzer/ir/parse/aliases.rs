//! Expanding `#alias` and `!alias` in the text of attributes and types.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::MAX_EXPANSION;
use crate::ir::text::{is_name_byte, line_end, string_end};

#[derive(Default)]
pub struct Aliases<'a> {
    /// Keyed by the name with its sigil. The values are expanded already.
    values: FxHashMap<&'a str, String>,
    expanded_bytes: usize,
}

impl<'a> Aliases<'a> {
    pub fn define(&mut self, name: &'a str, text: &str) -> Result<()> {
        let value = self.expand(text)?.into_owned();
        ensure!(self.values.insert(name, value).is_none(), "the alias {name} is defined twice");
        Ok(())
    }

    /// Counts text that one more use of an alias adds to the printed program.
    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        self.expanded_bytes += bytes;
        ensure!(self.expanded_bytes <= MAX_EXPANSION, "aliases expand to over {} MiB", MAX_EXPANSION >> 20);
        Ok(())
    }

    /// `text` on one line, without comments and aliases. An unknown name inside it stays, as it
    /// may be a dialect's own syntax.
    pub fn expand<'t>(&mut self, text: &'t str) -> Result<Cow<'t, str>> {
        let bytes = text.as_bytes();
        if !bytes.iter().any(|byte| matches!(byte, b'#' | b'!' | b'\n' | b'/')) {
            return Ok(text.into());
        }
        let mut out = String::with_capacity(text.len());
        // For each open bracket, whether it holds locations: those nest without their `loc(`.
        let mut holds_locations = Vec::new();
        let (mut at, mut copied) = (0, 0);
        while at < bytes.len() {
            let start = at;
            at += 1;
            let in_location = holds_locations.last() == Some(&true);
            let mut replacement = None;
            match bytes[start] {
                b'"' => at = string_end(bytes, start).unwrap_or(bytes.len()),
                b'-' if bytes.get(at) == Some(&b'>') => at += 1,
                b'(' | b'[' => holds_locations.push(in_location || bytes[..start].ends_with(b"loc")),
                b'<' if bytes.get(at) != Some(&b'=') => holds_locations.push(false),
                b'>' if bytes.get(at) == Some(&b'=') => {}
                b')' | b']' | b'>' => {
                    holds_locations.pop();
                }
                b'/' if bytes.get(at) == Some(&b'/') => (at, replacement) = (line_end(bytes, at), Some("")),
                b'\n' | b'\r' => {
                    at += bytes[at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
                    replacement = Some(" ");
                }
                b'#' | b'!' => {
                    at += bytes[at..].iter().take_while(|&&byte| is_name_byte(byte) || byte == b'-').count();
                    let name = &text[start..at];
                    if bytes.get(at) != Some(&b'<') && !name.contains('.') {
                        let length = self.values.get(name).map(String::len);
                        ensure!(length.is_some() || start > 0, "the alias {name} is not defined");
                        self.charge(length.unwrap_or(0))?;
                        replacement = self.values.get(name).map(|value| {
                            let inner = value.strip_prefix("loc(").and_then(|rest| rest.strip_suffix(')'));
                            inner.filter(|_| in_location).unwrap_or(value)
                        });
                    }
                }
                _ => {}
            }
            if let Some(replacement) = replacement {
                out.extend([&text[copied..start], replacement]);
                copied = at;
            }
        }
        out.push_str(&text[copied..]);
        out.truncate(out.trim_end().len());
        Ok(out.into())
    }
}
