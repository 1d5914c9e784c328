//! What a name means: a local, a slot, a def, a type, an op, or something built in.

use super::{Parser, item};
use crate::grammar::pattern::{Measure, Pattern, Test};
use crate::grammar::source::Item;
use crate::grammar::{AttrKind, Build, Control, Expr, Function, Hook, OpId, Types};
use crate::ir::{Name, Type};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct Def<'a> {
    item: Item<'a>,
    /// `None` until it is first needed.
    body: Option<Expr>,
}

/// The names that all tables share.
#[derive(Default)]
pub struct Names<'a> {
    pub ops: FxHashMap<Name, OpId>,
    pub pools: Vec<String>,
    /// Whether a user's tables are among those loaded.
    pub has_overrides: bool,
    /// Slots named in calls of ops, to check once every op is declared.
    pub called_slots: Vec<(OpId, Name, super::Cursor<'a>)>,
    defs: Vec<Def<'a>>,
    of_dialect: FxHashMap<(&'a str, &'a str), usize>,
    of_any: FxHashMap<&'a str, usize>,
    /// The positions in a list that `fields` lines name, by dialect and name.
    fields: Vec<(&'a str, &'a str, usize)>,
    pub(super) nesting: usize,
}

impl<'a> Names<'a> {
    /// A later def replaces one of the same name and dialect.
    pub fn add_def(&mut self, item: Item<'a>) {
        let id = *self.of_dialect.entry((item.source.dialect(), item.name())).or_insert(self.defs.len());
        let def = Def { item, body: None };
        if id == self.defs.len() {
            self.defs.push(def)
        } else {
            self.defs[id] = def
        }
        let shared = self.of_any.entry(item.name()).or_insert(id);
        if self.defs[*shared].item.source.is_imported() && !item.source.is_imported() {
            *shared = id;
        }
    }

    /// `fields NAME…`.
    pub fn add_fields(&mut self, item: Item<'a>) -> Result<()> {
        let (mut cursor, dialect) = (super::Cursor::new(item), item.source.dialect());
        cursor.joins_lines = true;
        for position in 0.. {
            let Some((name, _)) = cursor.entry()? else { break };
            let known = self.fields.iter().find(|field| (field.0, field.1) == (dialect, name));
            match known {
                Some(&(.., other)) if other != position => {
                    return Err(cursor.error(format!("`{name}` already names item {other} in this dialect")));
                }
                _ => self.fields.push((dialect, name, position)),
            }
        }
        Ok(())
    }

    /// A dialect sees its own fields first, then all others.
    pub(super) fn field_position(&self, item: Item, name: &str) -> Option<usize> {
        let named = self.fields.iter().filter(|field| field.1 == name);
        named.min_by_key(|field| field.0 != item.source.dialect()).map(|field| field.2)
    }

    /// A user's tables may take away what a shipped item names. That costs the item, and is no error.
    pub fn excuses(&self, item: Item) -> bool {
        self.has_overrides && item.source.shipped
    }

    /// `None` if the item cannot be read, and is excused.
    pub fn excusing<T>(
        &mut self,
        item: Item,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let nesting = self.nesting;
        let read = read(self);
        self.nesting = nesting;
        if self.excuses(item) { Ok(read.ok()) } else { read.map(Some) }
    }

    /// Parsed on demand, so that a def which is a constant can be folded into its users.
    fn body(&mut self, id: usize) -> Result<&Expr> {
        if self.defs[id].body.is_none() {
            // While it is being parsed it is no constant, so a def may call itself.
            self.defs[id].body = Some(Expr::Absent);
            let item = self.defs[id].item;
            let body = self.excusing(item, |names| item::def(item, names))?;
            self.defs[id].body = body.or(Some(Expr::Call(Function::Control(Control::Unknown), Vec::new())));
        }
        Ok(self.defs[id].body.get_or_insert(Expr::Absent))
    }

    pub fn all_defs(&mut self) -> Result<Vec<Expr>> {
        (0..self.defs.len()).map(|id| self.body(id).cloned()).collect()
    }
}

