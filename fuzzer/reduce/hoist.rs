//! Replaces an op by the ops of one of its regions: a loop by its body, a nested module by its contents.

use super::mend::is_module;
use super::ops::{paths_where, remove};
use super::shrinker::Shrinker;
use crate::ir::{Block, Case, OpPath, Program};

pub fn hoist_bodies(shrinker: &mut Shrinker<Case>) {
    shrinker.each(bodies, |case, (path, region)| hoist(&mut case.program, path, *region));
}

fn bodies(case: &Case) -> Vec<(OpPath, usize)> {
    let program = &case.program;
    // Ops outside any function are fewer, but less ordinary.
    let is_top_function = |path: &OpPath| {
        program.op(path).attr("function_type").is_some()
            && path.parent().is_some_and(|parent| is_module(program.op(&parent)))
    };
    let mut bodies = Vec::new();
    for path in paths_where(program, |path, _| !is_top_function(path)) {
        let regions = program.op(&path).regions.iter().enumerate();
        let single = regions.filter(|(_, region)| region.blocks.len() == 1);
        bodies.extend(single.map(|(index, _)| (path.clone(), index)));
    }
    bodies
}

fn hoist(program: &mut Program, path: &OpPath, region: usize) {
    let visible = program.visible_at(path, |op| op.symbol().is_some());
    let mut op = remove(program, path);
    let Block { arguments, ops: mut body } = op.regions[region].blocks.remove(0);
    let terminator = body.pop_if(|last| !is_module(&op) && last.results.is_empty());
    let at = path.position().op;
    program.block_mut(path).ops.splice(at..at, body);
    for argument in arguments {
        if let Some(&value) =
            visible.iter().rfind(|&&value| program.type_of(value) == program.type_of(argument))
        {
            program.replace_uses(argument, value);
        }
    }
    for (&result, &yielded) in op.results.iter().zip(terminator.iter().flat_map(|last| &last.operands)) {
        if program.type_of(result) == program.type_of(yielded) {
            program.replace_uses(result, yielded);
        }
    }
}
