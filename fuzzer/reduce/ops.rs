//! Removes ops with all that is inside them, the outermost first.

use super::shrinker::Shrinker;
use crate::ir::{Case, Op, OpPath, Program};

pub fn remove_ops(shrinker: &mut Shrinker<Case>) {
    let traits = shrinker.traits;
    let mut depth = 1;
    while shrinker.best.program.paths().iter().any(|path| path.0.len() >= depth) {
        let at_depth = |Case { program, .. }: &Case| {
            program.paths_where(|path, _| path.0.len() == depth && !program.is_terminator(path, traits))
        };
        shrinker.in_chunks(at_depth, |case, chunk| remove_unless_needed(&mut case.program, chunk));
        depth += 1;
    }
    // An op that no table declares may be no terminator after all.
    let doubtful = |Case { program, .. }: &Case| {
        program.paths_where(|path, op| {
            program.is_terminator(path, traits) && op.successors.is_empty() && traits.of(&op.name).is_none()
        })
    };
    shrinker.each(doubtful, |case, path| {
        case.program.remove_op(path);
    });
}

/// Each `wanted` op with each of the indices that `parts` gives for it, such as those of its operands.
pub fn parts_of<I: IntoIterator<Item = usize>>(
    program: &Program,
    wanted: impl Fn(&OpPath, &Op) -> bool,
    parts: impl Fn(&Op) -> I,
) -> Vec<(OpPath, usize)> {
    let mut all = Vec::new();
    for path in program.paths_where(wanted) {
        all.extend(parts(program.op(&path)).into_iter().map(|index| (path.clone(), index)));
    }
    all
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
            program.remove_op(path);
        }
    }
}
