//! Renders the `assemblyFormat` of a type or attribute as a text template.

use std::sync::LazyLock;

use regex::Regex;

use super::catalog::Kind;
use super::pattern::{ANY, Pattern};
use super::records::{Argument, Record, plain_code};
use super::table::{Writer, full_name, item_name};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"`[^`]*`|\$?\w+|\S").expect("a valid regex"));
static INTEGER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(unsigned|(unsigned)?int|u?int\d+_t|size_t|APInt)$").expect("a valid regex")
});

impl<'a> Writer<'a, '_> {
    /// The whole text of `def` in backticks, or None if that takes C++. An enum's case is left as `%`.
    pub fn syntax(&mut self, sigil: char, def: Record<'a>) -> Option<String> {
        let name = full_name(def)?;
        let format = def.text("assemblyFormat");
        if format.is_empty() && (def.flag("hasCustomAssemblyFormat") || !def.dag("parameters").is_empty()) {
            return None;
        }
        let tokens: Vec<&str> = TOKEN.find_iter(format).map(|token| token.as_str()).collect();
        let mut rendering = Rendering { writer: self, def, choices: 0 };
        let body = rendering.sequence(&tokens)?;
        let mut visible = tokens.iter().filter(|token| !["(", "``", "` `"].contains(token));
        if visible.next().is_none_or(|first| *first == "`<`") {
            let own_type = rendering.own_type()?;
            return Some(format!("`{sigil}{name}{body}{own_type}`"));
        }
        let (dialect, mnemonic) = name.split_once('.')?;
        Some(format!("`{sigil}{dialect}<{}>`", join(mnemonic.to_string(), &body)))
    }
}

struct Rendering<'a, 't, 'w> {
    writer: &'w mut Writer<'a, 't>,
    def: Record<'a>,
    choices: usize,
}

impl<'a> Rendering<'a, '_, '_> {
    fn sequence<'s>(&mut self, mut tokens: &'s [&'s str]) -> Option<String> {
        let mut text = String::new();
        while let [first, rest @ ..] = tokens {
            let (piece, rest) = match *first {
                "(" => self.optional_group(tokens)?,
                "struct" => {
                    let (inside, rest) = parenthesised(rest)?;
                    (self.list(inside, true)?, rest)
                }
                "qualified" => {
                    let (inside, rest) = parenthesised(rest)?;
                    (self.sequence(inside)?, rest)
                }
                "params" => (self.list(&["params"], false)?, rest),
                "^" | "``" | "` `" | "`\\n`" => (String::new(), rest),
                _ if first.starts_with('`') => (spaced(first.trim_matches('`')), rest),
                _ => {
                    let parameter = *self.parameters(&[first]).first()?;
                    (self.value(parameter)?, rest)
                }
            };
            text = join(text, &piece);
            tokens = rest;
        }
        Some(text)
    }

    /// `( then ) : ( else ) ?`. A branch that takes C++ is never taken.
    fn optional_group<'s>(&mut self, tokens: &'s [&'s str]) -> Option<(String, &'s [&'s str])> {
        let (then, rest) = parenthesised(tokens)?;
        let (otherwise, rest) =
            if let [":", rest @ ..] = rest { parenthesised(rest)? } else { (&[][..], rest) };
        let branches: Vec<String> =
            [otherwise, then].iter().filter_map(|branch| self.sequence(branch)).collect();
        Some((self.choice(branches)?, rest.strip_prefix(&["?"])?))
    }

    /// Comma-separated parameters; `is_keyed` for `struct(..)`, where optional ones may be left out.
    fn list(&mut self, names: &[&str], is_keyed: bool) -> Option<String> {
        let mut parameters = self.parameters(names);
        if is_keyed {
            parameters.sort_by_key(|parameter| is_optional(*parameter));
        }
        let mut text = String::new();
        for parameter in parameters {
            let may_skip = is_keyed && is_optional(parameter);
            let Some(value) = self.value(parameter) else { if may_skip { continue } else { return None } };
            let comma = if text.is_empty() { "" } else { ", " };
            let entry = if is_keyed {
                format!("{comma}{} = {value}", parameter.name)
            } else {
                format!("{comma}{value}")
            };
            text +=
                &if may_skip && !text.is_empty() { self.choice(vec![String::new(), entry])? } else { entry };
        }
        Some(text)
    }

    /// Puts alternatives in a def of their own, which keeps templates flat and lets rules redefine them.
    fn choice(&mut self, mut branches: Vec<String>) -> Option<String> {
        if branches.len() < 2 {
            return branches.pop();
        }
        self.choices += 1;
        let name = format!("{}_Part{}", item_name(self.def), self.choices);
        self.writer.define(&name, &format!("pick(`{}`)", branches.join("`, `")));
        Some(format!("${{{name}}}"))
    }

    fn parameters(&self, tokens: &[&str]) -> Vec<Argument<'a>> {
        let mut parameters = self.def.dag("parameters");
        let is_named =
            |name| tokens.iter().any(|token| *token == "params" || token.strip_prefix('$') == Some(name));
        parameters.retain(|parameter| is_named(parameter.name) && !is_own_type(*parameter));
        parameters
    }

