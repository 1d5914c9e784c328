//! Makes an op anew by its rules, or another op in its place, from one of its operands.

use super::Mutation;
use crate::generate::failure::Attempt;
use crate::generate::language::Host;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let mut path = mutation.choose_loose_op(1)?;
    let old = mutation.case.program.op(&path);
    let (operand, same) = (old.operands.first().copied(), mutation.builder.grammar.op_id(&old.name));
    mutation.before(&mut path, |builder| {
        let rule = same.filter(|_| builder.dice.chance(65)).and_then(|op| builder.rule_of(op));
        let operand = operand.filter(|_| builder.dice.chance(60));
        builder.retrying(4, |builder| {
            builder.draft.preferred = operand;
            match rule {
                Some(rule) => builder.place(rule),
                None => builder.add_random_op(),
            }
        })
    })?;
    mutation.remove(&mut path)?;
    if path.position().op < mutation.case.program.block(&path).ops.len() {
        mutation.use_results_before(&path);
    }
    Ok(())
}
