//! The words and signs of one item, and errors that name their line.

use crate::grammar::source::Item;
use crate::grammar::{Place, suggestion};
use anyhow::{Error, Result, anyhow};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub item: Item<'a>,
    rest: &'a str,
    line: u32,
    /// Whether a line break is mere space here, as it is within brackets.
    pub joins_lines: bool,
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.'
}

impl<'a> Cursor<'a> {
    pub fn new(item: Item<'a>) -> Self {
        Self { item, rest: item.text, line: item.place.line, joins_lines: false }
    }

    pub fn place(&self) -> Place {
        Place { line: self.line, ..self.item.place }
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        anyhow!("{}:{}: {cause}", self.item.source.path.display(), self.line)
    }

    pub fn unknown<'k>(&self, what: &str, name: &str, known: impl IntoIterator<Item = &'k str>) -> Error {
        self.error(format!("unknown {what} `{}`{}", name.escape_debug(), suggestion(name, known)))
    }

    pub fn expected(&mut self, what: &str) -> Error {
        let found: String = self.peek().lines().next().unwrap_or_default().chars().take(24).collect();
        match found.as_str() {
            "" => self.error(format!("expected {what}, but the line ends")),
            _ => self.error(format!("expected {what}, but found `{}`", found.escape_debug())),
        }
    }

    /// What is left, exactly as it stands.
    pub fn raw(&self) -> &'a str {
        self.rest
    }

    pub fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count() as u32;
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    fn skip(&mut self, lines: bool) {
        loop {
            match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\r', ..] => self.rest = &self.rest[1..],
                [b'\n', ..] if lines => {
                    self.advance(1);
                }
                [b'/', b'/', ..] => {
                    self.take_while(|c| c != '\n');
                }
                _ => return,
            }
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip(true);
    }

    /// What is left, from the next word or sign.
    pub fn peek(&mut self) -> &'a str {
        self.skip(self.joins_lines);
        self.rest
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let found = self.peek().starts_with(sign);
        if found {
            self.advance(sign.len());
        }
        found
    }

    /// Eats the `=` of an assignment, but not that of `==`.
    pub fn eat_equals(&mut self) -> bool {
        !self.peek().starts_with("==") && self.eat("=")
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek().strip_prefix(word).is_some_and(|rest| !rest.starts_with(is_word)) && self.eat(word)
    }

    pub fn expect(&mut self, sign: &str) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    /// A name, dots included; empty if none is next.
    pub fn word(&mut self) -> &'a str {
        self.peek();
        self.take_while(is_word)
    }

    pub fn name(&mut self) -> Result<&'a str> {
        Some(self.word()).filter(|word| !word.is_empty()).ok_or_else(|| self.expected("a name"))
    }

    pub fn one_of<T: Copy>(&mut self, what: &str, table: &[(&str, T)]) -> Result<T> {
        let word = self.name()?;
        let found = table.iter().find(|(name, _)| *name == word).map(|(_, found)| *found);
        found.ok_or_else(|| self.unknown(what, word, table.iter().map(|(name, _)| *name)))
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let sign = usize::from(self.peek().starts_with('-'));
        let digits =
            self.rest[sign..].find(|c: char| !c.is_ascii_digit()).map_or(self.rest.len(), |at| at + sign);
        let number = self.rest[..digits].parse().map_err(|_| self.expected("a number in range"))?;
        self.advance(digits);
        Ok(number)
    }

    /// The text up to `quote`, whose twin has been eaten.
    pub fn quoted(&mut self, quote: char) -> Result<&'a str> {
        let end = self.rest.find(quote).ok_or_else(|| self.error(format!("a closing {quote} is missing")))?;
        Ok(&self.advance(end + 1)[..end])
    }

    /// The next entry of a list that spaces separate, and whether it stood in backticks.
    pub fn entry(&mut self) -> Result<Option<(&'a str, bool)>> {
        Ok(if self.eat("`") {
            Some((self.quoted('`')?, true))
        } else if self.at_line_end() {
            None
        } else {
            let word = self.take_while(|c| !c.is_whitespace() && c != '=');
            if word.is_empty() {
                return Err(self.expected("a word"));
            }
            Some((word, false))
        })
    }

    pub fn at_line_end(&mut self) -> bool {
        matches!(self.peek().as_bytes(), [] | [b'\n', ..])
    }

    /// Moves to the next line that says something; false at the end of the item.
    pub fn next_line(&mut self) -> Result<bool> {
        if !self.at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        self.skip_lines();
        Ok(!self.rest.is_empty())
    }

    pub fn finish(&mut self) -> Result<()> {
        if self.next_line()? { Err(self.expected("the end of the item")) } else { Ok(()) }
    }
}
