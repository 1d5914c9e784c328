//! Gets a value more simply than from its op: as an argument, from an operand, or from a placeholder.

use super::ops::is_source;
use super::shrinker::Shrinker;
use crate::ir::{Case, Op, OpPath, Program};

pub fn replace_values(shrinker: &mut Shrinker<Case>) {
    let sources = |case: &Case| case.program.paths_where(|_, op| is_source(op));
    shrinker.in_chunks(sources, |case, chunk| {
        for path in chunk.iter().rev() {
            case.program.remove_op(path);
        }
    });
    let derived = |case: &Case| {
        let uses = case.program.use_counts();
        case.program.paths_where(|_, op| !is_source(op) && op.results.iter().any(|at| uses[at.index()] > 0))
    };
    shrinker.each(derived, |case, path| forward(&mut case.program, path));
    // In place, a placeholder also serves where an argument cannot reach.
    shrinker.each(derived, |case, path| {
        let op = case.program.op_mut(path);
        *op = Op::placeholder(op.results.clone());
    });
}

/// Removes an op, and gives its users an operand of the same type.
fn forward(program: &mut Program, path: &OpPath) {
    let op = program.op(path);
    let &[result] = &op.results[..] else { return };
    if let Some(&operand) =
        op.operands.iter().find(|&&value| program.type_of(value) == program.type_of(result))
    {
        program.remove_op(path);
        program.replace_uses(&[(result, operand)]);
    }
}
