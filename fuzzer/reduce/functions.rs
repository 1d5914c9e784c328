//! Drops the results, unused arguments and bodies of functions, and keeps their types in step.

use super::ops::parts_of;
use super::shrinker::Shrinker;
use crate::ir::{Attr, Case, Op, OpPath, Program, Traits};

pub fn drop_results_and_arguments(shrinker: &mut Shrinker<Case>) {
    let traits = shrinker.traits;
    let results = |case: &Case| {
        let indices =
            |function: &Op| (0..function.function_type().map_or(0, |ty| ty.results.len())).collect();
        parts_of_free_functions(&case.program, traits, indices)
    };
    shrinker.in_chunks(results, |case, chunk| {
        for (path, index) in chunk.iter().rev() {
            case.program.op_mut(path).remove_function_result(*index, traits);
        }
    });
    let unused_arguments = |case: &Case| {
        let uses = case.program.use_counts();
        parts_of_free_functions(&case.program, traits, |function| {
            let arguments = function.entry_block().into_iter().flat_map(|entry| &entry.arguments).enumerate();
            arguments.filter(|(_, value)| uses[value.index()] == 0).map(|(index, _)| index).collect()
        })
    };
    shrinker.in_chunks(unused_arguments, |case, chunk| {
        for (path, index) in chunk.iter().rev() {
            case.program.op_mut(path).remove_argument(*index);
        }
    });
}

/// Empties regions: a function becomes a declaration, and an `if` loses its `else`.
pub fn drop_bodies(shrinker: &mut Shrinker<Case>) {
    let may_be_empty = |_: &OpPath, op: &Op| op.symbol().is_some() || op.regions.len() > 1;
    let regions = |case: &Case| parts_of(&case.program, may_be_empty, |op| 0..op.regions.len());
    shrinker.each(regions, |case, (path, region)| {
        let op = case.program.op_mut(path);
        let body = std::mem::take(&mut op.regions[*region].blocks);
        if !body.is_empty() && &*op.name == "func.func" {
            op.set_property("sym_visibility", Attr::string("private"));
        }
    });
}

fn parts_of_free_functions(
    program: &Program,
    traits: &Traits,
    indices: impl Fn(&Op) -> Vec<usize>,
) -> Vec<(OpPath, usize)> {
    let referenced = program.root.mentioned_symbols();
    parts_of(program, |_, op| op.is_free_function(&referenced, traits), indices)
}
