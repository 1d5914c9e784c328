//! Expressions of the table language, with every name resolved.

use super::function::Function;
use super::pattern::{Measure, Pattern};
use crate::ir::{Name, Type};
use std::sync::Arc;

/// An index into [`Grammar::declarations`](super::Grammar::declarations).
pub type OpId = usize;

/// A line of a table: the file's index, and the line from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub file: u32,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub enum Expr {
    Absent,
    Int(i64),
    Text(Name),
    Type(Type),
    Pattern(Pattern),
    Kind(Arc<AttrKind>),
    OpName(OpId),
    /// The name of the op whose rule is running.
    OwnName,
    Template(Vec<Expr>),
    List(Vec<Expr>),
    Local(usize),
    Slot(usize),
    Def(usize, Vec<Expr>),
    Call(Function, Vec<Expr>),
    Measure(Measure, Vec<Expr>),
    /// Random ops: the bounds of their number, if given, and the pool to draw from.
    Ops(Vec<Expr>, Option<usize>),
    Offered(Hook, Vec<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Field(Box<Expr>, Field),
    If(Box<[Expr; 3]>),
    Pick(Vec<(u32, Expr)>),
    /// `[item for local in list if filter]`, as item, list and filter.
    Each(usize, Box<[Expr; 3]>),
    Block(Vec<(Place, Expr)>),
    SetLocal(usize, Box<Expr>),
    SetSlot(usize, Box<Expr>),
    /// The locals that name the entry block's arguments, with their types; and the body.
    Region(Vec<(usize, Expr)>, Box<Expr>),
    Build(Box<Build>),
}

/// What `.name` reads: an op's slot, or the item of a list to which a `fields` line gives that name.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub position: Option<usize>,
}

/// A call of an op, such as `arith.addi(lhs = x)`.
#[derive(Clone, Debug)]
pub struct Build {
    pub op: OpId,
    /// Whether to go by the declaration alone, without the op's written rules.
    pub raw: bool,
    pub slots: Vec<(Name, Expr)>,
    pub tags: Vec<(Name, Expr)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Union,
    Intersection,
    Concat,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    /// Each with how tightly it binds. A sign stands before any that it starts with.
    pub(super) const SIGNS: [(&str, Operator, u8); 16] = [
        ("or", Operator::Or, 1),
        ("and", Operator::And, 2),
        ("==", Operator::Equal, 4),
        ("!=", Operator::Unequal, 4),
        ("<=", Operator::AtMost, 4),
        (">=", Operator::AtLeast, 4),
        ("<", Operator::Less, 4),
        (">", Operator::Greater, 4),
        ("|", Operator::Union, 5),
        ("&", Operator::Intersection, 6),
        ("++", Operator::Concat, 7),
        ("+", Operator::Add, 8),
        ("-", Operator::Subtract, 8),
        ("*", Operator::Multiply, 9),
        ("/", Operator::Divide, 9),
        ("%", Operator::Remainder, 9),
    ];

    pub(super) fn sign(self) -> &'static str {
        Self::SIGNS.iter().find(|(_, operator, _)| *operator == self).map_or("", |(sign, ..)| sign)
    }
}

/// A choice to which any table can add alternatives with `offer`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hook {
    Value,
    Bridge,
    Host,
    Type,
    Element,
    Encoding,
    Layout,
    Space,
    Tag,
    SymbolName,
    Wrapper,
}

impl Hook {
    pub const NAMED: [(&str, Hook); 11] = [
        ("value", Hook::Value),
        ("bridge", Hook::Bridge),
        ("host", Hook::Host),
        ("type", Hook::Type),
        ("element", Hook::Element),
        ("encoding", Hook::Encoding),
        ("layout", Hook::Layout),
        ("space", Hook::Space),
        ("tag", Hook::Tag),
        ("symbol_name", Hook::SymbolName),
        ("wrapper", Hook::Wrapper),
    ];
}

/// A kind of attribute: it can draw a plain value, and spell one as MLIR.
#[derive(Debug)]
pub enum AttrKind {
    Integer(Type, Option<(i64, i64)>),
    Real(Type),
    Boolean,
    Unit,
    Symbol,
    TypeOf(Expr),
    DenseArray(Type, (i64, i64)),
    Array(Expr, (i64, i64)),
    Elements(Expr),
    Enum(Enum),
}

#[derive(Debug)]
pub struct Enum {
    /// The text around a case, in which `%` stands for it.
    pub form: String,
    /// What stands between flags; `None` if only one case holds at a time.
    pub separator: Option<String>,
    pub cases: Vec<(Name, Option<i64>)>,
}

impl Expr {
    /// The pattern that this is, if that is known before any choice is made.
    pub fn as_pattern(&self) -> Option<Pattern> {
        use super::pattern::Test;
        match self {
            Self::Pattern(pattern) => Some(pattern.clone()),
            Self::Type(ty) => Some(Test::Exact(ty.clone()).into()),
            Self::Text(text) => Type::spelled(text).map(|ty| Test::Exact(ty).into()),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub(super) fn is_constant(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Text(_) | Self::Type(_) | Self::Pattern(_) | Self::Kind(_))
    }
}
