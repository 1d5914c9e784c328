//! Supplies the values that an edit has left without a definition, so that an edit need only delete.

use rustc_hash::FxHashSet;

use super::functions::{self};
use crate::ir::{Op, Program, Region, Type, Value};

/// An op that gives values of any type out of nothing, and that every tool knows.
pub fn placeholder(results: Vec<Value>) -> Op {
    Op { results, ..Op::new("builtin.unrealized_conversion_cast") }
}

pub fn is_module(op: &Op) -> bool {
    op.name.ends_with("module")
}

/// A missing value becomes an argument of the function that uses it, or else a placeholder at its top.
pub fn mend(program: &mut Program, _: &crate::ir::Traits) {
    let mut defined = FxHashSet::default();
    program.root.walk(&mut |op| defined.extend(op.definitions()));
    let referenced = program.root.mentioned_symbols();
    Mender { defined, referenced, types: &program.types }.visit(&mut program.root, true);
}

struct Mender<'a> {
    defined: FxHashSet<Value>,
    referenced: FxHashSet<String>,
    types: &'a [Type],
}

impl Mender<'_> {
    /// Inner scopes go first, so each is left with the values that none inside it has supplied.
    fn visit(&mut self, op: &mut Op, is_in_module: bool) {
        let holds_symbols = is_module(op);
        op.blocks_mut().flat_map(|block| &mut block.ops).for_each(|inner| self.visit(inner, holds_symbols));
        if !is_in_module && !holds_symbols && op.attr("function_type").is_none() {
            return;
        }
        for index in 0..op.regions.len() {
            for value in self.missing(&op.regions[index]) {
                let is_free = index == 0 && functions::is_free(op, &self.referenced);
                if !(is_free && functions::add_argument(op, value, self.types)) {
                    op.regions[index].blocks[0].ops.insert(0, placeholder(vec![value]));
                }
            }
        }
    }

    fn missing(&mut self, region: &Region) -> Vec<Value> {
        let mut missing = Vec::new();
        for op in region.blocks.iter().flat_map(|block| &block.ops) {
            op.walk(&mut |op| {
                missing.extend(op.operands.iter().filter(|value| self.defined.insert(**value)))
            });
        }
        missing
    }
}
