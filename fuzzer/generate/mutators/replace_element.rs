//! Replaces one element type throughout the program, so that all that agreed still agrees.

use super::Mutation;
use crate::generate::failure::{Attempt, require};
use crate::generate::sampler::TypeSource;
use crate::generate::sampler::holds;
use crate::grammar::pattern::class_of;
use crate::ir::{Type, Value};

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    mutation.first_of(6, replace)
}

fn replace(mutation: &mut Mutation) -> Attempt<()> {
    let types = &mutation.case.program.types;
    let ty = mutation.builder.dice.pick(types).ok_or("the program has no value")?;
    let old = ty.element().unwrap_or(ty).clone();
    require(old != Type::index() && old != Type::int(1), "too many ops demand that very type")?;
    let new = mutation.builder.outside(|builder| builder.sampler().vary_element(&old))?;
    let mut containers = types.iter().filter(|ty| ty.element() == Some(&old));
    require(containers.all(|ty| holds(class_of(ty), &new)), "a container cannot hold that")?;
    let new_type = |value: Value| {
        let ty = &types[value.index()];
        (*ty.element().unwrap_or(ty) == old).then(|| ty.with_element(new.clone()))
    };
    require(mutation.declarations_allow(new_type), "some op does not take that")?;
    mutation.case.program.substitute_type(&old, &new);
    Ok(())
}
