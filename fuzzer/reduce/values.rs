//! Gets a value more simply than from its op: as an argument, from an operand, or from a placeholder.

use super::mend::placeholder;
use super::ops::{is_source, paths_where, remove};
use super::shrinker::Shrinker;
use crate::ir::{Case, OpPath, Program};

pub fn replace_values(shrinker: &mut Shrinker<Case>) {
    let sources = |case: &Case| paths_where(&case.program, |_, op| is_source(op));
    shrinker.in_chunks(sources, |case, chunk| {
        chunk.iter().rev().for_each(|path| drop(remove(&mut case.program, path)));
    });
    let derived = |case: &Case| {
        let uses = case.program.use_counts();
        paths_where(&case.program, |_, op| !is_source(op) && op.results.iter().any(|at| uses[at.index()] > 0))
    };
    shrinker.each(derived, |case, path| forward(&mut case.program, path));
    // In place, a placeholder also serves where an argument cannot reach.
    shrinker.each(derived, |case, path| {
        let op = case.program.op_mut(path);
        *op = placeholder(op.results.clone());
    });
}

/// Removes an op, and gives its users an operand of the same type.
fn forward(program: &mut Program, path: &OpPath) {
    let op = program.op(path);
    let &[result] = &op.results[..] else { return };
    if let Some(&operand) =
        op.operands.iter().find(|&&value| program.type_of(value) == program.type_of(result))
    {
        remove(program, path);
        program.replace_uses(result, operand);
    }
}
