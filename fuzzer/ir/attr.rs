//! Attributes, kept as MLIR text.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::text::{find_top_level, is_bare_name, is_name_byte, split_top_level, string_end};
use super::{Type, quote};

/// An attribute as MLIR text, with aliases expanded. The unit attribute is `unit`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attr(pub Arc<str>);

impl Attr {
    /// A string attribute.
    pub fn string(text: &str) -> Self {
        quote(text).into()
    }

    /// A reference to the symbol of that name.
    pub fn symbol(name: &str) -> Self {
        if is_bare_name(name) { format!("@{name}") } else { format!("@\"{name}\"") }.into()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The two halves of `value : type`; the whole text if there is no type.
    pub fn split_type(&self) -> (&str, Option<&str>) {
        split_type(&self.0)
    }

    /// The type that a type attribute holds.
    pub fn as_type(&self) -> Option<Type> {
        Type::spelled(&self.0)
    }

    /// What is between the quotes of a string attribute, escapes and all.
    pub fn as_string(&self) -> Option<&str> {
        self.0.strip_prefix('"')?.strip_suffix('"')
    }

    /// The items of `[a, b]`, `{a = 1, b}` or `array<i32: a, b>`.
    pub fn items(&self) -> Option<Vec<&str>> {
        let between = |open, close| self.0.strip_prefix(open)?.strip_suffix(close);
        let dense = || Some(between("array<", '>')?.split_once(':').map_or("", |(_, items)| items));
        let list = between("[", ']').or_else(|| between("{", '}')).or_else(dense)?;
        Some(split_top_level(list, b','))
    }

    /// The same kind of list as this one (see [`Attr::items`]), holding other items.
    pub fn with_items(&self, items: &[impl AsRef<str>]) -> Attr {
        let list = items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
        match self.0.strip_prefix("array<").and_then(|rest| rest.split([':', '>']).next()) {
            Some(element) if items.is_empty() => format!("array<{element}>"),
            Some(element) => format!("array<{element}: {list}>"),
            None if self.0.starts_with('{') => format!("{{{list}}}"),
            None => format!("[{list}]"),
        }
        .into()
    }

    /// The names of the symbols that it mentions, at any depth.
    pub fn symbols(&self) -> Vec<&str> {
        self.symbol_spans().into_iter().map(|span| self.name_at(span)).collect()
    }

    /// The same attribute with `@to` wherever it has `@from`.
    pub fn rename_symbol(&self, from: &str, to: &str) -> Attr {
        let mut text = self.0.to_string();
        for span in self.symbol_spans().into_iter().rev() {
            if self.name_at(span.clone()) == from {
                text.replace_range(span, Attr::symbol(to).as_str());
            }
        }
        text.into()
    }

    fn name_at(&self, span: Range<usize>) -> &str {
        self.0[span][1..].trim_matches('"')
    }

    fn symbol_spans(&self) -> Vec<Range<usize>> {
        let bytes = self.0.as_bytes();
        let after_string = |start| string_end(bytes, start).unwrap_or(bytes.len());
        let mut spans = Vec::new();
        let mut at = 0;
        while let Some(start) = memchr::memchr2(b'@', b'"', &bytes[at..]).map(|skipped| at + skipped) {
            at = match &bytes[start..] {
                [b'"', ..] => after_string(start),
                [b'@', b'"', ..] => after_string(start + 1),
                text => start + 1 + text[1..].iter().take_while(|byte| is_name_byte(**byte)).count(),
            };
            if bytes[start] == b'@' {
                spans.push(start..at);
            }
        }
        spans
    }
}

pub(super) fn split_type(text: &str) -> (&str, Option<&str>) {
    let colon = find_top_level(text.as_bytes(), 0, |byte| byte == b':');
    match text[colon..].strip_prefix(':') {
        Some(ty) if !ty.starts_with(':') => (text[..colon].trim_end(), Some(ty.trim_start())),
        _ => (text, None),
    }
}

impl From<&str> for Attr {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Attr {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl From<&Type> for Attr {
    fn from(ty: &Type) -> Self {
        ty.to_string().into()
    }
}

impl fmt::Display for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
