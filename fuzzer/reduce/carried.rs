//! Drops a result of a loop or a conditional, with the values that are carried to it.

use super::ops::paths_where;
use super::shrinker::Shrinker;
use crate::ir::{Case, OpPath, Program, Value};

pub fn drop_carried_values(shrinker: &mut Shrinker<Case>) {
    let results = |case: &Case| {
        let results_of =
            |path: OpPath| (0..case.program.op(&path).results.len()).map(move |at| (path.clone(), at));
        paths_where(&case.program, |_, op| !op.regions.is_empty()).into_iter().flat_map(results_of).collect()
    };
    shrinker.each(results, |case, (path, result)| drop_result(&mut case.program, path, *result));
}

/// Carried values come last in each list, after bounds, conditions and induction variables.
fn drop_result(program: &mut Program, path: &OpPath, result: usize) {
    let types = program.types.clone();
    let op = program.op_mut(path);
    let from_end = op.results.len() - result;
    let ty = &types[op.results.remove(result).index()];
    let place_in = |values: &[Value]| {
        values.len().checked_sub(from_end).filter(|&index| types[values[index].index()] == *ty)
    };
    let mut is_loop = false;
    for block in op.regions.iter_mut().filter_map(|region| region.blocks.first_mut()) {
        if let Some(index) = place_in(&block.arguments) {
            block.arguments.remove(index);
            is_loop = true;
        }
        if let Some(last) = block.ops.last_mut()
            && let Some(index) = place_in(&last.operands)
        {
            last.operands.remove(index);
        }
    }
    if let Some(index) = place_in(&op.operands).filter(|_| is_loop) {
        super::operands::drop_operand(op, index);
    }
}
