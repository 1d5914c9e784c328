//! What the tables say, once loaded.

use super::example::Example;
use super::expr::{Expr, Hook, OpId, Place};
use super::pattern::Pattern;
use crate::ir::{Name, Pipeline, Trait, Type};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Operand,
    Result,
    Attribute,
    Region,
    Successor,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arity {
    One,
    Optional,
    Many,
    /// A list of lists.
    Groups,
}

/// A named operand, result, attribute, region or successor.
#[derive(Debug)]
pub struct Slot {
    pub name: Name,
    pub role: Role,
    pub arity: Arity,
    /// The types that an operand or result may have, or the kind of an attribute.
    pub constraint: Expr,
    /// How its type follows from other slots.
    pub relation: Option<Expr>,
    /// The attribute that holds the sizes of [`Arity::Groups`].
    pub segments: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sameness {
    Type,
    Shape,
    Element,
}

/// The mechanical facts about an op.
#[derive(Debug, Default)]
pub struct Declaration {
    pub name: Name,
    pub place: Place,
    pub slots: Vec<Slot>,
    pub same: Vec<(Sameness, Vec<usize>)>,
    pub traits: Vec<Trait>,
    /// The terminator of its regions.
    pub ends: Option<OpId>,
    /// What holds for every rule of the op.
    pub settings: Settings,
    /// Indices into [`Grammar::rules`](super::Grammar::rules).
    pub rules: Vec<usize>,
}

impl Declaration {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.slots.iter().position(|slot| &*slot.name == name)
    }

    pub fn slots_of(&self, role: Role) -> impl Iterator<Item = (usize, &Slot)> {
        self.slots.iter().enumerate().filter(move |(_, slot)| slot.role == role)
    }

    pub fn branches(&self) -> bool {
        self.slots_of(Role::Successor).next().is_some()
    }
}

/// Where an op may stand.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Placement {
    #[default]
    Anywhere,
    /// Directly in a region of one of these.
    Parent(Vec<OpId>),
    /// At any depth under one of these.
    Inside(Vec<OpId>),
}

/// Passes worth running: names with wildcards, or steps in order.
#[derive(Clone, Debug)]
pub enum PassHint {
    Names(String),
    Recipe(Pipeline),
}

/// The setting lines of a rule, an op or a dialect. What is unset comes from the next of these.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub weight: Option<u32>,
    pub placement: Option<Placement>,
    /// Whether it belongs directly in a symbol table rather than among a function's ops.
    pub top: Option<bool>,
    /// Whether optional slots that the rule does not set are left out.
    pub bare: bool,
    pub passes: Vec<PassHint>,
    /// The pool of the only ops that the op's regions may hold.
    pub holds: Option<usize>,
    /// When running the op is free of undefined behaviour. Nothing evaluates it yet.
    pub defined_when: Option<Expr>,
}

impl Settings {
    pub(super) fn inherit(&mut self, outer: &Self) {
        self.weight = self.weight.or(outer.weight);
        self.placement = self.placement.take().or_else(|| outer.placement.clone());
        self.top = self.top.or(outer.top);
        self.bare |= outer.bare;
        self.holds = self.holds.or(outer.holds);
        self.passes.extend(outer.passes.iter().cloned());
        self.defined_when = self.defined_when.take().or_else(|| outer.defined_when.clone());
    }
}

/// One way to put something into a program.
#[derive(Debug)]
pub struct Rule {
    /// Unique, and stable while the tables do not change.
    pub key: String,
    /// The op that it makes; for an idiom its name, and for an offer its hook.
    pub op: Name,
    pub dialect: Name,
    /// False for a rule that a user's table spells out.
    pub is_shipped: bool,
    pub settings: Settings,
    pub body: Body,
}

#[derive(Debug)]
pub enum Body {
    /// Statements that set some slots of an op; `sets` tells which.
    Op {
        op: OpId,
        statements: Expr,
        sets: Vec<usize>,
    },
    Idiom(Expr),
    Offer {
        hook: Hook,
        serves: Option<Pattern>,
        expr: Expr,
    },
    Example(Arc<Example>),
}

impl Rule {
    pub const DEFAULT_WEIGHT: u32 = 10;

    pub fn weight(&self) -> u32 {
        self.settings.weight.unwrap_or(Self::DEFAULT_WEIGHT)
    }

    /// Whether the `for` pattern of an offer, if it has one, lets it serve this type.
    pub fn serves(&self, ty: &Type) -> bool {
        match &self.body {
            Body::Offer { serves: Some(pattern), .. } => pattern.matches(ty),
            _ => true,
        }
    }

    pub fn is_offer(&self) -> bool {
        matches!(self.body, Body::Offer { .. })
    }
}

#[derive(Debug, Default)]
pub struct Dialect {
    pub name: Name,
    pub settings: Settings,
    /// Dialects that often join it in a program.
    pub with: Vec<Name>,
    /// The pass without which its ops do nothing, and so the first of nearly every pipeline for them.
    pub first: Option<String>,
}

/// Values for a pass option that the fuzzer could not guess.
#[derive(Debug)]
pub struct OptionValues {
    pub passes: String,
    pub option: String,
    pub values: Vec<String>,
}
