//! What mutators share: choosing an op, building next to it, and putting new values to use.

use super::Mutation;
use crate::generate::builder::Builder;
use crate::generate::failure::Attempt;
use crate::generate::swarm::Swarm;
use crate::grammar::{Arity, Role, Slot};
use crate::ir::{Op, OpPath, Traits, Type, Value};

impl<'a> Mutation<'a> {
    pub(super) fn traits(&self) -> &'a Traits {
        &self.builder.grammar.traits
    }

    /// A random op among those that `fits`.
    pub(super) fn choose_op(&mut self, fits: impl Fn(&Op, &OpPath) -> bool) -> Attempt<OpPath> {
        let paths = self.case.program.paths_where(|path, op| fits(op, path));
        self.choose_among(&paths)
    }

    fn choose_among(&mut self, paths: &[OpPath]) -> Attempt<OpPath> {
        self.builder.dice.pick(paths).cloned().ok_or("no op fits".into())
    }

    /// A random op that can go or move without breaking the structure around it.
    pub(super) fn choose_loose_op(&mut self, least_depth: usize) -> Attempt<OpPath> {
        let program = &self.case.program;
        let paths = program.paths_where(|path, op| {
            path.0.len() >= least_depth
                && op.symbol().is_none()
                && !program.is_terminator(path, self.traits())
        });
        self.choose_among(&paths)
    }

    /// A random op with operands, other than a return, and the index of one.
    pub(super) fn choose_operand(&mut self) -> Attempt<(OpPath, usize)> {
        let program = &self.case.program;
        let paths = program
            .paths_where(|path, op| !op.operands.is_empty() && !program.is_return(path, self.traits()));
        let path = self.choose_among(&paths)?;
        let operand = self.builder.dice.below(self.case.program.op(&path).operands.len());
        Ok((path, operand))
    }

    /// Runs `action` just before the op at `path`, with the dialects of that op's neighbours.
    pub(super) fn before<T>(
        &mut self,
        path: &mut OpPath,
        action: impl FnOnce(&mut Builder) -> Attempt<T>,
    ) -> Attempt<T> {
        let Self { builder, case, .. } = self;
        let (neighbours, weights) = (&case.program.block(path).ops, &builder.catalog.dialect_weights);
        let near = [
            &neighbours[path.position().op.saturating_sub(1)],
            &neighbours[builder.dice.below(neighbours.len())],
        ];
        let mut dialects: Vec<usize> =
            near.iter().filter_map(|op| builder.grammar.dialect_index(op.dialect())).collect();
        dialects.retain(|&dialect| {
            weights[dialect] > 0 && !matches!(&*builder.grammar.dialects[dialect].name, "func" | "builtin")
        });
        if dialects.is_empty() || builder.dice.chance(20) {
            dialects.extend(builder.dice.weighted(weights.iter().copied()));
        }
        builder.swarm = Swarm::of(builder.catalog, &dialects, &mut builder.dice);
        builder.insert(&mut case.program, path, action)
    }

    /// Keeps the results of the op before `path` from being dead: a later op takes them, or the function returns them.
    pub(super) fn use_results_before(&mut self, path: &OpPath) {
        let (program, at) = (&mut self.case.program, path.position().op);
        let block = program.block(path);
        let Some(results) = at.checked_sub(1).map(|before| block.ops[before].results.clone()) else { return };
        for result in results {
            let ops = self.case.program.block(path).ops.iter().enumerate().skip(at);
            let uses = ops.flat_map(|(index, op)| {
                op.operands.iter().enumerate().map(move |(slot, value)| (index, slot, *value))
            });
            let ty = self.case.program.type_of(result);
            let uses: Vec<_> = uses.filter(|(.., value)| self.case.program.type_of(*value) == ty).collect();
            match self.builder.dice.pick(&uses) {
                Some(&(index, slot, _)) => {
                    self.case.program.block_mut(path).ops[index].operands[slot] = result
                }
                None => self.also_return(path, result),
            }
        }
    }

    fn also_return(&mut self, path: &OpPath, value: Value) {
        let (traits, program) = (self.traits(), &mut self.case.program);
        let (Some(function), holder) = (path.parent(), program.holder(path)) else { return };
        if holder.blocks().count() != 1 || !program.is_open_function(holder, traits) {
            return;
        }
        for exit in program.op_mut(&function).exits_mut(traits) {
            if exit.dialect() == "func" {
                exit.operands.push(value);
            }
        }
        program.derive_function_type(&function, traits);
    }

    /// Pairs each value with another of its type, found or made just before the op at `path`.
    pub(super) fn stand_ins_before(
        &mut self,
        path: &mut OpPath,
        values: &[Value],
    ) -> Attempt<Vec<(Value, Value)>> {
        self.before(path, |builder| {
            let mut pairs = Vec::new();
            for &value in values {
                pairs.push((value, builder.value_for(&builder.draft.pattern_of_value(value))?));
            }
            Ok(pairs)
        })
    }

    /// Removes the op at `path`, which then tells where it was. Its users get other values of the same types.
    pub(super) fn remove(&mut self, path: &mut OpPath) -> Attempt<()> {
        let (program, uses) = (&self.case.program, self.case.program.use_counts());
        let used: Vec<Value> =
            program.op(path).results.iter().copied().filter(|result| uses[result.index()] > 0).collect();
        let stand_ins = self.stand_ins_before(path, &used)?;
        self.case.program.replace_uses(&stand_ins);
        self.case.program.remove_op(path);
        Ok(())
    }

    /// Whether the ops' declarations would still allow their types if `new_type` changed those. Most changes of type
    /// fail at that, and finding it out here spares a run.
    pub(super) fn declarations_allow(&self, new_type: impl Fn(Value) -> Option<Type>) -> bool {
        let mut is_allowed = true;
        self.case.program.root.walk(&mut |op| {
            let Some(declared) = self.builder.grammar.declaration(&op.name).filter(|_| is_allowed) else {
                return;
            };
            for (role, values) in [(Role::Operand, &op.operands), (Role::Result, &op.results)] {
                let slots: Vec<&Slot> = declared.slots_of(role).map(|(_, slot)| slot).collect();
                let is_plain =
                    slots.len() == values.len() && slots.iter().all(|slot| slot.arity == Arity::One);
                for (at, ty) in
                    values.iter().enumerate().filter_map(|(at, &value)| Some((at, new_type(value)?)))
                {
                    let takes = |slot: &&Slot| {
                        slot.constraint.as_pattern().is_none_or(|pattern| pattern.matches(&ty))
                    };
                    is_allowed &= if is_plain { takes(&slots[at]) } else { slots.iter().any(takes) };
                }
            }
        });
        is_allowed
    }
}
