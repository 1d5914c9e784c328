//! Removing and joining the blocks of a region.

use crate::ir::{Block, Op, Region};

impl Block {
    /// The blocks that its last op may branch to.
    pub fn successors(&self) -> &[usize] {
        self.ops.last().map_or(&[], |last| &last.successors)
    }

    /// Puts `terminator` in place of its last op.
    pub fn end_with(&mut self, terminator: Op) {
        self.ops.pop();
        self.ops.push(terminator);
    }
}

impl Region {
    /// How many branches of other blocks lead to a block.
    pub fn edges_to(&self, block: usize) -> usize {
        let others = self.blocks.iter().enumerate().filter(|(other, _)| *other != block);
        others.flat_map(|(_, other)| other.successors()).filter(|&&target| target == block).count()
    }

    /// Takes out a block that no other branches to, and renumbers the branches to later ones.
    pub fn remove_block(&mut self, block: usize) -> Block {
        let ops = self.blocks.iter_mut().flat_map(|block| &mut block.ops);
        for target in ops.flat_map(|op| &mut op.successors).filter(|target| **target > block) {
            *target -= 1;
        }
        self.blocks.remove(block)
    }

    /// Joins a block and its only successor, if nothing else leads there. The successor's arguments are left
    /// missing.
    pub fn absorb_successor(&mut self, block: usize) {
        let &[next] = self.blocks[block].successors() else { return };
        if next != block && next != 0 && self.edges_to(next) == 1 {
            let ops = std::mem::take(&mut self.blocks[next].ops);
            self.blocks[block].ops.pop();
            self.blocks[block].ops.extend(ops);
            self.remove_block(next);
        }
    }
}
