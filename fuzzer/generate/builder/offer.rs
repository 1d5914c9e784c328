//! Chooses among the tables' offers, and runs them.

use super::Builder;
use crate::generate::failure::{Attempt, require};
use crate::generate::language::{Env, Host};
use crate::generate::val::Val;
use crate::grammar::pattern::dialect_type_name;
use crate::grammar::{Body, Hook};
use crate::ir::{Attr, Name, Value};

impl Builder<'_> {
    /// What one of the tables offers for `hook`, favouring the dialects in use.
    pub(super) fn run_some_offer(&mut self, hook: Hook, wanted: Val) -> Attempt<Val> {
        let (rules, offers) = (self.grammar.rules(), &self.catalog.offers[hook as usize]);
        let ty = if let Val::Type(ty) = &wanted { Some(ty) } else { None };
        let from_strangers = match hook {
            Hook::Value => ty.is_some_and(|ty| dialect_type_name(ty).is_some()),
            _ => !matches!(hook, Hook::Host | Hook::Wrapper),
        };
        let confinement = self
            .draft
            .frames
            .last()
            .and_then(|frame| frame.confinement)
            .filter(|_| matches!(hook, Hook::Value | Hook::Wrapper));
        let consumer = self.consumer_dialect();
        let weigh = |&index: &usize| {
            let (dialect, rule) = (self.catalog.uses[index].dialect, &rules[index]);
            let closeness = match dialect {
                _ if let Some(confinement) = confinement => u32::from(dialect == confinement.dialect),
                _ if hook == Hook::Value && consumer == Some(dialect) => 150,
                _ if self.swarm.has(dialect) => 60,
                _ if self.swarm.helpers.contains(&dialect) => 20,
                _ => u32::from(from_strangers && self.catalog.dialect_weights[dialect] > 0),
            };
            if closeness > 0 && ty.is_none_or(|ty| rule.serves(ty)) { closeness * rule.weight() } else { 0 }
        };
        let mut weights: Vec<u32> = offers.iter().map(weigh).collect();
        self.retrying(3, |builder| {
            let chosen = builder.dice.weighted(weights.iter().copied()).ok_or("no table offers that")?;
            weights[chosen] = 0;
            builder.run_offer(offers[chosen], wanted.clone())
        })
    }

    pub fn run_offer(&mut self, index: usize, wanted: Val) -> Attempt<Val> {
        let Body::Offer { hook, expr, .. } = &self.grammar.rules()[index].body else {
            return Err("no offer".into());
        };
        let mut env = Env::with_locals(vec![wanted.clone()]);
        let val = self.interpreter().eval_for_module(expr, &mut env)?;
        match (hook, wanted) {
            (Hook::Value, Val::Type(ty)) => {
                let made = self.draft.program.type_of(val.value().ok_or("no value came out")?);
                require(*made == ty, "the value is not of the wanted type")?;
            }
            (Hook::Host, _) => self.agenda.drawn.push(index),
            _ => {}
        }
        Ok(val)
    }

    /// `source` as a value that the ops of `dialect` take, by one of that dialect's `bridge` offers.
    pub(super) fn bridge(&mut self, source: Value, dialect: usize) -> Attempt<Value> {
        require(self.draft.frame().pool.is_none(), "the region holds only certain ops")?;
        let (rules, bridges) = (self.grammar.rules(), &self.catalog.offers[Hook::Bridge as usize]);
        let ty = self.draft.program.type_of(source);
        let weights = bridges.iter().map(|&index| {
            let is_fitting = self.catalog.uses[index].dialect == dialect && rules[index].serves(ty);
            if is_fitting { rules[index].weight() } else { 0 }
        });
        let chosen = self.dice.weighted(weights).ok_or("no bridge takes that type")?;
        let bridged =
            self.undoing_failure(|builder| builder.run_offer(bridges[chosen], Val::Value(source)))?;
        Ok(bridged.value().ok_or("no value came out")?)
    }

    /// The discardable attribute that a `tag` offer describes.
    pub fn tag_from(&mut self, offered: &Val) -> Option<(Name, Attr)> {
        let [Val::Text(name), val] = &offered.items()[..] else { return None };
        Some((name.trim_matches('"').into(), self.interpreter().spell(None, val).ok()??))
    }

    pub fn tag_last_op(&mut self, offered: &Val) {
        if let Some((name, attr)) = self.tag_from(offered)
            && let Some(op) = self.draft.frame().ops().last_mut().filter(|op| op.attr(&name).is_none())
        {
            op.attributes.push((name, attr));
        }
    }
}
