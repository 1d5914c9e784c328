//! Finds or makes the values that ops take.

use super::Builder;
use crate::generate::language::{Attempt, Env, Val, require};
use crate::grammar::pattern::{Pattern, Test, dialect_type_name};
use crate::grammar::{Body, Hook, OpId, Role, Trait};
use crate::ir::{Op, Type, Value};

/// How far back to look for a value, so that an op of a long program costs no more than one of a short.
const IN_SIGHT: usize = 64;
/// How often, in a hundred, an operand is a value at hand when one fits.
const REUSE_SHARE: usize = 85;
/// How often, in a hundred, a program with casts makes a new value by one.
const CAST_SHARE: usize = 25;
/// A value is made from values that are made from values no deeper than this.
const MAX_MAKING: usize = 3;

impl Builder<'_> {
    pub fn new_value(&mut self, ty: Type, definer: Option<OpId>) -> Value {
        self.facts.push((false, definer));
        self.program.new_value(ty)
    }

    /// The pattern of the value's very type.
    pub fn pattern_of_value(&self, value: Value) -> Pattern {
        Test::Exact(self.program.type_of(value).clone()).into()
    }

    pub fn definer(&self, value: Value) -> Option<OpId> {
        self.facts[value.0 as usize].1
    }

    /// The dialect of the op that defines the value.
    pub fn dialect_of(&self, value: Value) -> Option<usize> {
        Some(self.catalog.uses[*self.grammar.declarations[self.definer(value)?].rules.first()?].dialect)
    }

    fn taken(&mut self, value: Value) -> Value {
        self.facts[value.0 as usize].0 = true;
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
        values.filter(|&value| !self.facts[value.0 as usize].0)
    }

    fn pick_among(&mut self, mut values: Vec<Value>, pattern: &Pattern) -> Option<Value> {
        values.retain(|&value| pattern.matches(self.program.type_of(value)));
        let weights = values.iter().map(|value| if self.facts[value.0 as usize].0 { 1 } else { 6 });
        let chosen = self.choices.weighted(weights)?;
        Some(self.taken(values[chosen]))
    }

    pub fn pick_visible(&mut self, pattern: &Pattern) -> Option<Value> {
        self.pick_among(self.visible().collect(), pattern)
    }

    pub fn value_for(&mut self, pattern: &Pattern) -> Attempt<Value> {
        if let Some(value) = self.preferred.take_if(|value| pattern.matches(self.program.type_of(*value))) {
            return Ok(self.taken(value));
        }
        if let Some(cast) = self.preferred.and_then(|preferred| self.cast_across(preferred, pattern)) {
            self.preferred = None;
            return Ok(cast);
        }
        match self.choices.chance(REUSE_SHARE).then(|| self.pick_visible(pattern)).flatten() {
            Some(value) => Ok(value),
            None => {
                let unused: Vec<Value> = self.unused().take(4).collect();
                let cast = unused.into_iter().find_map(|source| self.cast_across(source, pattern));
                cast.map_or_else(|| self.make(pattern), Ok)
            }
        }
    }

    /// A cast of what another of the program's dialects gave, as a lowering that is half done leaves behind.
    fn cast_across(&mut self, source: Value, pattern: &Pattern) -> Option<Value> {
        let consumer = self.consumer.filter(|_| self.making == 0 && self.palette.has_casts)?;
        self.dialect_of(source).filter(|&dialect| dialect != consumer && self.swarm.has(dialect))?;
        let ty = self.sample(pattern).ok().filter(|_| self.frame().confinement.is_none())?;
        let cast = self.cast(vec![source], ty);
        Some(self.taken(cast))
    }

    /// `source` as a value that the ops of `dialect` take, by one of that dialect's `bridge` offers.
    pub(super) fn bridge(&mut self, source: Value, dialect: usize) -> Attempt<Value> {
        require(self.frame().pool.is_none(), "the region holds only certain ops")?;
        let (rules, bridges) = (self.grammar.rules(), &self.catalog.offers[Hook::Bridge as usize]);
        let ty = self.program.type_of(source);
        let weights = bridges.iter().map(|&index| {
            let is_fitting = self.catalog.uses[index].dialect == dialect && rules[index].serves(ty);
            if is_fitting { rules[index].weight() } else { 0 }
        });
        let chosen = self.choices.weighted(weights).ok_or("no bridge takes that type")?;
        let bridged =
            self.undoing_failure(|builder| builder.run_offer(bridges[chosen], Val::Value(source)))?;
        Ok(bridged.value().ok_or("no value came out")?)
    }

    /// A value defined at the top of the enclosing affine scope, and so the same all through it.
    pub fn scope_value(&mut self, pattern: &Pattern) -> Option<Value> {
        let scope =
            self.frames_in_sight().iter().rfind(|frame| self.op_has(frame.owner, Trait::AffineScope))?;
        let values = scope.values.iter().chain(&scope.blocks[0].arguments).copied().collect();
        let is_open = scope.open.is_some();
        self.pick_among(values, pattern).or_else(|| {
            let ty = self.sample(pattern).ok().filter(|_| is_open)?;
            self.add_argument(&ty)
        })
    }

    /// A new argument of the enclosing function, if that still takes such.
    pub fn add_argument(&mut self, ty: &Type) -> Option<Value> {
        let first = self.frames.len() - self.frames_in_sight().len();
        let takes = |frame: &super::Frame| frame.open.as_ref().is_some_and(|open| open.matches(ty));
        let frame = first + self.frames[first..].iter().rposition(takes)?;
        let value = self.new_value(ty.clone(), None);
        self.frames[frame].blocks[0].arguments.push(value);
        Some(value)
    }

    /// A new value that fits `pattern`.
    pub fn make(&mut self, pattern: &Pattern) -> Attempt<Value> {
        let ty = self.sample(pattern)?;
        if self.palette.has_casts
            && self.frame().confinement.is_none()
            && self.choices.chance(CAST_SHARE)
            && let Some(source) = self.pick_visible(&Pattern::any())
        {
            let cast = self.cast(vec![source], ty);
            return Ok(self.taken(cast));
        }
        self.making += 1;
        let made = self.make_by_tables(&ty, pattern).or_else(|| self.add_argument(&ty));
        self.making -= 1;
        let value = made.unwrap_or_else(|| self.cast(Vec::new(), ty));
        Ok(self.taken(value))
    }

    fn make_by_tables(&mut self, ty: &Type, pattern: &Pattern) -> Option<Value> {
        if self.making > MAX_MAKING + 1 {
            return None;
        }
        let is_dialect_type = dialect_type_name(ty).is_some();
        let argument_share = match self.making {
            MAX_MAKING.. => 100,
            _ if is_dialect_type => self.palette.argument_share / 2,
            _ => self.palette.argument_share,
        };
        if let Some(argument) = self.choices.chance(argument_share).then(|| self.add_argument(ty)).flatten() {
            return Some(argument);
        }
        let produced = |builder: &mut Self| builder.retrying(2, |builder| builder.produce(ty, pattern)).ok();
        if let Some(value) = (is_dialect_type && self.choices.chance(45)).then(|| produced(self)).flatten() {
            return Some(value);
        }
        let offered = self.offered(Hook::Value, Val::Type(ty.clone())).ok().and_then(|val| val.value());
        offered.or_else(|| is_dialect_type.then(|| produced(self)).flatten())
    }

    /// The result of an op that is declared to give a dialect's type of this name.
    fn produce(&mut self, ty: &Type, pattern: &Pattern) -> Attempt<Value> {
        let urn = dialect_type_name(ty).and_then(|name| self.catalog.producers.get(name));
        let index = urn.and_then(|urn| urn.draw(&mut self.choices)).ok_or("no op gives that type")?;
        let dialect = self.catalog.uses[index].dialect;
        let is_near = self.swarm.has(dialect)
            || self.swarm.helpers.contains(&dialect)
            || self.consumer == Some(dialect);
        require(is_near, "the op is of a dialect that the program does not use")?;
        let rule = &self.grammar.rules()[index];
        require(self.is_placed(index) && self.choices.happens(self.catalog.uses[index].trust), "not here")?;
        let Body::Op { op, sets, .. } = &rule.body else { return Err("not an op".into()) };
        let (slot, result) =
            self.grammar.declarations[*op].slots_of(Role::Result).next().ok_or("no result")?;
        let is_free = sets.is_empty() && result.relation.is_none();
        let given = is_free.then(|| (slot, Val::Type(ty.clone()))).into_iter().collect();
        let value = self.emit(*op, Some(rule), given)?.value();
        Ok(value
            .filter(|&value| pattern.matches(self.program.type_of(value)))
            .ok_or("another type came out")?)
    }

    /// Every type can come from a cast, even of nothing.
    pub fn cast(&mut self, operands: Vec<Value>, ty: Type) -> Value {
        let value = self.new_value(ty, None);
        self.push(
            Op { operands, results: vec![value], ..Op::new("builtin.unrealized_conversion_cast") },
            None,
        );
        value
    }

    /// What one of the tables offers for `hook`, favouring the dialects in use.
    pub fn offered(&mut self, hook: Hook, wanted: Val) -> Attempt<Val> {
        let (rules, offers) = (self.grammar.rules(), &self.catalog.offers[hook as usize]);
        let ty = if let Val::Type(ty) = &wanted { Some(ty) } else { None };
        let from_strangers = match hook {
            Hook::Value => ty.is_some_and(|ty| dialect_type_name(ty).is_some()),
            _ => !matches!(hook, Hook::Host | Hook::Wrapper),
        };
        let confinement = self
            .frames
            .last()
            .and_then(|frame| frame.confinement)
            .filter(|_| matches!(hook, Hook::Value | Hook::Wrapper));
        let weigh = |&index: &usize| {
            let (dialect, rule) = (self.catalog.uses[index].dialect, &rules[index]);
            let closeness = match dialect {
                _ if let Some((only, _)) = confinement => u32::from(dialect == only),
                _ if hook == Hook::Value && self.consumer == Some(dialect) => 150,
                _ if self.swarm.has(dialect) => 60,
                _ if self.swarm.helpers.contains(&dialect) => 20,
                _ => u32::from(from_strangers && self.catalog.dialect_weights[dialect] > 0),
            };
            if closeness > 0 && ty.is_none_or(|ty| rule.serves(ty)) { closeness * rule.weight() } else { 0 }
        };
        let mut weights: Vec<u32> = offers.iter().map(weigh).collect();
        self.retrying(3, |builder| {
            let chosen = builder.choices.weighted(weights.iter().copied()).ok_or("no table offers that")?;
            weights[chosen] = 0;
            builder.run_offer(offers[chosen], wanted.clone())
        })
    }

    pub fn run_offer(&mut self, index: usize, wanted: Val) -> Attempt<Val> {
        let Body::Offer { hook, expr, .. } = &self.grammar.rules()[index].body else {
            return Err("no offer".into());
        };
        let mut env = Env::with_locals(vec![wanted.clone()]);
        let val = self.eval_for_module(expr, &mut env)?;
        match (hook, wanted) {
            (Hook::Value, Val::Type(ty)) => {
                let made = self.program.type_of(val.value().ok_or("no value came out")?);
                require(*made == ty, "the value is not of the wanted type")?;
            }
            (Hook::Host, _) => self.drawn.push(index),
            _ => {}
        }
        Ok(val)
    }
}
