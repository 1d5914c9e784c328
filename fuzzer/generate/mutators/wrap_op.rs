//! Moves an op into the region of a new loop, conditional or other wrapper.

use super::Mutation;
use crate::generate::language::{Attempt, Val, require};
use crate::grammar::{Hook, Trait};

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let mut path = mutation.choose_loose_op(2)?;
    let (grammar, results) = (mutation.builder.grammar, mutation.case.program.op(&path).results.clone());
    mutation.before(&mut path, |builder| {
        builder.swarm.helpers.extend(grammar.dialect_index("scf"));
        let types =
            results.iter().map(|&result| Val::Type(builder.program.type_of(result).clone())).collect();
        builder.offered(Hook::Wrapper, types)?;
        let wrapper = builder.frame().ops().last().ok_or("no op came out")?;
        require(
            wrapper.blocks().next().is_some() && !grammar.has_trait(&wrapper.name, Trait::Isolated),
            "it is no wrapper",
        )
    })?;
    let program = &mut mutation.case.program;
    let (at, types, uses) = (path.position().op, program.types.clone(), program.use_counts());
    let ops = &mut program.block_mut(&path).ops;
    let outer = ops[at - 1].results.clone();
    let is_passed_out =
        outer.iter().map(|value| &types[value.index()]).eq(results.iter().map(|value| &types[value.index()]));
    if !is_passed_out && results.iter().any(|result| uses[result.index()] > 0) {
        // The wrapper stays, as a new op beside this one.
        return Ok(());
    }
    let op = ops.remove(at);
    if is_passed_out {
        results.iter().zip(outer).for_each(|(&inner, outer)| program.replace_uses(inner, outer));
    }
    let body = program.block_mut(&path).ops[at - 1].blocks_mut().next().ok_or("the wrapper has no block")?;
    let mut terminator = body.ops.pop_if(|last| grammar.has_trait(&last.name, Trait::Terminator));
    if let Some(terminator) =
        terminator.as_mut().filter(|last| is_passed_out && last.operands.len() >= results.len())
    {
        let first = terminator.operands.len() - results.len();
        terminator.operands[first..].copy_from_slice(&results);
    }
    body.ops.push(op);
    body.ops.extend(terminator);
    Ok(())
}
