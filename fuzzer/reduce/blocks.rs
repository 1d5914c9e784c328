//! Removes blocks, and the branches between them.

use super::ops::paths_where;
use super::shrinker::Shrinker;
use crate::ir::{Block, Case, Op, OpPath, Program, Region};

pub fn remove_blocks(shrinker: &mut Shrinker<Case>) {
    shrinker.each(|case| blocks(case, |_, index| index == 0), |case, at| flatten(region_of(case, at)));
    let orphans = |case: &Case| blocks(case, |region, index| index > 0 && entries(region, index) == 0);
    shrinker.each(orphans, |case, at| drop(take_block(region_of(case, at), at.block)));

    let branches = |case: &Case| blocks(case, |region, index| !successors(&region.blocks[index]).is_empty());
    shrinker.each(branches, |case, at| leave_at(region_of(case, at), at.block));
    for choice in 0..2 {
        shrinker.each(branches, |case, at| always_branch(&mut case.program, at, choice));
    }
    shrinker.each(branches, |case, at| absorb_successor(region_of(case, at), at.block));
}

/// A block of a region that has several.
struct Place {
    op: OpPath,
    region: usize,
    block: usize,
}

fn blocks(case: &Case, wanted: impl Fn(&Region, usize) -> bool) -> Vec<Place> {
    let mut places = Vec::new();
    for op in paths_where(&case.program, |_, op| !op.regions.is_empty()) {
        for (index, region) in case.program.op(&op).regions.iter().enumerate() {
            let blocks = (0..region.blocks.len()).filter(|&at| region.blocks.len() > 1 && wanted(region, at));
            places.extend(blocks.map(|block| Place { op: op.clone(), region: index, block }));
        }
    }
    places
}

fn region_of<'a>(case: &'a mut Case, place: &Place) -> &'a mut Region {
    &mut case.program.op_mut(&place.op).regions[place.region]
}

fn successors(block: &Block) -> &[usize] {
    block.ops.last().map_or(&[], |last| &last.successors)
}

/// How many branches of other blocks lead to a block.
fn entries(region: &Region, index: usize) -> usize {
    let others = region.blocks.iter().enumerate().filter(|(other, _)| *other != index);
    others.flat_map(|(_, block)| successors(block)).filter(|&&target| target == index).count()
}

/// The terminator of the last block that leaves the region.
fn exit(region: &Region) -> Option<Op> {
    let mut terminators = region.blocks.iter().filter_map(|block| block.ops.last());
    terminators.rfind(|op| op.successors.is_empty() && op.definitions().next().is_none()).cloned()
}

fn take_block(region: &mut Region, index: usize) -> Block {
    for op in region.blocks.iter_mut().flat_map(|block| &mut block.ops) {
        op.successors.iter_mut().filter(|target| **target > index).for_each(|target| *target -= 1);
    }
    region.blocks.remove(index)
}

/// Puts the ops of all blocks into the first.
fn flatten(region: &mut Region) {
    let Some(exit) = exit(region) else { return };
    region.blocks.iter_mut().for_each(|block| drop(block.ops.pop()));
    let rest: Vec<_> = region.blocks.drain(1..).flat_map(|block| block.ops).collect();
    region.blocks[0].ops.extend(rest.into_iter().chain([exit]));
}

fn leave_at(region: &mut Region, index: usize) {
    if let Some(exit) = exit(region) {
        region.blocks[index].ops.pop();
        region.blocks[index].ops.push(exit);
    }
}

/// Makes a branch with several successors always take one of them.
fn always_branch(program: &mut Program, at: &Place, choice: usize) {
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
    let ops = &mut program.op_mut(&at.op).regions[at.region].blocks[at.block].ops;
    ops.pop();
    ops.push(Op { operands, successors: vec![target], ..Op::new(name) });
}

/// Joins a block and its only successor, if nothing else leads there.
fn absorb_successor(region: &mut Region, index: usize) {
    let &[next] = successors(&region.blocks[index]) else { return };
    if next != index && next != 0 && entries(region, next) == 1 {
        let ops = std::mem::take(&mut region.blocks[next].ops);
        region.blocks[index].ops.pop();
        region.blocks[index].ops.extend(ops);
        take_block(region, next);
    }
}
