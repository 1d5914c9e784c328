//! Drops the results, unused arguments and bodies of functions, and keeps their types in step.

use rustc_hash::FxHashSet;

use super::ops::paths_where;
use super::shrinker::Shrinker;
use crate::ir::{Attr, Case, Op, OpPath, Program, Type, TypeKind, Value};

pub fn drop_results_and_arguments(shrinker: &mut Shrinker<Case>) {
    let results = |case: &Case| slots(&case.program, |function| (0..result_count(function)).collect());
    shrinker.in_chunks(results, |case, chunk| {
        for (path, index) in chunk.iter().rev() {
            drop_result(case.program.op_mut(path), *index);
        }
    });
    let unused_arguments = |case: &Case| {
        let uses = case.program.use_counts();
        slots(&case.program, |function| {
            let arguments = function.regions[0].blocks[0].arguments.iter().enumerate();
            arguments.filter(|(_, value)| uses[value.index()] == 0).map(|(index, _)| index).collect()
        })
    };
    shrinker.in_chunks(unused_arguments, |case, chunk| {
        for (path, index) in chunk.iter().rev() {
            let function = case.program.op_mut(path);
            edit_signature(function, |inputs, _| drop(inputs.remove(*index)));
            function.regions[0].blocks[0].arguments.remove(*index);
            edit_list(function, "arg_attrs", |items| remove_item(items, *index));
        }
    });
}

/// Empties regions: a function becomes a declaration, and an `if` loses its `else`.
pub fn drop_bodies(shrinker: &mut Shrinker<Case>) {
    let may_be_empty = |_: &OpPath, op: &Op| op.symbol().is_some() || op.regions.len() > 1;
    let regions = |case: &Case| {
        let regions_of =
            |path: OpPath| (0..case.program.op(&path).regions.len()).map(move |at| (path.clone(), at));
        paths_where(&case.program, may_be_empty).into_iter().flat_map(regions_of).collect()
    };
    shrinker.each(regions, |case, (path, region)| {
        let op = case.program.op_mut(path);
        if !std::mem::take(&mut op.regions[*region].blocks).is_empty() && &*op.name == "func.func" {
            op.set_property("sym_visibility", Attr::string("private"));
        }
    });
}

/// Whether `op` is a function with a body, whose type can change because nothing calls it.
pub fn is_free(op: &Op, referenced: &FxHashSet<String>) -> bool {
    let entry = op.regions.first().and_then(|body| body.blocks.first());
    op.name.ends_with("func")
        && op.symbol().is_some_and(|name| !referenced.contains(name))
        && entry.zip(signature(op)).is_some_and(|(entry, (inputs, _))| entry.arguments.len() == inputs.len())
}

/// Tells whether the function can take such an argument.
pub fn add_argument(function: &mut Op, value: Value, types: &[Type]) -> bool {
    let ty = &types[value.index()];
    if function.dialect() == "llvm" && !is_llvm_type(ty) {
        return false;
    }
    edit_signature(function, |inputs, _| inputs.push(ty.to_string()));
    function.regions[0].blocks[0].arguments.push(value);
    edit_list(function, "arg_attrs", |items| items.push("{}"));
    true
}

fn is_llvm_type(ty: &Type) -> bool {
    match ty.kind() {
        TypeKind::Vector { dims, element, .. } => dims.len() == 1 && is_llvm_type(element),
        TypeKind::Dialect(text) => text.starts_with("!llvm."),
        kind => matches!(kind, TypeKind::Int { .. } | TypeKind::Float(_)),
    }
}

fn slots(program: &Program, indices: impl Fn(&Op) -> Vec<usize>) -> Vec<(OpPath, usize)> {
    let referenced = program.root.mentioned_symbols();
    let of_function = |path: OpPath| indices(program.op(&path)).into_iter().map(move |at| (path.clone(), at));
    paths_where(program, |_, op| is_free(op, &referenced)).into_iter().flat_map(of_function).collect()
}

fn result_count(function: &Op) -> usize {
    signature(function).map_or(0, |(_, results)| results.len())
}

fn drop_result(function: &mut Op, index: usize) {
    edit_signature(function, |_, results| drop(results.remove(index)));
    edit_list(function, "res_attrs", |items| remove_item(items, index));
    for last in function.blocks_mut().filter_map(|block| block.ops.last_mut()) {
        if last.name.to_lowercase().contains("return") && index < last.operands.len() {
            last.operands.remove(index);
            if &*last.name == "spirv.ReturnValue" {
                last.name = "spirv.Return".into();
            }
        }
    }
}

/// The texts of a function's input and result types.
fn signature(function: &Op) -> Option<(Vec<String>, Vec<String>)> {
    let attr = function.attr("function_type")?;
    if let Some(inside) = attr.as_str().strip_prefix("!llvm.func<").and_then(|rest| rest.strip_suffix(")>")) {
        let (result, inputs) = inside.split_at(crate::ir::split_top_level(inside, b'(').first()?.len());
        let inputs = crate::ir::split_top_level(inputs.trim_start().strip_prefix('(')?, b',');
        let results = Some(result).filter(|result| !result.ends_with("void"));
        return Some((
            inputs.into_iter().map(String::from).collect(),
            results.into_iter().map(String::from).collect(),
        ));
    }
    let texts = |types: &[Type]| types.iter().map(Type::to_string).collect();
    match attr.as_type()?.kind() {
        TypeKind::Function { inputs, results } => Some((texts(inputs), texts(results))),
        _ => None,
    }
}

fn edit_signature(function: &mut Op, edit: impl FnOnce(&mut Vec<String>, &mut Vec<String>)) {
    let Some((mut inputs, mut results)) = signature(function) else { return };
    edit(&mut inputs, &mut results);
    let (inputs, results) = (inputs.join(", "), results.join(", "));
    let text = match function.dialect() {
        "llvm" if results.is_empty() => format!("!llvm.func<void ({inputs})>"),
        "llvm" => format!("!llvm.func<{results} ({inputs})>"),
        _ => format!("({inputs}) -> ({results})"),
    };
    function.set_property("function_type", text);
}

/// Edits the attributes of a function's arguments or results, if it has any.
fn edit_list(function: &mut Op, name: &str, edit: impl FnOnce(&mut Vec<&str>)) {
    let Some(attr) = function.attr(name).cloned() else { return };
    let Some(mut items) = attr.items().filter(|items| !items.is_empty()) else { return };
    edit(&mut items);
    match items.iter().all(|item| *item == "{}") {
        true => function.remove_attr(name),
        false => function.set_property(name, attr.with_items(&items)),
    }
}

/// The list of an invalid program may be too short.
fn remove_item(items: &mut Vec<&str>, index: usize) {
    if index < items.len() {
        items.remove(index);
    }
}
