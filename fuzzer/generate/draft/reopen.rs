//! Goes on building at some point of a finished program.

use super::Draft;
use super::values::ValueFacts;
use crate::grammar::pattern::Pattern;
use crate::ir::{Block, Op, OpPath, Position, Program};

impl Draft<'_> {
    /// Gives `program` its types back, and drops what was added since [`Self::reopen`].
    pub fn abandon(&mut self, program: &mut Program) {
        program.types = std::mem::take(&mut self.program.types);
        self.frames.clear();
    }

    /// Puts what was added since [`Self::reopen`] into `program`, and moves `path` along with its op.
    pub fn commit(&mut self, program: &mut Program, path: &mut OpPath) {
        program.types = std::mem::take(&mut self.program.types);
        let frames = std::mem::take(&mut self.frames);
        let mut owner = &mut program.root;
        let opened = frames.iter().rposition(|frame| frame.open.is_some());
        for (frame, position) in frames.into_iter().zip(&mut path.0) {
            absorb(owner, position, frame.blocks);
            owner = &mut owner.regions[position.region].blocks[position.block].ops[position.op];
        }
        if let Some(depth) = opened {
            program.derive_function_type(&OpPath(path.0[..depth].to_vec()), &self.grammar.traits);
        }
    }

    /// Opens an empty frame for each region on the way to `path`, with the values and symbols at hand there.
    /// The program lends its types until [`Self::commit`] or [`Self::abandon`].
    pub fn reopen(&mut self, program: &mut Program, path: &OpPath) {
        self.facts = program
            .use_counts()
            .into_iter()
            .map(|uses| ValueFacts { is_used: uses > 0, definer: None })
            .collect();
        program.root.walk(&mut |op: &Op| {
            let id = self.grammar.op_id(&op.name);
            self.emitted.extend(id);
            op.results.iter().for_each(|result| self.facts[result.index()].definer = id);
            self.symbol_names.extend(op.symbol().map(Into::into));
        });
        let mut owner = &program.root;
        for position in &path.0 {
            let blocks = &owner.regions[position.region].blocks;
            let block = &blocks[position.block];
            self.open_frame(self.grammar.op_id(&owner.name), blocks[0].arguments.clone());
            let symbols = block.ops.iter().filter_map(|op| self.symbol_of(op)).collect();
            let traits = &self.grammar.traits;
            let (is_isolated, is_open) = (traits.is_isolated(owner), program.is_open_function(owner, traits));
            let frame = self.frame();
            if position.block > 0 {
                frame.values.extend(blocks[0].ops.iter().flat_map(|op| &op.results).chain(&block.arguments));
            }
            frame.values.extend(block.ops[..position.op].iter().flat_map(|op| &op.results));
            frame.symbols = symbols;
            frame.may_branch &= blocks.len() == 1;
            frame.isolated |= is_isolated;
            frame.open = is_open.then(Pattern::any);
            owner = &block.ops[position.op];
        }
        self.program.types = std::mem::take(&mut program.types);
    }
}

/// Puts a frame's blocks before the op at `position`, which then tells where that op has gone.
fn absorb(owner: &mut Op, position: &mut Position, mut added: Vec<Block>) {
    let blocks = &mut owner.regions[position.region].blocks;
    let first = added.remove(0);
    blocks[0].arguments = first.arguments;
    let rest = blocks[position.block].ops.split_off(position.op);
    blocks[position.block].ops.extend(first.ops);
    position.block += added.len();
    blocks.extend(added);
    position.op = blocks[position.block].ops.len();
    blocks[position.block].ops.extend(rest);
}
