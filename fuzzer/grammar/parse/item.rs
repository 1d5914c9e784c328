//! One function for each kind of item.

use super::{Names, Parser};
use crate::grammar::source::Item;
use crate::grammar::*;
use crate::ir::{DYNAMIC, Pipeline, Type};
use std::sync::Arc;

const ROLES: [(&str, Role); 5] = [
    ("in", Role::Operand),
    ("out", Role::Result),
    ("attr", Role::Attribute),
    ("region", Role::Region),
    ("successor", Role::Successor),
];
const ARITIES: [(&str, Arity); 3] = [("?", Arity::Optional), ("**", Arity::Groups), ("*", Arity::Many)];
const SAMENESS: [(&str, Sameness); 3] =
    [("type", Sameness::Type), ("shape", Sameness::Shape), ("element", Sameness::Element)];
/// The generator keeps sets of slots in one machine word.
const MAX_SLOTS: usize = 128;

impl<'a> Parser<'a, '_> {
    fn entries<T>(&mut self, mut read: impl FnMut(&mut Self, &'a str, bool) -> Result<T>) -> Result<Vec<T>> {
        let mut entries = Vec::new();
        while let Some((entry, quoted)) = self.cursor.entry()? {
            entries.push(read(self, entry, quoted)?);
        }
        Ok(entries)
    }

    fn op_ids(&mut self) -> Result<Vec<OpId>> {
        // An imported table may name an op of a dialect that nobody imported.
        let lenient = self.cursor.item.source.is_imported();
        let ids = self.entries(|parser, name, _| match parser.names.ops.get(name) {
            None if lenient => Ok(None),
            _ => parser.op_id(name).map(Some),
        })?;
        Ok(ids.into_iter().flatten().collect())
    }

    fn known_slot(&self, name: &str) -> Result<usize> {
        self.slot(name)
            .ok_or_else(|| self.cursor.unknown("slot", name, self.slots.iter().map(|slot| &*slot.name)))
    }

    /// Reads the line if it is a setting.
    fn setting(&mut self, settings: &mut Settings) -> Result<bool> {
        let start = self.cursor;
        let word = self.cursor.word();
        let is_statement = self.cursor.raw().starts_with('(') || self.cursor.peek().starts_with('=');
        match if is_statement { "" } else { word } {
            "weight" => settings.weight = Some(self.cursor.number::<u16>()?.into()),
            "parent" => settings.placement = Some(Placement::Parent(self.op_ids()?)),
            "inside" => settings.placement = Some(Placement::Inside(self.op_ids()?)),
            "anywhere" => settings.placement = Some(Placement::Anywhere),
            "top" => settings.top = Some(true),
            "local" => settings.top = Some(false),
            "bare" => settings.bare = true,
            "holds" => {
                self.cursor.expect("\"")?;
                self.names.pools.push(self.cursor.quoted('"')?.into());
                settings.holds = Some(self.names.pools.len() - 1);
            }
            "defined" => {
                self.cursor.expect("when")?;
                settings.defined_when = Some(self.expression()?);
            }
            "passes" => settings.passes.extend(self.entries(|parser, entry, quoted| match quoted {
                true => {
                    Pipeline::parse(entry).map(PassHint::Recipe).map_err(|cause| parser.cursor.error(cause))
                }
                false => Ok(PassHint::Names(entry.into())),
            })?),
            _ => {
                self.cursor = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The settings and statements under a header.
    fn rule_body(&mut self) -> Result<(Settings, Vec<(Place, Expr)>)> {
        let (mut settings, mut statements) = (Settings::default(), Vec::new());
        while self.cursor.eat(";") || self.cursor.next_line()? {
            if !self.setting(&mut settings)? {
                statements.push(self.statement()?);
            }
        }
        Ok((settings, statements))
    }

    /// `= expression`, or statements on the lines below.
    fn value(&mut self) -> Result<Expr> {
        let (start, mut statements) = (self.cursor, Vec::new());
        if self.cursor.eat("=") {
            self.cursor.skip_lines();
            let value = self.expression()?;
            self.cursor.finish()?;
            return Ok(if value.is_constant() { value } else { Expr::Block(vec![(start.place(), value)]) });
        }
        while self.cursor.eat(";") || self.cursor.next_line()? {
            statements.push(self.statement()?);
        }
        if statements.is_empty() {
            Err(start.error("expected `=` or indented lines"))
        } else {
            Ok(Expr::Block(statements))
        }
    }

    fn parameters(&mut self) -> Result<Vec<&'a str>> {
        self.cursor.name()?;
        if self.cursor.eat("(") { self.separated(")", |parser| parser.cursor.name()) } else { Ok(Vec::new()) }
    }

    fn enumeration(&mut self, has_flags: bool) -> Result<Enum> {
        self.cursor.joins_lines = true;
        let mut text = || self.cursor.expect("`").and_then(|()| self.cursor.quoted('`')).map(String::from);
        let (form, separator) = (text()?, has_flags.then(text).transpose()?);
        let cases = self.entries(|parser, word, _| {
            Ok((
                word.into(),
                parser.cursor.eat("=").then(|| parser.cursor.number::<i128>()).transpose()?.map(|n| n as i64),
            ))
        })?;
        Ok(Enum { form, separator, cases })
    }

    fn rule(&self, op: &str, settings: Settings, body: Body) -> Rule {
        let dialect = match &body {
            Body::Op { .. } | Body::Example(_) => op.split('.').next().unwrap_or(op),
            _ => self.cursor.item.source.dialect(),
        };
        let is_shipped = self.cursor.item.source.shipped;
        Rule { key: String::new(), op: op.into(), dialect: dialect.into(), is_shipped, settings, body }
    }
}

pub(super) fn parameters<'a>(item: Item<'a>, names: &mut Names<'a>) -> Result<Vec<&'a str>> {
    Parser::new(item, names).parameters()
}

/// A `def`, `enum` or `flags`.
pub(super) fn def<'a>(item: Item<'a>, names: &mut Names<'a>) -> Result<Expr> {
    let mut parser = Parser::new(item, names);
    parser.locals = parser.parameters()?;
    match item.keyword {
        "def" if Function::named(item.name()).is_some() && !parser.locals.is_empty() => {
            Err(parser.cursor.error(format!("`{}` is a built-in function", item.name())))
        }
        "def" => parser.value(),
        keyword => Ok(Expr::Kind(Arc::new(AttrKind::Enum(parser.enumeration(keyword == "flags")?)))),
    }
}

pub fn type_production<'a>(item: Item<'a>, names: &mut Names<'a>) -> Result<Expr> {
    let mut parser = Parser::new(item, names);
    parser.cursor.expect("!")?;
    parser.cursor.name()?;
    parser.value()
}

