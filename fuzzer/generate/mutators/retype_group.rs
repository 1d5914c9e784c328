//! Gives another type to a value, and to those that ops connect with it.

use super::Mutation;
use crate::generate::failure::{Attempt, require};
use crate::generate::sampler::TypeSource;
use crate::ir::{Program, Traits, Type, Value};

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    mutation.first_of(8, retype)
}

fn retype(mutation: &mut Mutation) -> Attempt<()> {
    let (path, operand) = mutation.choose_operand()?;
    let traits = mutation.traits();
    let (builder, program) = (&mut mutation.builder, &mut mutation.case.program);
    let op = program.op(&path);
    let start =
        op.results.first().copied().filter(|_| builder.dice.chance(30)).unwrap_or(op.operands[operand]);
    let old = program.type_of(start).clone();
    let new = builder.outside(|builder| builder.sampler().vary_type(&old))?;
    require(new != old, "the type is the same")?;
    let group = group_of(program, traits, start, &old, &new);
    let new_type = |value| group.iter().find(|member| member.0 == value).map(|member| member.1.clone());
    require(mutation.declarations_allow(new_type), "some op does not take that")?;
    mutation.case.program.retype_values(&group, traits);
    Ok(())
}

/// The values that have to change along with `start`, each with its new type.
fn group_of(program: &Program, traits: &Traits, start: Value, old: &Type, new: &Type) -> Vec<(Value, Type)> {
    let element = |ty: &Type| ty.element().unwrap_or(ty).clone();
    let (old_element, new_element) = (element(old), element(new));
    let is_new_element = old.with_element(new_element.clone()) == *new;
    let convert = |ty: &Type| match ty {
        _ if ty == old => Some(new.clone()),
        _ if is_new_element => (element(ty) == old_element).then(|| ty.with_element(new_element.clone())),
        _ => (old.element().is_some() && old.with_element(element(ty)) == *ty)
            .then(|| new.with_element(element(ty))),
    };
    // A function's arguments and results are free to differ, so they connect nothing.
    let mut links: Vec<Vec<Value>> = Vec::new();
    program.root.walk(&mut |holder| {
        let is_function = traits.is_function(holder);
        for block in holder.blocks() {
            let returns = is_function && traits.exit(holder, block).is_some();
            let ops = &block.ops[..block.ops.len() - usize::from(returns)];
            for op in ops.iter().filter(|op| op.symbol().is_none()) {
                let yielded =
                    op.blocks().filter_map(|block| block.ops.last()).flat_map(|last| &last.operands);
                links.push(op.definitions().chain(op.operands.iter().chain(yielded).copied()).collect());
            }
        }
    });
    let mut group = vec![(start, new.clone())];
    let mut next = 0;
    while let Some(&(member, _)) = group.get(next) {
        for value in links.extract_if(.., |link| link.contains(&member)).flatten() {
            if group.iter().all(|(known, _)| *known != value) {
                group.extend(convert(program.type_of(value)).map(|ty| (value, ty)));
            }
        }
        next += 1;
    }
    group
}
