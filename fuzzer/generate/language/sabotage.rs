//! Breaks one constraint of an op, in a way that its declaration mostly allows, so that its own verifier is reached.

use super::{Attempt, Builder, Env, Val, require};
use crate::generate::palette::Oddity;
use crate::grammar::pattern::{Pattern, Test};
use crate::grammar::{Arity, Role};
use crate::ir::{Block, Region};
use std::rc::Rc;

impl Builder<'_> {
    /// Changes one of the slots, which are all filled.
    pub(super) fn sabotage(&mut self, env: &mut Env) -> Attempt<()> {
        let slots = &self.declared(env)?.slots;
        let weights = slots.iter().zip(&env.slots).map(|(slot, val)| match slot.role {
            Role::Successor => 0,
            _ if matches!(val, Some(Val::Absent)) => 1,
            _ => 4,
        });
        let index = self.choices.weighted(weights).ok_or("the op has nothing to break")?;
        let (slot, old) = (&slots[index], env.slots[index].clone().unwrap_or(Val::Absent));
        let new = match (slot.role, &old) {
            _ if slot.arity != Arity::One && old != Val::Absent && self.choices.chance(15) => Val::Absent,
            (Role::Attribute, _) if old == Val::Absent || self.choices.chance(25) => {
                self.encourage(&[Oddity::Number, Oddity::Rule]);
                self.draw_described(&slot.constraint)?
            }
            (Role::Operand | Role::Result, _) => {
                let allowed = if self.choices.chance(90) { self.allowed(slot)? } else { Pattern::any() };
                self.break_item(&old, &mut |builder, item| builder.break_type(item, &allowed, slot.role))?
            }
            _ => self.break_item(&old, &mut Self::break_other)?,
        };
        require(new != old, "nothing changed")?;
        env.slots[index] = Some(new);
        Ok(())
    }

    /// Changes the length of a list, or else one item of it.
    fn break_item(
        &mut self,
        val: &Val,
        change: &mut impl FnMut(&mut Self, &Val) -> Attempt<Val>,
    ) -> Attempt<Val> {
        let Val::List(items) = val else { return change(self, val) };
        let (mut items, at) = (items.to_vec(), self.choices.below(items.len()));
        match self.choices.below(8) {
            _ if items.is_empty() => items.push(change(self, &Val::Absent)?),
            0 => items.clear(),
            1 | 2 => drop(items.remove(at)),
            3 | 4 if !matches!(items[at], Val::Region(_)) => items.push(items[at].clone()),
            _ => items[at] = self.break_item(&items[at], change)?,
        }
        Ok(items.into())
    }

    fn break_type(&mut self, item: &Val, allowed: &Pattern, role: Role) -> Attempt<Val> {
        let near = self.retrying(6, |builder| {
            let ty = builder.type_of(item).and_then(|ty| builder.vary_type(&ty))?;
            require(allowed.matches(&ty), "the declaration forbids it").map(|()| ty)
        });
        let ty = near.or_else(|_| self.sample(allowed))?;
        Ok(if role == Role::Operand {
            Val::Value(self.value_for(&Test::Exact(ty).into())?)
        } else {
            Val::Type(ty)
        })
    }

    fn break_other(&mut self, item: &Val) -> Attempt<Val> {
        Ok(match item {
            Val::Absent => Val::Int(self.vary_number(0)),
            Val::Int(number) => Val::Int(self.vary_number(*number)),
            Val::Type(ty) => Val::Type(self.vary_type(ty)?),
            Val::Region(region) => Val::Region(Rc::new(self.break_region(Region::clone(region))?)),
            Val::Op(_) => {
                self.choices.pick(&self.symbols(None)).cloned().ok_or("there is no other symbol")?
            }
            _ => self.text(item).and_then(|text| self.vary_numbers(&text))?.into(),
        })
    }

    fn break_region(&mut self, mut region: Region) -> Attempt<Region> {
        let entry = region.blocks.first_mut().ok_or("the region is empty")?;
        match self.choices.below(8) {
            0 => region.blocks.clear(),
            1 => {
                region.blocks =
                    vec![Block { arguments: std::mem::take(&mut entry.arguments), ops: Vec::new() }]
            }
            2 => drop(entry.ops.pop()),
            3 => {
                let ty = self.sample(&Pattern::any())?;
                entry.arguments.push(self.new_value(ty, None));
            }
            4 => {
                let ty = self.sample(&Pattern::any())?;
                let value = self.value_for(&Test::Exact(ty).into())?;
                entry.ops.last_mut().ok_or("the block is empty")?.operands.push(value);
            }
            5 => drop(entry.ops.last_mut().and_then(|last| last.operands.pop())),
            6 => {
                // Its users go with it.
                let gone = entry.arguments.pop().ok_or("the block has no argument")?;
                let mut last =
                    entry.ops.pop().filter(|last| last.regions.is_empty() && last.successors.is_empty());
                last.iter_mut().for_each(|last| {
                    last.operands.retain(|value| *value != gone && entry.arguments.contains(value))
                });
                entry.ops = last.into_iter().collect();
                region.blocks.truncate(1);
            }
            _ => {
                let argument = *self.choices.pick(&entry.arguments).ok_or("the block has no argument")?;
                let ty = self.program.type_of(argument).clone();
                self.program.types[argument.index()] = self.vary_type(&ty)?;
            }
        }
        Ok(region)
    }
}
