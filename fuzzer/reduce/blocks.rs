//! Removes blocks, and the branches between them.

use super::shrinker::Shrinker;
use crate::ir::{Case, Op, OpPath, Program, Region, Traits};

pub fn remove_blocks(shrinker: &mut Shrinker<Case>) {
    let traits = shrinker.traits;
    shrinker.each(|case| blocks(case, |_, index| index == 0), |case, at| flatten(case, at, traits));
    let orphans = |case: &Case| blocks(case, |region, index| index > 0 && region.edges_to(index) == 0);
    shrinker.each(orphans, |case, at| {
        region_of(case, at).remove_block(at.block);
    });

    let branches = |case: &Case| blocks(case, |region, index| !region.blocks[index].successors().is_empty());
    shrinker.each(branches, |case, at| leave_at(case, at, traits));
    for choice in 0..2 {
        shrinker.each(branches, |case, at| always_branch(&mut case.program, at, choice));
    }
    shrinker.each(branches, |case, at| region_of(case, at).absorb_successor(at.block));
}

/// A block of a region that has several.
struct BlockPath {
    op: OpPath,
    region: usize,
    block: usize,
}

fn blocks(case: &Case, wanted: impl Fn(&Region, usize) -> bool) -> Vec<BlockPath> {
    let mut places = Vec::new();
    for op in case.program.paths_where(|_, op| !op.regions.is_empty()) {
        for (index, region) in case.program.op(&op).regions.iter().enumerate() {
            let blocks = (0..region.blocks.len()).filter(|&at| region.blocks.len() > 1 && wanted(region, at));
            places.extend(blocks.map(|block| BlockPath { op: op.clone(), region: index, block }));
        }
    }
    places
}

fn region_of<'a>(case: &'a mut Case, place: &BlockPath) -> &'a mut Region {
    &mut case.program.op_mut(&place.op).regions[place.region]
}

/// The terminator of the last block that leaves the region, if it defines nothing and so can be copied.
fn last_exit(case: &Case, at: &BlockPath, traits: &Traits) -> Option<Op> {
    let holder = case.program.op(&at.op);
    let mut exits = holder.regions[at.region].blocks.iter().filter_map(|block| traits.exit(holder, block));
    exits.rfind(|exit| exit.definitions().next().is_none()).cloned()
}

/// Puts the ops of all blocks into the first.
fn flatten(case: &mut Case, at: &BlockPath, traits: &Traits) {
    let Some(exit) = last_exit(case, at, traits) else { return };
    let blocks = &mut region_of(case, at).blocks;
    let mut ops = Vec::new();
    for block in blocks.iter_mut() {
        block.ops.pop();
        ops.append(&mut block.ops);
    }
    ops.push(exit);
    blocks.truncate(1);
    blocks[0].ops = ops;
}

fn leave_at(case: &mut Case, at: &BlockPath, traits: &Traits) {
    if let Some(exit) = last_exit(case, at, traits) {
        region_of(case, at).blocks[at.block].end_with(exit);
    }
}

/// Makes a branch with several successors always take one of them.
fn always_branch(program: &mut Program, at: &BlockPath, choice: usize) {
    let region = &program.op(&at.op).regions[at.region];
    let Some(old) = region.blocks[at.block].ops.last().filter(|op| op.successors.len() > 1) else { return };
    let name = match old.dialect() {
        "llvm" => "llvm.br",
        "spirv" => "spirv.Branch",
        _ => "cf.br",
    };
    let target = old.successors[choice];
    let arguments = region.blocks[target].arguments.clone();
    let operands = arguments.iter().map(|&value| program.new_value(program.type_of(value).clone())).collect();
    let branch = Op { operands, successors: vec![target], ..Op::new(name) };
    program.op_mut(&at.op).regions[at.region].blocks[at.block].end_with(branch);
}
