//! What mutators share: choosing an op, building next to it, and putting new values to use.

use super::Mutation;
use crate::generate::builder::Builder;
use crate::generate::language::Attempt;
use crate::generate::swarm::Swarm;
use crate::grammar::{Arity, Role, Slot, Trait};
use crate::ir::{Op, OpPath, Type, Value};

impl Mutation<'_> {
    /// A random op among those that `fits`.
    pub(super) fn choose_op(&mut self, fits: impl Fn(&Op, &OpPath) -> bool) -> Attempt<OpPath> {
        let program = &self.case.program;
        let mut paths = program.paths();
        paths.retain(|path| fits(program.op(path), path));
        self.builder.choices.pick(&paths).cloned().ok_or("no op fits".into())
    }

    /// A random op that can go or move without breaking the structure around it.
    pub(super) fn choose_loose_op(&mut self, least_depth: usize) -> Attempt<OpPath> {
        let grammar = self.builder.grammar;
        self.choose_op(|op, path| {
            path.0.len() >= least_depth
                && op.symbol().is_none()
                && op.successors.is_empty()
                && !grammar.has_trait(&op.name, Trait::Terminator)
        })
    }

    /// A random op with operands, and the index of one.
    pub(super) fn choose_operand(&mut self) -> Attempt<(OpPath, usize)> {
        let path = self.choose_op(|op, _| !op.operands.is_empty() && &*op.name != "func.return")?;
        let operand = self.builder.choices.below(self.case.program.op(&path).operands.len());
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
            &neighbours[builder.choices.below(neighbours.len())],
        ];
        let mut dialects: Vec<usize> =
            near.iter().filter_map(|op| builder.grammar.dialect_index(op.dialect())).collect();
        dialects.retain(|&dialect| {
            weights[dialect] > 0 && !matches!(&*builder.grammar.dialects[dialect].name, "func" | "builtin")
        });
        if dialects.is_empty() || builder.choices.chance(20) {
            dialects.extend(builder.choices.weighted(weights.iter().copied()));
        }
        builder.swarm = Swarm::of(builder.catalog, &dialects, &mut builder.choices);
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
            match self.builder.choices.pick(&uses) {
                Some(&(index, slot, _)) => {
                    self.case.program.block_mut(path).ops[index].operands[slot] = result
                }
                None => self.also_return(path, result),
            }
        }
    }

    fn also_return(&mut self, path: &OpPath, value: Value) {
        let program = &mut self.case.program;
        let Some(function) = path.parent().filter(|function| program.is_free_function(program.op(function)))
        else {
            return;
        };
        let is_only_block = program.op(&function).blocks().count() == 1;
        if let Some(last) = program
            .block_mut(path)
            .ops
            .last_mut()
            .filter(|last| is_only_block && &*last.name == "func.return")
        {
            last.operands.push(value);
            program.derive_signature(&function);
        }
    }

    /// Removes the op at `path`, which then tells where it was. Its users get other values of the same types.
    pub(super) fn remove(&mut self, path: &mut OpPath) -> Attempt<()> {
        let (program, uses) = (&self.case.program, self.case.program.use_counts());
        let used: Vec<Value> =
            program.op(path).results.iter().copied().filter(|result| uses[result.index()] > 0).collect();
        let stand_ins = self.before(path, |builder| {
            used.iter()
                .map(|&result| builder.value_for(&builder.pattern_of_value(result)))
                .collect::<Attempt<Vec<_>>>()
        })?;
        used.into_iter().zip(stand_ins).for_each(|(old, new)| self.case.program.replace_uses(old, new));
        self.case.program.block_mut(path).ops.remove(path.position().op);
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
