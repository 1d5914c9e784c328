//! Finds or makes the values that ops take.

use super::Builder;
use crate::generate::failure::{Attempt, require};
use crate::generate::language::Host;
use crate::generate::sampler::TypeSource;
use crate::generate::val::Val;
use crate::grammar::pattern::{Pattern, dialect_type_name};
use crate::grammar::{Body, Hook, OpId, Role};
use crate::ir::{Type, Value};

/// How often, in a hundred, an operand is a value at hand when one fits.
const REUSE_SHARE: usize = 85;
/// How often, in a hundred, a program with casts makes a new value by one.
const CAST_SHARE: usize = 25;
/// A value is made from values that are made from values no deeper than this.
const MAX_MAKING: usize = 3;

impl Builder<'_> {
    fn dialect_of_op(&self, op: OpId) -> Option<usize> {
        Some(self.catalog.uses[*self.grammar.declarations[op].rules.first()?].dialect)
    }

    /// The dialect of the op that defines the value.
    pub(super) fn dialect_of(&self, value: Value) -> Option<usize> {
        self.dialect_of_op(self.draft.definer(value)?)
    }

    /// The dialect of the op that is being made.
    pub(super) fn consumer_dialect(&self) -> Option<usize> {
        self.dialect_of_op(self.draft.consumer?)
    }

    fn pick_among(&mut self, mut values: Vec<Value>, pattern: &Pattern) -> Option<Value> {
        values.retain(|&value| pattern.matches(self.draft.program.type_of(value)));
        let weights = values.iter().map(|&value| if self.draft.is_used(value) { 1 } else { 6 });
        let chosen = self.dice.weighted(weights)?;
        Some(self.draft.take(values[chosen]))
    }

    pub fn pick_visible(&mut self, pattern: &Pattern) -> Option<Value> {
        self.pick_among(self.draft.visible().collect(), pattern)
    }

    pub fn value_for(&mut self, pattern: &Pattern) -> Attempt<Value> {
        if let Some(value) =
            self.draft.preferred.take_if(|value| pattern.matches(self.draft.program.type_of(*value)))
        {
            return Ok(self.draft.take(value));
        }
        if let Some(cast) = self.draft.preferred.and_then(|preferred| self.cast_across(preferred, pattern)) {
            self.draft.preferred = None;
            return Ok(cast);
        }
        match self.dice.chance(REUSE_SHARE).then(|| self.pick_visible(pattern)).flatten() {
            Some(value) => Ok(value),
            None => {
                let unused: Vec<Value> = self.draft.unused().take(4).collect();
                let cast = unused.into_iter().find_map(|source| self.cast_across(source, pattern));
                cast.map_or_else(|| self.make(pattern), Ok)
            }
        }
    }

    /// A cast of what another of the program's dialects gave, as a lowering that is half done leaves behind.
    fn cast_across(&mut self, source: Value, pattern: &Pattern) -> Option<Value> {
        let consumer =
            self.consumer_dialect().filter(|_| self.agenda.making == 0 && self.dice.palette.has_casts)?;
        self.dialect_of(source).filter(|&dialect| dialect != consumer && self.swarm.has(dialect))?;
        let ty = self.sampler().sample(pattern).ok().filter(|_| self.draft.frame().confinement.is_none())?;
        let cast = self.draft.cast(vec![source], ty);
        Some(self.draft.take(cast))
    }

    /// A value defined at the top of the enclosing affine scope, and so the same all through it.
    pub fn scope_value(&mut self, pattern: &Pattern) -> Option<Value> {
        let (values, is_open) = self.draft.scope_values()?;
        self.pick_among(values, pattern).or_else(|| {
            let ty = self.sampler().sample(pattern).ok().filter(|_| is_open)?;
            self.draft.add_argument(&ty)
        })
    }

    /// A new value that fits `pattern`.
    pub fn make(&mut self, pattern: &Pattern) -> Attempt<Value> {
        let ty = self.sampler().sample(pattern)?;
        if self.dice.palette.has_casts
            && self.draft.frame().confinement.is_none()
            && self.dice.chance(CAST_SHARE)
            && let Some(source) = self.pick_visible(&Pattern::any())
        {
            let cast = self.draft.cast(vec![source], ty);
            return Ok(self.draft.take(cast));
        }
        self.agenda.making += 1;
        let made = self.make_by_tables(&ty, pattern).or_else(|| self.draft.add_argument(&ty));
        self.agenda.making -= 1;
        let value = made.unwrap_or_else(|| self.draft.cast(Vec::new(), ty));
        Ok(self.draft.take(value))
    }

    fn make_by_tables(&mut self, ty: &Type, pattern: &Pattern) -> Option<Value> {
        if self.agenda.making > MAX_MAKING + 1 {
            return None;
        }
        let is_dialect_type = dialect_type_name(ty).is_some();
        let argument_share = match self.agenda.making {
            MAX_MAKING.. => 100,
            _ if is_dialect_type => self.dice.palette.argument_share / 2,
            _ => self.dice.palette.argument_share,
        };
        if let Some(argument) =
            self.dice.chance(argument_share).then(|| self.draft.add_argument(ty)).flatten()
        {
            return Some(argument);
        }
        let produced = |builder: &mut Self| builder.retrying(2, |builder| builder.produce(ty, pattern)).ok();
        if let Some(value) = (is_dialect_type && self.dice.chance(45)).then(|| produced(self)).flatten() {
            return Some(value);
        }
        let offered = self.offered(Hook::Value, Val::Type(ty.clone())).ok().and_then(|val| val.value());
        offered.or_else(|| is_dialect_type.then(|| produced(self)).flatten())
    }

    /// The result of an op that is declared to give a dialect's type of this name.
    fn produce(&mut self, ty: &Type, pattern: &Pattern) -> Attempt<Value> {
        let urn = dialect_type_name(ty).and_then(|name| self.catalog.producers.get(name));
        let index = urn.and_then(|urn| urn.draw(&mut self.dice)).ok_or("no op gives that type")?;
        let dialect = self.catalog.uses[index].dialect;
        let is_near = self.swarm.has(dialect)
            || self.swarm.helpers.contains(&dialect)
            || self.consumer_dialect() == Some(dialect);
        require(is_near, "the op is of a dialect that the program does not use")?;
        let rule = &self.grammar.rules()[index];
        require(self.is_placed(index) && self.dice.happens(self.catalog.uses[index].trust), "not here")?;
        let Body::Op { op, sets, .. } = &rule.body else { return Err("not an op".into()) };
        let (slot, result) =
            self.grammar.declarations[*op].slots_of(Role::Result).next().ok_or("no result")?;
        let is_free = sets.is_empty() && result.relation.is_none();
        let given = is_free.then(|| (slot, Val::Type(ty.clone()))).into_iter().collect();
        let value = self.interpreter().emit(*op, Some(rule), given)?.value();
        Ok(value
            .filter(|&value| pattern.matches(self.draft.program.type_of(value)))
            .ok_or("another type came out")?)
    }
}
