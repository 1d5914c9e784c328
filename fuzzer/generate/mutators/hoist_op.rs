//! Moves an op out of its region, to just before the op that holds it; out of a function, too.

use super::Mutation;
use crate::generate::language::{Attempt, require};
use crate::grammar::Trait;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let path = mutation.choose_loose_op(2)?;
    let mut holder = path.parent().ok_or("the op is not nested")?;
    let (grammar, program) = (mutation.builder.grammar, &mutation.case.program);
    let visible = program.visible_at(&holder, |op| grammar.has_trait(&op.name, Trait::Isolated));
    let (op, uses) = (program.op(&path), program.use_counts());
    let is_shut_out = grammar.has_trait(&program.op(&holder).name, Trait::Isolated);
    require(
        !is_shut_out || op.results.iter().all(|result| uses[result.index()] == 0),
        "its users could not see it",
    )?;
    let mut missing = op.free_values();
    missing.retain(|value| !visible.contains(value));
    let stand_ins = mutation.before(&mut holder, |builder| {
        missing
            .iter()
            .map(|&value| builder.value_for(&builder.pattern_of_value(value)))
            .collect::<Attempt<Vec<_>>>()
    })?;
    let (program, path) = (&mut mutation.case.program, holder.child(path.position()));
    let mut op = program.block_mut(&path).ops.remove(path.position().op);
    op.walk_mut(&mut |op| {
        for operand in &mut op.operands {
            *operand = missing.iter().position(|value| value == operand).map_or(*operand, |at| stand_ins[at]);
        }
    });
    program.block_mut(&holder).ops.insert(holder.position().op, op);
    Ok(())
}