const MEASURES: [(&str, Measure); 6] = [
    ("Width", Measure::Width),
    ("Rank", Measure::Rank),
    ("MinRank", Measure::MinRank),
    ("Count", Measure::Count),
    ("Dim", Measure::Dim),
    ("Shape", Measure::Shape),
];

fn kind(kind: AttrKind) -> Expr {
    Expr::Kind(Arc::new(kind))
}

impl Parser<'_, '_> {
    pub(super) fn op_id(&self, name: &str) -> Result<OpId> {
        let ops = &self.names.ops;
        ops.get(name).copied().ok_or_else(|| self.cursor.unknown("op", name, ops.keys().map(|name| &**name)))
    }

    pub(super) fn named(&mut self) -> Result<Expr> {
        let name = self.cursor.word();
        if name.is_empty() {
            return Err(self.cursor.expected("an expression"));
        }
        let raw = self.cursor.raw().starts_with("!(");
        if raw || self.cursor.raw().starts_with('(') {
            self.cursor.advance(1 + usize::from(raw));
            return if name.contains('.') { self.build(name, raw) } else { self.call(name) };
        }
        let mut path = name.split('.');
        let first = path.next().unwrap_or(name);
        if name != first && self.names.ops.contains_key(name) {
            return Ok(Expr::OpName(self.op_id(name)?));
        }
        if let Some(variable) = self.local(first).map(Expr::Local).or(self.slot(first).map(Expr::Slot)) {
            return self.fields(variable, path);
        }
        if let Some((_, field)) = name.split_once('.')
            && self.def_id(first).is_some()
            && self.names.field_position(self.cursor.item, field).is_some()
        {
            let list = self.def(first, Vec::new())?;
            return self.fields(list, path);
        }
        Ok(match name {
            "absent" => Expr::Absent,
            "self" => Expr::OwnName,
            "true" => Expr::Int(1),
            "false" => Expr::Int(0),
            "Boolean" => kind(AttrKind::Boolean),
            "Unit" => kind(AttrKind::Unit),
            "Symbol" => kind(AttrKind::Symbol),
            _ if name != first => Expr::OpName(self.op_id(name)?),
            _ => match Pattern::named(name) {
                Some(pattern) => Expr::Pattern(pattern),
                None if self.def_id(name).is_none()
                    && let Some(ty) = Type::spelled(name) =>
                {
                    Expr::Type(ty)
                }
                None => self.def(name, Vec::new())?,
            },
        })
    }

    fn def_id(&self, name: &str) -> Option<usize> {
        let own = self.names.of_dialect.get(&(self.cursor.item.source.dialect(), name));
        own.or_else(|| self.names.of_any.get(name)).copied()
    }

    fn def(&mut self, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
        let Some(id) = self.def_id(name) else {
            let slots = self.slots.iter().map(|slot| &*slot.name);
            let shared = self.names.of_any.keys().chain(Function::NAMES);
            return Err(self.cursor.unknown(
                "name",
                name,
                self.locals.iter().chain(shared).copied().chain(slots),
            ));
        };
        let takes = item::parameters(self.names.defs[id].item, self.names)?.len();
        if takes != arguments.len() {
            return Err(self
                .cursor
                .error(format!("`{name}` takes {takes} arguments, not {}", arguments.len())));
        }
        let body = self.names.body(id)?;
        Ok(if takes == 0 && body.is_constant() { body.clone() } else { Expr::Def(id, arguments) })
    }

    fn build(&mut self, name: &str, raw: bool) -> Result<Expr> {
        let mut build = Build { op: self.op_id(name)?, raw, slots: Vec::new(), tags: Vec::new() };
        self.separated(")", |parser| {
            let is_tag = parser.cursor.eat("\"");
            let key = Name::from(if is_tag { parser.cursor.quoted('"')? } else { parser.cursor.name()? });
            parser.cursor.expect("=")?;
            if !is_tag {
                parser.names.called_slots.push((build.op, key.clone(), parser.cursor));
            }
            let list = if is_tag { &mut build.tags } else { &mut build.slots };
            list.push((key, parser.expression()?));
            Ok(())
        })?;
        Ok(Expr::Build(Box::new(build)))
    }

