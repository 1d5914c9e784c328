//! Removing an op's operands and results, with the sizes of their segments.

use crate::ir::{Op, OpPath, Program, Value};

/// Says how many operands each group has, where several groups may vary.
pub const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
const RESULT_SEGMENTS: &str = "resultSegmentSizes";

impl Op {
    pub fn remove_operand(&mut self, index: usize) -> Value {
        self.shrink_segment(OPERAND_SEGMENTS, index);
        self.operands.remove(index)
    }

    pub fn remove_result(&mut self, index: usize) -> Value {
        self.shrink_segment(RESULT_SEGMENTS, index);
        self.results.remove(index)
    }

    /// Takes one off the size of the segment that holds `index`.
    fn shrink_segment(&mut self, name: &str, index: usize) {
        let Some(segments) = self.attr(name) else { return };
        let Some(items) = segments.items() else { return };
        let mut sizes = Vec::new();
        let mut start = 0_usize;
        for item in items {
            let size = item.parse().unwrap_or(0);
            let segment = start..start.saturating_add(size);
            sizes.push((size - usize::from(segment.contains(&index))).to_string());
            start = segment.end;
        }
        self.set_property(name, segments.with_items(&sizes));
    }
}

impl Program {
    /// Removes a result of a loop or a conditional, with the values that are carried to it. Those come last in
    /// each list, after bounds, conditions and induction variables.
    pub fn remove_carried_value(&mut self, path: &OpPath, result: usize) {
        let mut op = std::mem::take(self.op_mut(path));
        let from_end = op.results.len() - result;
        let ty = self.type_of(op.remove_result(result));
        let place_in = |values: &[Value]| {
            values.len().checked_sub(from_end).filter(|&index| self.type_of(values[index]) == ty)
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
                last.remove_operand(index);
            }
        }
        if is_loop && let Some(index) = place_in(&op.operands) {
            op.remove_operand(index);
        }
        *self.op_mut(path) = op;
    }
}
