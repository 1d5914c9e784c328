//! A position in the text, and the tokens there.

use anyhow::{Error, Result, anyhow};

use super::MAX_NESTING;
use crate::ir::text::{find_top_level, is_name_byte, line_end, string_end};

/// Each method first skips white space and comments.
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0 }
    }

    #[cold]
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        let before = &self.text[..self.at];
        let line = before.matches('\n').count() + 1;
        let column = before.len() - before.rfind('\n').map_or(0, |newline| newline + 1) + 1;
        anyhow!("line {line}, column {column}: {message}")
    }

    /// The next byte, or `None` at the end.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        loop {
            match *bytes.get(self.at)? {
                b' ' | b'\n' | b'\t' | b'\r' => self.at += 1,
                b'/' if bytes.get(self.at + 1) == Some(&b'/') => self.at = line_end(bytes, self.at),
                byte => return Some(byte),
            }
        }
    }

    pub fn rest(&mut self) -> &'a str {
        self.peek();
        &self.text[self.at..]
    }

    /// Takes the next `length` bytes as they are.
    pub fn take(&mut self, length: usize) -> &'a str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.error(format_args!("expected `{}`", char::from(byte)))) }
    }

    pub fn arrow(&mut self) -> Result<()> {
        self.expect(b'-')?;
        self.expect(b'>')
    }

    #[inline]
    fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a str {
        self.peek();
        let length = self.text.as_bytes()[self.at..].iter().take_while(|byte| accept(**byte)).count();
        self.take(length)
    }

    /// A keyword or attribute name; empty if there is none.
    pub fn word(&mut self) -> &'a str {
        self.take_while(is_name_byte)
    }

    /// The name after a `%`, `^`, `#` or `!`.
    pub fn name_after(&mut self, sigil: u8) -> Result<&'a str> {
        self.expect(sigil)?;
        match self.take_while(|byte| is_name_byte(byte) || byte == b'-') {
            "" => Err(self.error("expected a name")),
            name => Ok(name),
        }
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        digits.parse().map_err(|_| self.error("expected a number that is not too large"))
    }

    /// What is between the quotes of a string literal.
    pub fn string(&mut self) -> Result<&'a str> {
        self.expect(b'"')?;
        let end =
            string_end(self.text.as_bytes(), self.at - 1).ok_or_else(|| self.error("unclosed string"))?;
        let literal = self.take(end - self.at);
        Ok(&literal[..literal.len() - 1])
    }

    /// The text that `parse` consumes.
    pub fn spanning(&mut self, parse: impl FnOnce(&mut Self) -> Result<()>) -> Result<&'a str> {
        self.peek();
        let start = self.at;
        parse(self)?;
        Ok(self.text[start..self.at].trim_end())
    }

    /// Skips a bracket and all that it encloses.
    pub fn skip_group(&mut self, open: u8, close: u8) -> Result<()> {
        self.expect(open)?;
        self.at = find_top_level(self.text.as_bytes(), self.at, |_| false);
        self.expect(close)
    }

    /// Skips `<...>` if it follows at once.
    pub fn skip_parameters(&mut self) -> Result<()> {
        if self.text.as_bytes().get(self.at) == Some(&b'<') { self.skip_group(b'<', b'>') } else { Ok(()) }
    }

    pub fn skip_type(&mut self) -> Result<()> {
        if self.peek() == Some(b'(') {
            self.skip_group(b'(', b')')?;
            self.arrow()?;
            if self.peek() == Some(b'(') {
                return self.skip_group(b'(', b')');
            }
        }
        if self.peek() == Some(b'!') {
            self.name_after(b'!')?;
        } else if self.word().is_empty() {
            return Err(self.error("expected a type"));
        }
        self.skip_parameters()
    }

    /// Skips an attribute that no comma or bracket ends: the value of an alias.
    pub fn skip_lone_attribute(&mut self) -> Result<()> {
        self.peek();
        loop {
            self.at = find_top_level(self.text.as_bytes(), self.at, |byte| byte.is_ascii_whitespace());
            let (end, was_colon) = (self.at, self.text[..self.at].ends_with(':'));
            match self.rest().as_bytes() {
                [b':', ..] => self.at += 1,
                [b'-', b'>', ..] => self.at += 2,
                [b'<', ..] => continue,
                _ if was_colon && self.at > end => continue,
                _ => {
                    self.at = end;
                    return Ok(());
                }
            }
            self.peek();
        }
    }

    /// An attribute in a list: all up to the next comma or closing bracket.
    pub fn attribute(&mut self) -> Result<&'a str> {
        self.peek();
        let end = find_top_level(self.text.as_bytes(), self.at, |byte| byte == b',');
        match self.take(end - self.at).trim_end() {
            "" => Err(self.error("expected an attribute")),
            text => Ok(text),
        }
    }

    /// After an item of a list, or before the first: whether another item comes before `close`.
    #[inline]
    pub fn more(&mut self, is_first: bool, close: u8) -> Result<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.error(format_args!("expected `,` or `{}`", char::from(close))))
        }
    }

    pub fn enter(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.error(format_args!("nested more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }
}
