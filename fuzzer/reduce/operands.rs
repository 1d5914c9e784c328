//! Drops optional and variadic operands.

use super::ops::paths_where;
use super::shrinker::Shrinker;
use crate::ir::{Case, Op, OpPath};

const SEGMENTS: &str = "operandSegmentSizes";
/// An op without segments and with no more operands than this most likely needs them all.
const FIXED_OPERANDS: usize = 3;

pub fn drop_operands(shrinker: &mut Shrinker<Case>) {
    let may_vary = |_: &OpPath, op: &Op| op.attr(SEGMENTS).is_some() || op.operands.len() > FIXED_OPERANDS;
    let operands = |case: &Case| {
        let operands_of =
            |path: OpPath| (0..case.program.op(&path).operands.len()).map(move |at| (path.clone(), at));
        paths_where(&case.program, may_vary).into_iter().flat_map(operands_of).collect()
    };
    shrinker.each(operands, |case, (path, index)| drop_operand(case.program.op_mut(path), *index));
}

pub fn drop_operand(op: &mut Op, index: usize) {
    op.operands.remove(index);
    let Some(segments) = op.attr(SEGMENTS) else { return };
    let mut start = 0_usize;
    let shrink = |item: &&str| {
        let size = item.parse().unwrap_or(0);
        let segment = start..start.saturating_add(size);
        start = segment.end;
        (size - usize::from(segment.contains(&index))).to_string()
    };
    let sizes: Vec<_> = segments.items().unwrap_or_default().iter().map(shrink).collect();
    op.set_property(SEGMENTS, segments.with_items(&sizes));
}
