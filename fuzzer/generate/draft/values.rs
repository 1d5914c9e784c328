//! The values of a draft: which are at hand, and which are used.

use super::{Draft, Frame};
use crate::grammar::pattern::{Pattern, Test};
use crate::grammar::{OpId, Trait};
use crate::ir::{Op, Type, Value};

/// How far back to look for a value, so that an op of a long program costs no more than one of a short.
const IN_SIGHT: usize = 64;

pub(super) struct ValueFacts {
    pub is_used: bool,
    pub definer: Option<OpId>,
}

impl Draft<'_> {
    pub fn new_value(&mut self, ty: Type) -> Value {
        self.facts.push(ValueFacts { is_used: false, definer: None });
        self.program.new_value(ty)
    }

    /// The pattern of the value's very type.
    pub fn pattern_of_value(&self, value: Value) -> Pattern {
        Test::Exact(self.program.type_of(value).clone()).into()
    }

    pub fn definer(&self, value: Value) -> Option<OpId> {
        self.facts[value.index()].definer
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.facts[value.index()].is_used
    }

    /// Counts the value as used, ahead of the op that will take it.
    pub fn take(&mut self, value: Value) -> Value {
        self.facts[value.index()].is_used = true;
        value
    }

    /// The values at hand, the latest first.
    pub fn visible(&self) -> impl Iterator<Item = Value> + Clone {
        let frames = self.frames_in_sight().iter().rev();
        let recent = frames.flat_map(|frame| {
            frame
                .values
                .iter()
                .rev()
                .take(IN_SIGHT)
                .chain(frame.blocks[0].arguments.iter().rev().take(IN_SIGHT))
        });
        recent.copied()
    }

    /// The results in the open block that nothing uses yet, the latest first.
    pub fn unused(&self) -> impl Iterator<Item = Value> {
        let values = self.frames.last().into_iter().flat_map(|frame| frame.values.iter().rev().copied());
        values.filter(|&value| !self.is_used(value))
    }

    /// The values at the top of the enclosing affine scope, and whether that still gains arguments.
    pub fn scope_values(&self) -> Option<(Vec<Value>, bool)> {
        let scope =
            self.frames_in_sight().iter().rfind(|frame| self.op_has(frame.owner, Trait::AffineScope))?;
        Some((scope.values.iter().chain(&scope.blocks[0].arguments).copied().collect(), scope.open.is_some()))
    }

    /// A new argument of the enclosing function, if that still takes such.
    pub fn add_argument(&mut self, ty: &Type) -> Option<Value> {
        let first = self.frames.len() - self.frames_in_sight().len();
        let takes = |frame: &Frame| frame.open.as_ref().is_some_and(|open| open.matches(ty));
        let frame = first + self.frames[first..].iter().rposition(takes)?;
        let value = self.new_value(ty.clone());
        self.frames[frame].blocks[0].arguments.push(value);
        Some(value)
    }

    /// Every type can come from a cast, even of nothing.
    pub fn cast(&mut self, operands: Vec<Value>, ty: Type) -> Value {
        let value = self.new_value(ty);
        self.push(
            Op { operands, results: vec![value], ..Op::new("builtin.unrealized_conversion_cast") },
            None,
        );
        value
    }
}
