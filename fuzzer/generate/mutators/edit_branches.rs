//! Adds blocks, or sends a branch elsewhere, which makes loops and unreachable blocks.

use super::Mutation;
use crate::generate::failure::Attempt;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    if mutation.builder.dice.chance(60) && redirect(mutation).is_ok() {
        return Ok(());
    }
    let mut path = mutation.choose_op(|_, path| path.0.len() > 1)?;
    let holder = mutation.case.program.op(&path.parent().unwrap_or_default());
    let (grammar, catalog) = (mutation.builder.grammar, mutation.builder.catalog);
    let own =
        grammar.dialect_index(holder.dialect()).filter(|&dialect| catalog.branches[dialect].total() > 0);
    let branches = &catalog.branches[own.or(grammar.dialect_index("cf")).ok_or("no dialect has branches")?];
    mutation.before(&mut path, |builder| {
        let rule = branches.draw(&mut builder.dice).ok_or("the target has no branches")?;
        builder.place(rule)
    })
}

fn redirect(mutation: &mut Mutation) -> Attempt<()> {
    let path = mutation.choose_op(|op, _| !op.successors.is_empty())?;
    let (choices, program) = (&mut mutation.builder.dice, &mut mutation.case.program);
    let blocks = &program.op(&path.parent().unwrap_or_default()).regions[path.position().region].blocks;
    let edge = choices.below(program.op(&path).successors.len());
    let old = program.op(&path).successors[edge];
    let types = |block: usize| blocks[block].arguments.iter().map(|&argument| program.type_of(argument));
    let others: Vec<usize> =
        (1..blocks.len()).filter(|&block| block != old && types(block).eq(types(old))).collect();
    program.op_mut(&path).successors[edge] =
        *choices.pick(&others).ok_or("no other block takes those values")?;
    Ok(())
}
