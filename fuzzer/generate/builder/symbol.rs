//! The symbols that ops can refer to, and names for new ones.

use super::Builder;
use crate::generate::language::{Built, Val};
use crate::generate::palette::Oddity;
use crate::grammar::{Hook, OpId, Role};
use crate::ir::{Name, Op};
use std::rc::Rc;

impl Builder<'_> {
    /// The symbols of the nearest table: all, or those that `op` defines.
    pub fn symbols(&self, op: Option<OpId>) -> Vec<Val> {
        let known = self.frames[self.symbol_table()].symbols.iter().rev().take(64);
        known.filter(|built| op.is_none_or(|op| op == built.op)).cloned().map(Val::Op).collect()
    }

    pub(super) fn is_symbol_taken(&self, name: &str) -> bool {
        self.symbol_names.iter().any(|taken| &**taken == name)
    }

    pub fn fresh_symbol(&mut self) -> Name {
        let offered = (self.odd(Oddity::Rule) && self.choices.chance(30))
            .then(|| self.offered(Hook::SymbolName, Val::Absent));
        let mut name = match offered {
            Some(Ok(Val::Text(name))) => name.trim_matches('"').into(),
            _ => format!("s{}", self.symbol_names.len()),
        };
        while self.is_symbol_taken(&name) {
            name.push('_');
        }
        self.symbol_names.push(name.as_str().into());
        name.into()
    }

    /// What rules may know of a symbol that they did not make themselves.
    pub(super) fn symbol_of(&self, op: &Op) -> Option<Rc<Built>> {
        let symbol = Some(op.symbol()?.into());
        let id = self.grammar.op_id(&op.name)?;
        let slots = self.grammar.declarations[id].slots.iter().map(|slot| {
            let attr = op.attr(&slot.name).filter(|_| slot.role == Role::Attribute);
            attr.map_or(Val::Absent, |attr| Val::from_text(attr.as_str()))
        });
        Some(Rc::new(Built { op: id, slots: slots.collect(), results: op.results.clone(), symbol }))
    }
}
