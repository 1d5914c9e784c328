//! The symbols that ops can refer to, and names for new ones.

use super::Draft;
use crate::generate::val::{BuiltOp, Val};
use crate::grammar::{OpId, Role};
use crate::ir::{Name, Op};
use std::rc::Rc;

impl Draft<'_> {
    /// The symbols of the nearest table: all, or those that `op` defines.
    pub fn symbols(&self, op: Option<OpId>) -> Vec<Val> {
        let known = self.frames[self.symbol_table()].symbols.iter().rev().take(64);
        known.filter(|built| op.is_none_or(|op| op == built.op)).cloned().map(Val::Op).collect()
    }

    pub fn is_symbol_taken(&self, name: &str) -> bool {
        self.symbol_names.iter().any(|taken| &**taken == name)
    }

    /// Takes a name for a new symbol: the wished one, changed as far as is needed, or else a plain one.
    pub fn reserve_symbol(&mut self, wished: Option<&str>) -> Name {
        let mut name = wished.map_or_else(|| format!("s{}", self.symbol_names.len()), String::from);
        while self.is_symbol_taken(&name) {
            name.push('_');
        }
        self.symbol_names.push(name.as_str().into());
        name.into()
    }

    /// What rules may know of a symbol that they did not make themselves.
    pub(super) fn symbol_of(&self, op: &Op) -> Option<Rc<BuiltOp>> {
        let symbol = Some(op.symbol()?.into());
        let id = self.grammar.op_id(&op.name)?;
        let slots = self.grammar.declarations[id].slots.iter().map(|slot| {
            let attr = op.attr(&slot.name).filter(|_| slot.role == Role::Attribute);
            attr.map_or(Val::Absent, |attr| Val::from_text(attr.as_str()))
        });
        Some(Rc::new(BuiltOp { op: id, slots: slots.collect(), results: op.results.clone(), symbol }))
    }
}