    fn call(&mut self, name: &str) -> Result<Expr> {
        match name {
            "pick" => return self.pick(),
            "region" => return self.region(),
            "offered" => {
                let hook = self.cursor.one_of("hook", &Hook::NAMED)?;
                self.cursor.eat(",");
                return Ok(Expr::Offered(hook, self.separated(")", Self::expression)?));
            }
            _ => {}
        }
        let mut arguments = self.separated(")", Self::expression)?;
        if name == "ops" {
            let pool = arguments.pop_if(|last| matches!(last, Expr::Text(_)));
            if arguments.len() > 2 {
                return Err(self.cursor.error("`ops` takes at most two numbers and a \"pool\""));
            }
            let Some(Expr::Text(pool)) = pool else { return Ok(Expr::Ops(arguments, None)) };
            self.names.pools.push(pool.trim_matches('"').into());
            return Ok(Expr::Ops(arguments, Some(self.names.pools.len() - 1)));
        }
        if let Some(&(_, measure)) = MEASURES.iter().find(|(known, _)| *known == name) {
            return Ok(match arguments.iter().map(Expr::as_int).collect() {
                Some(numbers) => Expr::Pattern(Test::Measure(measure, numbers).into()),
                None => Expr::Measure(measure, arguments),
            });
        }
        if let Some(found) = attribute_kind(name, &arguments) {
            let error = || {
                self.cursor.error(format!("wrong arguments for `{name}`; its type and bounds are constants"))
            };
            return found.map(kind).ok_or_else(error);
        }
        let Some((function, takes)) = Function::named(name) else { return self.def(name, arguments) };
        if !takes.contains(&arguments.len()) {
            let (least, most, given) = (takes.start(), takes.end(), arguments.len());
            return Err(self
                .cursor
                .error(format!("`{name}` takes {least} to {most} arguments, not {given}")));
        }
        Ok(
            match arguments
                .first()
                .filter(|_| function == Function::Types(Types::Of))
                .and_then(Expr::as_pattern)
            {
                Some(inner) => Expr::Pattern(Test::Of(inner).into()),
                None => Expr::Call(function, arguments),
            },
        )
    }

    /// `pick(a, 3: b)`.
    fn pick(&mut self) -> Result<Expr> {
        let alternatives = self.separated(")", |parser| match parser.expression()? {
            Expr::Int(weight @ 0..=1_000_000) if parser.cursor.eat(":") => {
                Ok((weight as u32, parser.expression()?))
            }
            alternative => Ok((1, alternative)),
        })?;
        Ok(Expr::Pick(alternatives))
    }

    /// `region(name: types, …) { … }`.
    fn region(&mut self) -> Result<Expr> {
        let named = self.separated(")", |parser| {
            let name = parser.cursor.name()?;
            parser.cursor.expect(":")?;
            Ok((name, parser.expression()?))
        })?;
        self.cursor.expect("{")?;
        self.scoped(false, |parser| {
            let arguments = named.into_iter().map(|(name, types)| (parser.new_local(name), types)).collect();
            Ok(Expr::Region(arguments, Box::new(parser.block()?)))
        })
    }
}

/// `None` if `name` is no attribute kind, `Some(None)` if the arguments do not suit it.
fn attribute_kind(name: &str, arguments: &[Expr]) -> Option<Option<AttrKind>> {
    const USUAL_LENGTH: (i64, i64) = (0, 3);
    let (first, bounds) = match arguments {
        [first] => (Some(first), None),
        [first, Expr::Int(low), Expr::Int(high)] => (Some(first), Some((*low, *high))),
        _ => (None, None),
    };
    let ty = match first {
        Some(Expr::Type(ty)) => Some(ty.clone()),
        _ => None,
    };
    Some(match name {
        "Integer" => ty.map(|ty| AttrKind::Integer(ty, bounds)),
        "Real" => ty.map(AttrKind::Real),
        "DenseArray" => ty.map(|ty| AttrKind::DenseArray(ty, bounds.unwrap_or(USUAL_LENGTH))),
        "Array" => first.map(|item| AttrKind::Array(item.clone(), bounds.unwrap_or(USUAL_LENGTH))),
        "TypeOf" => first.cloned().map(AttrKind::TypeOf),
        "Elements" => first.cloned().map(AttrKind::Elements),
        _ => return None,
    })
}