    /// The ` : type` after a typed attribute.
    fn own_type(&mut self) -> Option<String> {
        match self.def.dag("parameters").into_iter().find(|parameter| is_own_type(*parameter)) {
            Some(parameter) => Some(format!(" : {}", self.value(parameter)?)),
            None => Some(String::new()),
        }
    }

    fn value(&mut self, parameter: Argument<'a>) -> Option<String> {
        if self.def.is("EnumAttr") {
            return Some("%".into());
        }
        let expression = match parameter.record {
            Some(record) if record.is("TypeConstraint") => sample(self.writer.type_constraint(record)),
            Some(record) if record.is("EnumInfo") => format!("spell({})", self.writer.integer_enum(record)?),
            Some(record) if record.is("Attr") => format!("attr({})", self.writer.known_attribute(record)?),
            Some(record) => self.expression(&record.code("cppType"))?,
            None => self.expression(&plain_code(parameter.text))?,
        };
        Some(format!("${{{expression}}}"))
    }

    fn expression(&mut self, class: &str) -> Option<String> {
        match class.strip_suffix('>').and_then(|class| class.split_once('<')) {
            Some(("std::optional", inner)) => return self.expression(inner),
            Some(("ArrayRef" | "SmallVector", inner)) => {
                return Some(format!("some(1, 3, {})", self.expression(inner)?));
            }
            _ => {}
        }
        if let Some(info) = self.writer.catalog.find(Kind::Enum, class, Some(self.def)) {
            return Some(format!("spell({})", self.writer.integer_enum(info)?));
        }
        let own_type = self.writer.catalog.find(Kind::Type, class, Some(self.def)).and_then(full_name);
        Some(match class {
            "bool" => "attr(Boolean)".into(),
            "StringRef" | "std::string" => "attr(String)".into(),
            "AffineMap" => "attr(AffineMap)".into(),
            "Type" => sample(ANY),
            _ if INTEGER.is_match(class) => "pick(0, 1, 1, 2, 3, 4, 8, 16, 32)".into(),
            _ if own_type.is_some() => format!("sample(!{})", own_type?),
            _ if !class.contains("Attr") && self.writer.type_class(class) != ANY => {
                sample(self.writer.type_class(class))
            }
            _ => format!("attr({})", self.writer.attribute_class(class, self.def)?),
        })
    }
}

fn sample(pattern: Pattern) -> String {
    // Types that hold types mostly hold scalars, and `Any` could recur without end.
    if pattern == ANY { "sample(Int | Float | Index)".into() } else { format!("sample({pattern})") }
}

fn is_optional(parameter: Argument) -> bool {
    parameter.record.is_some_and(|record| !record.text("defaultValue").is_empty())
}

fn is_own_type(parameter: Argument) -> bool {
    parameter.record.is_some_and(|record| record.is("AttributeSelfTypeParameter"))
}

/// Splits `( inside ) rest`.
fn parenthesised<'s>(tokens: &'s [&'s str]) -> Option<(&'s [&'s str], &'s [&'s str])> {
    let tokens = tokens.strip_prefix(&["("])?;
    let mut depth = 1;
    let close = tokens.iter().position(|token| {
        depth += i32::from(*token == "(") - i32::from(*token == ")");
        depth == 0
    })?;
    Some((&tokens[..close], &tokens[close + 1..]))
}

fn spaced(literal: &str) -> String {
    match literal {
        "," => ", ".into(),
        "=" | ":" | "->" => format!(" {literal} "),
        _ => literal.into(),
    }
}

/// Appends `piece`, with a blank where two words would otherwise run together.
fn join(text: String, piece: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || "_$}%".contains(c);
    let gap = if text.ends_with(is_word) && piece.starts_with(is_word) { " " } else { "" };
    text + gap + piece
}
