//! Gives an op another value of the same type.

use super::Mutation;
use crate::generate::failure::{Attempt, require};

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let (mut path, operand) = mutation.choose_operand()?;
    let old = mutation.case.program.op(&path).operands[operand];
    let new = mutation.before(&mut path, |builder| {
        let pattern = builder.draft.pattern_of_value(old);
        let other = builder.pick_visible(&pattern).filter(|&other| other != old);
        let new = other.map_or_else(|| builder.make(&pattern), Ok)?;
        require(new != old, "there is no other value")?;
        Ok(new)
    })?;
    mutation.case.program.op_mut(&path).operands[operand] = new;
    Ok(())
}
