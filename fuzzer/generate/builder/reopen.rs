//! Goes on building at some point of a finished program.

use super::Builder;
use super::symbol::{mentioned_symbols, symbol_name};
use crate::generate::language::Attempt;
use crate::grammar::pattern::Pattern;
use crate::ir::{Attr, Block, Op, OpPath, Position, Program, Type, TypeKind};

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
        for (frame, position) in frames.into_iter().zip(&mut path.0) {
            absorb(owner, position, frame.blocks, &program.types);
            owner = &mut owner.regions[position.region].blocks[position.block].ops[position.op];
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
            self.symbol_names.extend(symbol_name(op).map(Into::into));
        });
        let (mentioned, mut owner) = (mentioned_symbols(&program.root), &program.root);
        for position in &path.0 {
            let blocks = &owner.regions[position.region].blocks;
            let block = &blocks[position.block];
            self.open_frame(self.grammar.op_id(&owner.name), blocks[0].arguments.clone());
            let symbols = block.ops.iter().filter_map(|op| self.symbol_of(op)).collect();
            let is_called = symbol_name(owner).is_some_and(|name| mentioned.iter().any(|other| other == name));
            let frame = self.frame();
            if position.block > 0 {
                frame.values.extend(blocks[0].ops.iter().flat_map(|op| &op.results).chain(&block.arguments));
            }
            frame.values.extend(block.ops[..position.op].iter().flat_map(|op| &op.results));
            frame.symbols = symbols;
            frame.may_branch &= blocks.len() == 1;
            frame.isolated |= frame.owner.is_none() && symbol_name(owner).is_some();
            frame.open = (&*owner.name == "func.func" && !is_called && owner.attr("arg_attrs").is_none()).then(Pattern::any);
            owner = &block.ops[position.op];
        }
    }
}

/// Puts a frame's blocks before the op at `position`, which then tells where that op has gone.
fn absorb(owner: &mut Op, position: &mut Position, mut added: Vec<Block>, types: &[Type]) {
    let blocks = &mut owner.regions[position.region].blocks;
    let first = added.remove(0);
    let has_new_arguments = first.arguments.len() > blocks[0].arguments.len();
    let inputs = first.arguments.iter().map(|value| types[value.0 as usize].clone()).collect();
    blocks[0].arguments = first.arguments;
    let rest = blocks[position.block].ops.split_off(position.op);
    blocks[position.block].ops.extend(first.ops);
    position.block += added.len();
    blocks.extend(added);
    position.op = blocks[position.block].ops.len();
    blocks[position.block].ops.extend(rest);
    let signature = owner.attr("function_type").filter(|_| has_new_arguments).and_then(|attr| Type::parse(attr.as_str()).ok());
    if let Some(TypeKind::Function { results, .. }) = signature.as_ref().map(Type::kind) {
        let widened = Type::new(TypeKind::Function { inputs, results: results.clone() });
        owner.set_property("function_type", Attr::from(widened.to_string()));
    }
}