pub fn declaration<'a>(item: Item<'a>, names: &mut Names<'a>) -> Result<Declaration> {
    let mut parser = Parser::new(item, names);
    let mut declared =
        Declaration { name: parser.cursor.name()?.into(), place: item.place, ..Declaration::default() };
    // These lines name slots, which may be declared below them.
    let mut later = Vec::new();
    while parser.cursor.next_line()? {
        let start = parser.cursor;
        if parser.setting(&mut declared.settings)? {
            continue;
        }
        let word = parser.cursor.name()?;
        if parser.cursor.eat_equals() || matches!(word, "same" | "segments") {
            later.push(start);
            let rest = parser.cursor.raw();
            parser.cursor.advance(rest.find('\n').unwrap_or(rest.len()));
        } else if word == "traits" {
            while !parser.cursor.at_line_end() {
                declared.traits.push(parser.cursor.one_of("trait", &Trait::NAMED)?);
            }
        } else if word == "ends" {
            declared.ends = parser.op_ids()?.pop();
        } else {
            parser.cursor = start;
            let (role, name) = (parser.cursor.one_of("line", &ROLES)?, parser.cursor.name()?.into());
            let arity =
                ARITIES.iter().find(|(sign, _)| parser.cursor.eat(sign)).map_or(Arity::One, |found| found.1);
            let constraint = match role {
                Role::Region | Role::Successor => Expr::Absent,
                _ => parser.cursor.expect(":").and_then(|()| parser.expression())?,
            };
            if declared.slots.len() == MAX_SLOTS {
                return Err(start.error(format!("an op has at most {MAX_SLOTS} slots")));
            }
            declared.slots.push(Slot { name, role, arity, constraint, relation: None, segments: None });
        }
    }
    for cursor in later {
        let mut parser = Parser { cursor, slots: &declared.slots, ..Parser::new(item, names) };
        let word = parser.cursor.name()?;
        if parser.cursor.eat_equals() {
            let (slot, relation) = (parser.known_slot(word)?, parser.expression()?);
            parser.cursor.next_line()?;
            declared.slots[slot].relation = Some(relation);
        } else if word == "same" {
            let sameness = parser.cursor.one_of("relation", &SAMENESS)?;
            declared.same.push((sameness, parser.entries(|parser, name, _| parser.known_slot(name))?));
        } else {
            let (name, sizes) = (parser.cursor.name()?, parser.cursor.name()?);
            let slot = parser.known_slot(name)?;
            declared.slots[slot].segments = Some(sizes.into());
        }
    }
    Ok(declared)
}

/// An `op` item, once for each op that its header selects.
pub fn op_rule<'a>(item: Item<'a>, names: &mut Names<'a>, declarations: &[Declaration]) -> Result<Vec<Rule>> {
    let mut header = Parser::new(item, names);
    let mut ops = Vec::new();
    while !header.cursor.at_line_end() {
        let (name, _) = header.cursor.entry()?.unwrap_or_default();
        if let Some(unwanted) = name.strip_prefix('-') {
            let unwanted = Glob::new(unwanted);
            ops.retain(|&op: &OpId| !unwanted.matches(&declarations[op].name));
        } else if name.contains('*') {
            let wanted = Glob::new(name);
            ops.extend((0..declarations.len()).filter(|&op| wanted.matches(&declarations[op].name)));
        } else if header.names.ops.contains_key(name) || !item.source.shipped {
            // A shipped rule may outlive its op in a newer import.
            ops.push(header.op_id(name)?);
        }
    }
    let cursor = header.cursor;
    let rule = |op: OpId| {
        let declared = &declarations[op];
        let mut parser = Parser { cursor, slots: &declared.slots, ..Parser::new(item, names) };
        let (settings, statements) =
            parser.rule_body().map_err(|cause| anyhow::anyhow!("{cause} (for {})", declared.name))?;
        let body =
            Body::Op { op, statements: Expr::Block(statements), sets: std::mem::take(&mut parser.sets) };
        Ok(parser.rule(&declared.name, settings, body))
    };
    ops.into_iter().map(rule).collect()
}

