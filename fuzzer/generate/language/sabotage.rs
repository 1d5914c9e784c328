//! Breaks one constraint of an op, in a way that its declaration mostly allows, so that its own verifier is reached.

use super::{Attempt, Env, Host, Interpreter, Supply, Val, require};
use crate::generate::palette::Oddity;
use crate::grammar::pattern::{Pattern, Test};
use crate::grammar::{Arity, Role};
use crate::ir::{Block, Region};
use std::rc::Rc;

impl<'a, H: Host<'a>> Interpreter<'_, H> {
    /// Changes one of the slots, which are all filled.
    pub(super) fn sabotage(&mut self, env: &mut Env) -> Attempt<()> {
        let slots = &self.declared(env)?.slots;
        let weights = slots.iter().zip(&env.slots).map(|(slot, val)| match slot.role {
            Role::Successor => 0,
            _ if matches!(val, Some(Val::Absent)) => 1,
            _ => 4,
        });
        let index = self.dice().weighted(weights).ok_or("the op has nothing to break")?;
        let (slot, old) = (&slots[index], env.slots[index].clone().unwrap_or(Val::Absent));
        let new = match (slot.role, &old) {
            _ if slot.arity != Arity::One && old != Val::Absent && self.dice().chance(15) => Val::Absent,
            (Role::Attribute, _) if old == Val::Absent || self.dice().chance(25) => {
                self.dice().encourage(&[Oddity::Number, Oddity::Rule]);
                self.draw_described(&slot.constraint)?
            }
            (Role::Operand | Role::Result, _) => {
                let allowed = if self.dice().chance(90) { self.allowed(slot)? } else { Pattern::any() };
                self.break_item(&old, &mut |this, item| this.break_type(item, &allowed, slot.role))?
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
        let (mut items, at) = (items.to_vec(), self.dice().below(items.len()));
        match self.dice().below(8) {
            _ if items.is_empty() => items.push(change(self, &Val::Absent)?),
            0 => items.clear(),
            1 | 2 => {
                items.remove(at);
            }
            3 | 4 if !matches!(items[at], Val::Region(_)) => items.push(items[at].clone()),
            _ => items[at] = self.break_item(&items[at], change)?,
        }
        Ok(items.into())
    }

    fn break_type(&mut self, item: &Val, allowed: &Pattern, role: Role) -> Attempt<Val> {
        let near = self.host.retrying(6, |host| {
            let old = host.interpreter().type_of(item)?;
            let ty = host.sampler().vary_type(&old)?;
            require(allowed.matches(&ty), "the declaration forbids it")?;
            Ok(ty)
        });
        let ty = near.or_else(|_| self.host.sampler().sample(allowed))?;
        Ok(if role == Role::Operand {
            Val::Value(self.host.value(&Test::Exact(ty).into(), Supply::Any)?)
        } else {
            Val::Type(ty)
        })
    }

    fn break_other(&mut self, item: &Val) -> Attempt<Val> {
        Ok(match item {
            Val::Absent => Val::Int(self.dice().vary_number(0)),
            Val::Int(number) => Val::Int(self.dice().vary_number(*number)),
            Val::Type(ty) => Val::Type(self.host.sampler().vary_type(ty)?),
            Val::Region(region) => Val::Region(Rc::new(self.break_region(Region::clone(region))?)),
            Val::Op(_) => {
                let symbols = self.draft().symbols(None);
                self.dice().pick(&symbols).cloned().ok_or("there is no other symbol")?
            }
            _ => self.text(item).and_then(|text| self.dice().vary_numbers(&text))?.into(),
        })
    }

    fn break_region(&mut self, mut region: Region) -> Attempt<Region> {
        let entry = region.blocks.first_mut().ok_or("the region is empty")?;
        match self.dice().below(8) {
            0 => region.blocks.clear(),
            1 => {
                region.blocks =
                    vec![Block { arguments: std::mem::take(&mut entry.arguments), ops: Vec::new() }]
            }
            2 => {
                entry.ops.pop();
            }
            3 => {
                let ty = self.host.sampler().sample(&Pattern::any())?;
                entry.arguments.push(self.draft_mut().new_value(ty));
            }
            4 => {
                let ty = self.host.sampler().sample(&Pattern::any())?;
                let value = self.host.value(&Test::Exact(ty).into(), Supply::Any)?;
                entry.ops.last_mut().ok_or("the block is empty")?.operands.push(value);
            }
            5 => {
                if let Some(last) = entry.ops.last_mut() {
                    last.operands.pop();
                }
            }
            6 => {
                // Its users go with it.
                let gone = entry.arguments.pop().ok_or("the block has no argument")?;
                let mut last =
                    entry.ops.pop().filter(|last| last.regions.is_empty() && last.successors.is_empty());
                if let Some(last) = &mut last {
                    last.operands.retain(|value| *value != gone && entry.arguments.contains(value));
                }
                entry.ops = last.into_iter().collect();
                region.blocks.truncate(1);
            }
            _ => {
                let argument = *self.dice().pick(&entry.arguments).ok_or("the block has no argument")?;
                let ty = self.draft().program.type_of(argument).clone();
                let new = self.host.sampler().vary_type(&ty)?;
                self.draft_mut().program.types[argument.index()] = new;
            }
        }
        Ok(region)
    }
}
