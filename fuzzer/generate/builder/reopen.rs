//! Goes on building at some point of a finished program.

use super::Builder;
use crate::generate::language::Attempt;
use crate::grammar::pattern::Pattern;
use crate::ir::{Block, Op, OpPath, Position, Program};

impl Builder<'_> {
    /// Runs `action` just before the op at `path`, and moves `path` along with that op.
    pub fn insert<T>(
        &mut self,
        program: &mut Program,
        path: &mut OpPath,
        action: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Attempt<T> {
        self.reopen(program, path);
        self.program.types = std::mem::take(&mut program.types);
        let result = action(self);
        program.types = std::mem::take(&mut self.program.types);
        let (frames, result) = (std::mem::take(&mut self.frames), result?);
        let mut owner = &mut program.root;
        let opened = frames.iter().rposition(|frame| frame.open.is_some());
        for (frame, position) in frames.into_iter().zip(&mut path.0) {
            absorb(owner, position, frame.blocks);
            owner = &mut owner.regions[position.region].blocks[position.block].ops[position.op];
        }
        if let Some(depth) = opened {
            program.derive_function_type(&OpPath(path.0[..depth].to_vec()), &self.grammar.traits);
        }
        Ok(result)
    }

    /// Opens an empty frame for each region on the way to `path`, with the values and symbols at hand there.
    fn reopen(&mut self, program: &Program, path: &OpPath) {
        self.facts = program.use_counts().into_iter().map(|uses| (uses > 0, None)).collect();
        // As inside `ops()`, so that a new region gets a few ops rather than the whole budget.
        self.filling = 1;
        program.root.walk(&mut |op: &Op| {
            let id = self.grammar.op_id(&op.name);
            self.emitted.extend(id);
            op.results.iter().for_each(|result| self.facts[result.0 as usize].1 = id);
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
