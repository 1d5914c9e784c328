//! Supplies the values that edits have left without a definition, so that an edit need only delete.

use rustc_hash::FxHashSet;

use crate::ir::{Op, Program, Region, Traits, Type, Value};

impl Program {
    /// A missing value becomes an argument of the free function that uses it, or else a placeholder at the top
    /// of the nearest op that is isolated or stands in a module.
    pub fn supply_missing_values(&mut self, traits: &Traits) {
        let mut defined = FxHashSet::default();
        self.root.walk(&mut |op| defined.extend(op.definitions()));
        let referenced = self.root.mentioned_symbols();
        Supplier { defined, referenced, types: &self.types, traits }.visit(&mut self.root, true);
    }
}

struct Supplier<'a> {
    defined: FxHashSet<Value>,
    referenced: FxHashSet<String>,
    types: &'a [Type],
    traits: &'a Traits,
}

impl Supplier<'_> {
    /// Inner scopes go first, so each is left with the values that none inside it has supplied.
    fn visit(&mut self, op: &mut Op, is_in_module: bool) {
        if op.regions.is_empty() {
            return;
        }
        let is_module = self.traits.is_symbol_table(op);
        for inner in op.blocks_mut().flat_map(|block| &mut block.ops) {
            self.visit(inner, is_module);
        }
        if !(is_in_module || is_module || self.traits.is_function(op) || self.traits.is_isolated(op)) {
            return;
        }
        let is_free = op.is_free_function(&self.referenced, self.traits);
        for index in 0..op.regions.len() {
            for value in self.missing_in(&op.regions[index]) {
                let is_argument = is_free && index == 0 && op.add_argument(value, &self.types[value.index()]);
                if !is_argument {
                    op.regions[index].blocks[0].ops.insert(0, Op::placeholder(vec![value]));
                }
            }
        }
    }

    /// They count as defined from then on.
    fn missing_in(&mut self, region: &Region) -> Vec<Value> {
        let mut missing = Vec::new();
        for op in region.blocks.iter().flat_map(|block| &block.ops) {
            op.walk(&mut |op| {
                missing.extend(op.operands.iter().filter(|value| self.defined.insert(**value)))
            });
        }
        missing
    }
}
