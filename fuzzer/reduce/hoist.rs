//! Replaces an op by the ops of one of its regions: a loop by its body, a nested module by its contents.

use super::ops::parts_of;
use super::shrinker::Shrinker;
use crate::ir::{Case, Op, OpPath, Program, Traits};

pub fn hoist_bodies(shrinker: &mut Shrinker<Case>) {
    let traits = shrinker.traits;
    shrinker.each(
        |case| bodies(&case.program, traits),
        |case, (path, region)| case.program.inline_region(path, *region, traits),
    );
}

fn bodies(program: &Program, traits: &Traits) -> Vec<(OpPath, usize)> {
    // Ops outside any function are fewer, but less ordinary.
    let is_top_function =
        |path: &OpPath, op: &Op| traits.is_function(op) && traits.is_symbol_table(program.holder(path));
    let single_blocks = |op: &Op| -> Vec<usize> {
        (0..op.regions.len()).filter(|&region| op.regions[region].blocks.len() == 1).collect()
    };
    parts_of(program, |path, op| !is_top_function(path, op), single_blocks)
}
