//! The symbols that ops can refer to, and names for new ones.

use super::Builder;
use crate::generate::language::{Built, Val};
use crate::generate::palette::Oddity;
use crate::grammar::{Hook, OpId, Role};
use crate::ir::{Name, Op};
use std::rc::Rc;

pub fn symbol_name(op: &Op) -> Option<&str> {
    op.attr("sym_name").map(|name| name.as_str().trim_matches('"'))
}

/// The symbols that `op`, or any op under it, refers to.
pub fn mentioned_symbols(op: &Op) -> Vec<String> {
    let mut mentioned = Vec::new();
    op.walk(&mut |op: &Op| {
        let attrs = op.properties.iter().chain(&op.attributes);
        mentioned.extend(attrs.flat_map(|(_, attr)| attr.symbols()).map(|name| name.to_string()));
    });
    mentioned
}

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
        let symbol = Some(symbol_name(op)?.into());
        let id = self.grammar.op_id(&op.name)?;
        let slots = self.grammar.declarations[id].slots.iter().map(|slot| {
            let attr = op.attr(&slot.name).filter(|_| slot.role == Role::Attribute);
            attr.map_or(Val::Absent, |attr| Val::from_text(attr.as_str()))
        });
        Some(Rc::new(Built { op: id, slots: slots.collect(), results: op.results.clone(), symbol }))
    }
}
