//! Drops optional and variadic operands.

use super::ops::parts_of;
use super::shrinker::Shrinker;
use crate::ir::{Case, OPERAND_SEGMENTS, Op, OpPath};

/// An op without segments and with no more operands than this most likely needs them all.
const FIXED_OPERANDS: usize = 3;

pub fn drop_operands(shrinker: &mut Shrinker<Case>) {
    let may_vary =
        |_: &OpPath, op: &Op| op.attr(OPERAND_SEGMENTS).is_some() || op.operands.len() > FIXED_OPERANDS;
    let operands = |case: &Case| parts_of(&case.program, may_vary, |op| 0..op.operands.len());
    shrinker.each(operands, |case, (path, index)| {
        case.program.op_mut(path).remove_operand(*index);
    });
}
