//! Removing and inserting ops, and replacing the uses of values.

use crate::ir::{Op, OpPath, Program, Value};

impl Op {
    /// An op that gives values of any type out of nothing, and that every tool knows.
    pub fn placeholder(results: Vec<Value>) -> Op {
        Op { results, ..Op::new("builtin.unrealized_conversion_cast") }
    }

    /// Replaces the first value of each pair by the second, in this op and all under it.
    pub fn replace_uses(&mut self, replacements: &[(Value, Value)]) {
        self.walk_mut(&mut |op| {
            for operand in &mut op.operands {
                if let Some(&(_, new)) = replacements.iter().find(|(old, _)| old == operand) {
                    *operand = new;
                }
            }
        });
    }
}

impl Program {
    /// Takes the op out. The path then leads to the op that followed it.
    pub fn remove_op(&mut self, path: &OpPath) -> Op {
        self.block_mut(path).ops.remove(path.position().op)
    }

    /// Puts ops before the one at `path`, which may be one past the end of its block.
    pub fn insert_ops(&mut self, path: &OpPath, ops: impl IntoIterator<Item = Op>) {
        let at = path.position().op;
        self.block_mut(path).ops.splice(at..at, ops);
    }

    /// Replaces the first value of each pair by the second, everywhere.
    pub fn replace_uses(&mut self, replacements: &[(Value, Value)]) {
        self.root.replace_uses(replacements);
    }
}
