//! The values of the table language.

use super::failure::{Attempt, Failure};
use crate::grammar::pattern::Pattern;
use crate::grammar::{AttrKind, Field, Grammar, OpId};
use crate::ir::{DYNAMIC, Name, Region, Type, Value};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Val {
    Absent,
    Int(i64),
    Text(Name),
    List(Rc<Vec<Val>>),
    Type(Type),
    Pattern(Pattern),
    Kind(Arc<AttrKind>),
    OpName(OpId),
    Value(Value),
    Op(Rc<BuiltOp>),
    Region(Rc<Region>),
}

/// An op in the program.
#[derive(Debug)]
pub struct BuiltOp {
    pub op: OpId,
    pub slots: Vec<Val>,
    pub results: Vec<Value>,
    /// Its name, if it defines a symbol.
    pub symbol: Option<Name>,
}

impl From<Vec<Val>> for Val {
    fn from(items: Vec<Val>) -> Self {
        Self::List(Rc::new(items))
    }
}

impl From<String> for Val {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for Val {
    fn from(truth: bool) -> Self {
        Self::Int(truth.into())
    }
}

impl FromIterator<Val> for Val {
    fn from_iter<I: IntoIterator<Item = Val>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl PartialEq for Val {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) => true,
            (Self::Int(left), Self::Int(right)) => left == right,
            (Self::Text(left), Self::Text(right)) => left == right,
            (Self::List(left), Self::List(right)) => left == right,
            (Self::Type(left), Self::Type(right)) => left == right,
            (Self::Type(ty), Self::Text(text)) | (Self::Text(text), Self::Type(ty)) => {
                ty.to_string() == **text
            }
            (Self::OpName(left), Self::OpName(right)) => left == right,
            (Self::Value(left), Self::Value(right)) => left == right,
            (Self::Op(left), Self::Op(right)) => Rc::ptr_eq(left, right),
            _ => false,
        }
    }
}

impl Val {
    pub fn of_ints(numbers: impl IntoIterator<Item = i64>) -> Self {
        numbers.into_iter().map(Self::Int).collect()
    }

    pub fn of_values(values: impl IntoIterator<Item = Value>) -> Self {
        values.into_iter().map(Self::Value).collect()
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::Absent | Self::Int(0) => false,
            Self::List(items) => !items.is_empty(),
            _ => true,
        }
    }

    /// The failure for when something of another sort is needed. That a thing is missing is routine.
    #[cold]
    pub fn unsuited(&self, reason: &'static str) -> Failure {
        Failure { is_type_error: *self != Self::Absent, ..reason.into() }
    }

    pub fn int(&self) -> Attempt<i64> {
        match self {
            Self::Int(number) => Ok(*number),
            _ => Err(self.unsuited("a number is needed")),
        }
    }

    pub fn ints(&self) -> Attempt<Vec<i64>> {
        self.items().iter().map(Self::int).collect()
    }

    /// As a list: nothing is an empty one, an op is its results, and any other value stands alone.
    pub fn items(&self) -> Rc<Vec<Val>> {
        match self {
            Self::List(items) => items.clone(),
            Self::Absent => Rc::default(),
            Self::Op(built) => Rc::new(built.results.iter().copied().map(Self::Value).collect()),
            single => Rc::new(vec![single.clone()]),
        }
    }

    /// One level of nesting less.
    pub fn flattened(&self) -> Self {
        self.items().iter().flat_map(|item| Rc::unwrap_or_clone(item.items())).collect()
    }

    /// Applies `change` to this, or to each item if it is a list.
    pub fn map(&self, change: &mut impl FnMut(&Val) -> Attempt<Val>) -> Attempt<Val> {
        match self {
            Self::List(items) => items.iter().map(|item| item.map(change)).collect(),
            Self::Absent => Ok(Self::Absent),
            single => change(single),
        }
    }

    pub fn value(&self) -> Option<Value> {
        match self {
            Self::Value(value) => Some(*value),
            Self::Op(built) => built.results.first().copied(),
            _ => None,
        }
    }

    pub fn field(&self, field: &Field, grammar: &Grammar) -> Attempt<Val> {
        match (self, field.position) {
            (Self::Op(built), _) => {
                let slot = grammar.declarations[built.op].slot(&field.name);
                Ok(built.slots[slot.ok_or_else(|| self.unsuited("the op has no such slot"))?].clone())
            }
            (Self::List(items), Some(at)) => {
                Ok(items.get(at).ok_or("the list ends before that field")?.clone())
            }
            _ => Err(self.unsuited("only an op has slots, and only a list has fields")),
        }
    }

    /// MLIR text as the value that it most likely means.
    pub fn from_text(text: &str) -> Self {
        let text = text.trim();
        let array =
            || Some(text.strip_prefix("array<")?.strip_suffix('>')?.split_once(':').unwrap_or_default().1);
        if let Some(inner) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).or_else(array) {
            return Self::from_list(inner);
        }
        let number = text.split_once(" : ").map_or(text, |(number, _)| number);
        match (number.parse(), text) {
            (Ok(number), _) => Self::Int(number),
            (_, "?") => Self::Int(DYNAMIC),
            _ => {
                match (Type::spelled(text), text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'))) {
                    (Some(ty), _) => Self::Type(ty),
                    (_, Some(inner)) => Self::from_list(inner),
                    _ => Self::Text(text.into()),
                }
            }
        }
    }

    /// The entries of `a, b` or `4 x f32`.
    pub fn from_list(text: &str) -> Self {
        let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
        for (at, c) in text.char_indices() {
            match c {
                '<' | '(' | '[' | '{' => depth += 1,
                '>' if text[..at].ends_with('-') => {}
                '>' | ')' | ']' | '}' => depth -= 1,
                _ => {}
            }
            let separator = match c {
                ',' => 1,
                ' ' if text[at..].starts_with(" x ") => 2,
                _ => 0,
            };
            if separator > 0 && depth == 0 && at >= start {
                items.push(Self::from_text(&text[start..at]));
                start = at + separator;
            }
        }
        items.extend(Some(&text[start..]).filter(|last| !last.trim().is_empty()).map(Self::from_text));
        items.into()
    }
}
