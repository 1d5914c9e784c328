//! Reading users' files, and the lexical rules that all MLIR text shares.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The largest file that is read, and the largest program that is parsed.
pub const MAX_TEXT_BYTES: usize = 64 << 20;

/// Reads a text file as people really save it: see [`clean_text`].
pub fn read_text(path: &Path) -> Result<String> {
    text_of(&read_bytes(path)?, path)
}

/// Reads a file of at most [`MAX_TEXT_BYTES`].
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() <= MAX_TEXT_BYTES, "{} is larger than {} MiB", path.display(), MAX_TEXT_BYTES >> 20);
    Ok(bytes)
}

/// What [`read_text`] makes of the bytes of the file at `path`.
pub fn text_of(bytes: &[u8], path: &Path) -> Result<String> {
    // LLVM ends some lines of a stack dump with a NUL.
    let text = clean_text(bytes).replace("\0\n", "\n");
    ensure!(!text.contains('\0'), "{} is not a text file", path.display());
    Ok(text)
}

/// Decodes UTF-8, or what a byte order mark announces. Drops zero-width spaces, and makes line ends `\n`
/// and non-breaking spaces plain ones.
pub fn clean_text(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(['\u{a0}', '\u{2007}', '\u{202f}'], " ")
        .replace(['\u{feff}', '\u{200b}'], "")
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

/// Whether a name can be written without quotes.
pub(super) fn is_bare_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && name.bytes().all(is_name_byte)
}

/// The offset just past the string literal that opens at `start`, if it closes.
pub(super) fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The offset of the end of the line that holds `start`.
pub(super) fn line_end(bytes: &[u8], start: usize) -> usize {
    memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |length| start + length)
}

/// The offset of the first byte from `start` on that is outside brackets, strings and comments
/// and either satisfies `stop` or closes a bracket opened earlier. Else the length of the text.
pub(super) fn find_top_level(bytes: &[u8], start: usize, stop: impl Fn(u8) -> bool) -> usize {
    // Inside other brackets `<` and `>` may be comparisons, so they count only outside them.
    let (mut depth, mut angles) = (0_usize, 0_usize);
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        if depth == 0 && angles == 0 && stop(byte) {
            return at;
        }
        match byte {
            b'"' => at = string_end(bytes, at).unwrap_or(bytes.len()) - 1,
            b'/' if bytes.get(at + 1) == Some(&b'/') => at = line_end(bytes, at),
            b'-' if bytes.get(at + 1) == Some(&b'>') => at += 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 0 => return at,
            b')' | b']' | b'}' => depth -= 1,
            b'<' if depth == 0 => angles += 1,
            b'>' if depth == 0 && angles == 0 => return at,
            b'>' if depth == 0 => angles -= 1,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

/// Splits at each `separator` outside brackets and strings. Pieces are trimmed; empty ones go.
pub fn split_top_level(text: &str, separator: u8) -> Vec<&str> {
    let mut pieces = Vec::new();
    let (mut start, mut at) = (0, 0);
    while at <= text.len() {
        at = find_top_level(text.as_bytes(), at, |byte| byte == separator);
        if text.as_bytes().get(at).is_none_or(|&byte| byte == separator) {
            pieces.extend(text.get(start..at).map(str::trim).filter(|piece| !piece.is_empty()));
            start = at + 1;
        }
        at += 1;
    }
    pieces
}

/// `text` as an MLIR string literal.
pub fn quote(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        if c == '"' || c == '\\' || c.is_ascii_control() {
            literal.push_str(&format!("\\{:02X}", c as u8));
        } else {
            literal.push(c);
        }
    }
    literal + "\""
}

/// Undoes the escapes of an MLIR string literal, given with or without its quotes.
pub fn unquote(literal: &str) -> String {
    let inner = literal.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(literal);
    let hex = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or_default() as u8;
    let mut bytes = Vec::new();
    let mut rest = inner.as_bytes();
    loop {
        let (byte, after) = match rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', high, low, after @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (hex(high) << 4 | hex(low), after)
            }
            [b'\\', b'n', after @ ..] => (b'\n', after),
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
        };
        bytes.push(byte);
        rest = after;
    }
}
