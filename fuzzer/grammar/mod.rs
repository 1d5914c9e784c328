//! Dialect tables: their model, their language (docs/tables.md), and importing them from TableGen.

mod example;
mod expr;
mod function;
mod glob;
pub mod import;
mod load;
mod model;
mod parse;
pub mod pattern;
mod sorts;
mod source;
mod typecheck;

pub use example::{Example, Variation};
pub use expr::{AttrKind, Build, Enum, Expr, Field, Hook, OpId, Operator, Place};
pub use function::{Context, Control, Draws, Function, Lists, Types};
pub use glob::{Glob, Selection, fits};
pub use model::*;
pub use source::{FORMAT, Source};

pub use crate::ir::Trait;

use crate::ir::{Name, Traits};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::path::PathBuf;

/// Every table, loaded and checked.
#[derive(Debug, Default)]
pub struct Grammar {
    pub declarations: Vec<Declaration>,
    pub dialects: Vec<Dialect>,
    /// The bodies of `def`, `enum` and `flags` items.
    pub defs: Vec<Expr>,
    /// How to make a dialect's type of each name.
    pub types: FxHashMap<Name, Expr>,
    /// The names, with wildcards, of each `ops(…, "…")`.
    pub pools: Vec<String>,
    pub option_values: Vec<OptionValues>,
    /// The traits of `declarations`, for editing programs.
    pub traits: Traits,
    /// A hash of all the tables.
    pub fingerprint: u64,
    rules: Vec<Rule>,
    op_ids: FxHashMap<Name, OpId>,
    /// Each table's path, and whether it is shipped.
    files: Vec<(String, bool)>,
}

impl Grammar {
    /// The shipped tables, and over them those in `extra_dirs`.
    pub fn load(extra_dirs: &[PathBuf]) -> Result<Self> {
        Self::from_sources(&Source::gather(extra_dirs)?)
    }

    pub fn from_sources(sources: &[Source]) -> Result<Self> {
        load::load(sources)
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn op_id(&self, name: &str) -> Option<OpId> {
        self.op_ids.get(name).copied()
    }

    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        self.op_id(name).map(|id| &self.declarations[id])
    }

    /// Whether the op of that name is declared with the trait.
    pub fn has_trait(&self, name: &str, wanted: Trait) -> bool {
        self.declaration(name).is_some_and(|declaration| declaration.has(wanted))
    }

    pub fn dialect_index(&self, name: &str) -> Option<usize> {
        self.dialects.iter().position(|dialect| &*dialect.name == name)
    }

    /// `file:line`.
    pub fn describe(&self, place: Place) -> String {
        format!("{}:{}", self.files[place.file as usize].0, place.line)
    }

    pub fn is_shipped(&self, place: Place) -> bool {
        self.files[place.file as usize].1
    }
}

/// The end of a message about an unknown name: the nearest known one, if any is near.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let nearest = known.into_iter().map(|name| (strsim::levenshtein(unknown, name), name)).min();
    match nearest {
        Some((distance, name)) if distance <= 1 + unknown.len() / 2 => format!("; did you mean `{name}`?"),
        _ => String::new(),
    }
}