pub fn idiom<'a>(item: Item<'a>, names: &mut Names<'a>) -> Result<Rule> {
    let mut parser = Parser::new(item, names);
    let name = format!("{}.{}", item.source.dialect(), parser.cursor.name()?);
    let (settings, statements) = parser.rule_body()?;
    Ok(parser.rule(&name, settings, Body::Idiom(Expr::Block(statements))))
}

/// `offer HOOK [for PATTERN] [weight N] = …`.
pub fn offer<'a>(item: Item<'a>, names: &mut Names<'a>) -> Result<Rule> {
    let mut parser = Parser::new(item, names);
    let (hook, mut serves, mut settings) =
        (parser.cursor.one_of("hook", &Hook::NAMED)?, None, Settings::default());
    if parser.cursor.eat_word("for") {
        let pattern = parser.expression()?.as_pattern();
        serves = Some(pattern.ok_or_else(|| parser.cursor.error("`for` takes a constant pattern"))?);
    }
    if parser.cursor.eat_word("weight") {
        settings.weight = Some(parser.cursor.number::<u16>()?.into());
    }
    parser.new_local("wanted");
    let body = Body::Offer { hook, serves, expr: parser.value()? };
    Ok(parser.rule(&format!("{}:{}", item.source.dialect(), item.name()), settings, body))
}

pub fn example<'a>(item: Item<'a>, names: &mut Names<'a>) -> Result<Rule> {
    let mut parser = Parser::new(item, names);
    let (op, _) = parser.cursor.entry()?.ok_or_else(|| parser.cursor.expected("an op's name"))?;
    let (mut settings, mut variations) = (Settings::default(), Vec::new());
    while parser.cursor.next_line()? {
        if parser.cursor.eat_word("vary") {
            let words = parser.entries(|_, word, _| Ok(word))?;
            variations
                .push(variation(&words).ok_or_else(|| parser.cursor.error("`vary` takes types, or sizes"))?);
        } else if !parser.setting(&mut settings)? {
            break;
        }
    }
    let example = Example::new(parser.cursor.raw().into(), variations);
    if !item.source.shipped && example.program().is_none() {
        let cause = crate::ir::Program::parse(parser.cursor.raw()).err().map(|cause| cause.to_string());
        return Err(parser
            .cursor
            .error(format!("the program that starts here is broken: {}", cause.unwrap_or_default())));
    }
    Ok(parser.rule(op, settings, Body::Example(Arc::new(example))))
}

fn variation(words: &[&str]) -> Option<Variation> {
    let size = |word: &&str| if *word == "?" { Some(DYNAMIC) } else { word.parse().ok() };
    let (first, others) = words.split_first()?;
    Some(match size(first) {
        Some(first) => Variation::Size(first, others.iter().map(size).collect::<Option<_>>()?),
        None => {
            let others = others.iter().map(|word| Type::parse(word).ok()).collect::<Option<_>>()?;
            Variation::Type(Type::parse(first).ok()?, others)
        }
    })
}

pub fn dialect<'a>(item: Item<'a>, names: &mut Names<'a>, dialect: &mut Dialect) -> Result<()> {
    let mut parser = Parser::new(item, names);
    parser.cursor.name()?;
    while parser.cursor.next_line()? {
        if parser.cursor.eat_word("with") {
            dialect.with.extend(parser.entries(|_, name, _| Ok(name.into()))?);
        } else if parser.cursor.eat_word("first") {
            dialect.first = parser.cursor.entry()?.map(|(pass, _)| pass.into());
        } else if !parser.setting(&mut dialect.settings)? {
            return Err(parser.cursor.expected("`weight`, `with`, `inside`, `bare`, `first` or `passes`"));
        }
    }
    Ok(())
}

/// `option PASS NAME = VALUE…`.
pub fn option_values<'a>(item: Item<'a>, names: &mut Names<'a>) -> Result<OptionValues> {
    let mut parser = Parser::new(item, names);
    parser.cursor.joins_lines = true;
    let mut word = || {
        parser
            .cursor
            .entry()?
            .map(|(word, _)| word.to_owned())
            .ok_or_else(|| parser.cursor.expected("a name"))
    };
    let (passes, option) = (word()?, word()?);
    parser.cursor.expect("=")?;
    Ok(OptionValues { passes, option, values: parser.entries(|_, value, _| Ok(value.into()))? })
}
