//! Replaces one element type throughout the program, so that all that agreed still agrees.

use super::Mutation;
use crate::generate::language::{Attempt, require};
use crate::ir::Type;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let ty = mutation.builder.choices.pick(&mutation.case.program.types).ok_or("the program has no value")?;
    let old = ty.element().unwrap_or(ty).clone();
    require(old != Type::index() && old != Type::int(1), "too many ops demand that very type")?;
    let new = mutation.builder.outside(|builder| builder.vary_element(&old))?;
    mutation.case.program.substitute_type(&old, &new);
    Ok(())
}
