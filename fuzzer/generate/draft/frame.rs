//! A region under construction.

use crate::generate::val::BuiltOp;
use crate::grammar::OpId;
use crate::grammar::pattern::Pattern;
use crate::ir::{Block, Op, Value};
use std::rc::Rc;

#[derive(Default)]
pub struct Frame {
    pub owner: Option<OpId>,
    pub(super) isolated: bool,
    pub symbol_table: bool,
    /// The last is the one being filled.
    pub blocks: Vec<Block>,
    /// The values at hand, apart from the entry block's arguments.
    pub(super) values: Vec<Value>,
    /// How many of `values` the entry block defines, once it has ended.
    pub(super) entry_values: usize,
    pub(super) symbols: Vec<Rc<BuiltOp>>,
    /// The types of which the entry block may gain arguments.
    pub open: Option<Pattern>,
    /// Where `ops()` draws from, if not from the swarm.
    pub pool: Option<usize>,
    pub confinement: Option<Confinement>,
    pub may_branch: bool,
    /// The blocks that a branch may go to, each with its arguments.
    pub targets: Vec<(usize, Vec<Value>)>,
}

/// What an enclosing op that holds only certain ops allows.
#[derive(Clone, Copy)]
pub struct Confinement {
    /// The only dialect whose offers may supply values.
    pub dialect: usize,
    pub(super) pool: usize,
}

/// How much of everything a frame had at some time.
pub(super) struct FrameMark {
    blocks: usize,
    ops: usize,
    arguments: usize,
    values: usize,
    symbols: usize,
}

impl Frame {
    pub fn belongs_to(&self, ops: &[OpId]) -> bool {
        self.owner.is_some_and(|owner| ops.contains(&owner))
    }

    pub fn ops(&mut self) -> &mut Vec<Op> {
        let last = self.blocks.len() - 1;
        &mut self.blocks[last].ops
    }

    /// Only the entry block is sure to dominate the new one.
    pub fn start_block(&mut self, arguments: Vec<Value>) {
        if self.blocks.len() == 1 {
            self.entry_values = self.values.len();
        }
        self.values.truncate(self.entry_values);
        self.values.extend(&arguments);
        self.blocks.push(Block { arguments, ops: Vec::new() });
    }

    pub(super) fn mark(&mut self) -> FrameMark {
        FrameMark {
            blocks: self.blocks.len(),
            ops: self.ops().len(),
            arguments: self.blocks[0].arguments.len(),
            values: self.values.len(),
            symbols: self.symbols.len(),
        }
    }

    pub(super) fn rewind(&mut self, FrameMark { blocks, ops, arguments, values, symbols }: FrameMark) {
        if self.blocks.len() > blocks {
            self.blocks.truncate(blocks);
            self.values.truncate(self.entry_values);
        }
        self.ops().truncate(ops);
        self.blocks[0].arguments.truncate(arguments);
        self.values.truncate(values);
        self.symbols.truncate(symbols);
    }
}
