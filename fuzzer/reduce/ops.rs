//! Removes ops with all that is inside them, the outermost first.

use super::mend::is_module;
use super::shrinker::Shrinker;
use crate::ir::{Case, Op, OpPath, Program};

pub fn remove_ops(shrinker: &mut Shrinker<Case>) {
    let mut depth = 1;
    while shrinker.best.program.paths().iter().any(|path| path.0.len() >= depth) {
        let at_depth = |case: &Case| {
            paths_where(&case.program, |path, _| path.0.len() == depth && !ends_block(&case.program, path))
        };
        shrinker.in_chunks(at_depth, |case, chunk| remove_unless_needed(&mut case.program, chunk));
        depth += 1;
    }
    // Some regions need no terminator.
    let doubtful = |case: &Case| {
        paths_where(&case.program, |path, op| ends_block(&case.program, path) && !is_terminator(op))
    };
    shrinker.each(doubtful, |case, path| drop(remove(&mut case.program, path)));
}

pub fn paths_where(program: &Program, wanted: impl Fn(&OpPath, &Op) -> bool) -> Vec<OpPath> {
    program.paths().into_iter().filter(|path| wanted(path, program.op(path))).collect()
}

pub fn remove(program: &mut Program, path: &OpPath) -> Op {
    program.block_mut(path).ops.remove(path.position().op)
}

/// Whether the op is a terminator, going by its name.
pub fn is_terminator(op: &Op) -> bool {
    let name = op.name.to_lowercase();
    !op.successors.is_empty() || ["return", "yield", "terminator"].iter().any(|word| name.contains(word))
}

/// Whether the op may be a terminator, going by its place.
fn ends_block(program: &Program, path: &OpPath) -> bool {
    path.position().op + 1 == program.block(path).ops.len()
        && path.parent().is_some_and(|parent| !is_module(program.op(&parent)))
}

/// An op that makes values out of nothing, such as a constant.
pub fn is_source(op: &Op) -> bool {
    op.operands.is_empty() && op.regions.is_empty() && !op.results.is_empty()
}

/// Symbols and sources stay while the rest uses them: verifiers and folders so often need them that a
/// chunk would seldom go otherwise.
fn remove_unless_needed(program: &mut Program, chunk: &[OpPath]) {
    let removed: Vec<_> = chunk.iter().map(|path| std::mem::take(program.op_mut(path))).collect();
    let (uses, referenced) = (program.use_counts(), program.root.mentioned_symbols());
    for (path, op) in chunk.iter().zip(removed).rev() {
        let is_used = op.results.iter().any(|result| uses[result.index()] > 0);
        if (is_used && is_source(&op)) || op.symbol().is_some_and(|name| referenced.contains(name)) {
            *program.op_mut(path) = op;
        } else {
            remove(program, path);
        }
    }
}
