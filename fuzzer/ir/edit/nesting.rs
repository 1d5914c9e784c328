//! Moving ops out of regions and into them.

use crate::ir::{Block, OpPath, Program, Traits, Value};

impl Program {
    /// The values that the op at `path` uses, and could not see from beside the op that holds it. `None` if it
    /// cannot go there: it is not nested, or its users would be cut off from it.
    pub fn needs_for_hoisting(&self, path: &OpPath, traits: &Traits) -> Option<Vec<Value>> {
        let holder = path.parent().filter(|holder| !holder.0.is_empty())?;
        let op = self.op(path);
        if traits.is_isolated(self.op(&holder)) && self.is_any_used(&op.results) {
            return None;
        }
        let visible = self.visible_at(&holder, traits);
        let mut unseen = op.free_values();
        unseen.retain(|value| !visible.contains(value));
        Some(unseen)
    }

    /// Moves a nested op to just before the op that holds it. `stand_ins` pairs each value of
    /// [`needs_for_hoisting`](Program::needs_for_hoisting) with one that is visible there.
    pub fn hoist_op(&mut self, path: &OpPath, stand_ins: &[(Value, Value)]) {
        let Some(holder) = path.parent().filter(|holder| !holder.0.is_empty()) else { return };
        let mut op = self.remove_op(path);
        op.replace_uses(stand_ins);
        self.insert_ops(&holder, [op]);
    }

    /// Replaces an op by the ops of one of its regions, if that is a single block. The block's arguments become
    /// the latest visible values of their types, and the op's results what the block yields. Those that find
    /// no such value are left missing.
    pub fn inline_region(&mut self, path: &OpPath, region: usize, traits: &Traits) {
        let holder = self.op(path);
        let [block] = &holder.regions[region].blocks[..] else { return };
        let yielded = traits.terminator(holder, block).map(|terminator| terminator.operands.clone());
        let visible = self.visible_at(path, traits);

        let mut holder = self.remove_op(path);
        let Block { arguments, mut ops } = holder.regions[region].blocks.remove(0);
        if yielded.is_some() {
            ops.pop();
        }
        self.insert_ops(path, ops);

        let are_alike = |&(old, new): &(Value, Value)| self.type_of(old) == self.type_of(new);
        let outputs: Vec<_> =
            holder.results.into_iter().zip(yielded.unwrap_or_default()).filter(are_alike).collect();
        let latest_like = |argument| visible.iter().map(|&value| (argument, value)).rfind(are_alike);
        let inputs: Vec<_> = arguments.into_iter().filter_map(latest_like).collect();
        // In this order, since the block may yield its own argument.
        self.replace_uses(&outputs);
        self.replace_uses(&inputs);
    }

    /// Moves an op to the end of the first block of the op before it. If that gives results of the same types,
    /// it yields those of the moved op, and takes over their users. Tells whether the op could move.
    pub fn sink_op(&mut self, path: &OpPath, traits: &Traits) -> bool {
        let Some(before) = path.position().op.checked_sub(1) else { return false };
        let (wrapper, inner) = (&self.block(path).ops[before], self.op(path).results.clone());
        let Some(body) = wrapper.blocks().next() else { return false };
        let has_terminator = traits.terminator(wrapper, body).is_some();
        let is_passed_out = self.types_of(&wrapper.results) == self.types_of(&inner);
        if !is_passed_out && self.is_any_used(&inner) {
            return false;
        }
        let outer = wrapper.results.clone();

        let op = self.remove_op(path);
        if is_passed_out {
            self.replace_uses(&inner.iter().copied().zip(outer).collect::<Vec<_>>());
        }
        if let Some(body) = self.block_mut(path).ops[before].blocks_mut().next() {
            let end = body.ops.len() - usize::from(has_terminator);
            if is_passed_out
                && let Some(terminator) = body.ops.get_mut(end)
                && let Some(first) = terminator.operands.len().checked_sub(inner.len())
            {
                terminator.operands[first..].copy_from_slice(&inner);
            }
            body.ops.insert(end, op);
        }
        true
    }
}
