//! Moves an op out of its region, to just before the op that holds it; out of a function, too.

use super::Mutation;
use crate::generate::failure::Attempt;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let path = mutation.choose_loose_op(2)?;
    let mut holder = path.parent().ok_or("the op is not nested")?;
    let needed = mutation.case.program.needs_for_hoisting(&path, mutation.traits());
    let stand_ins = mutation.stand_ins_before(&mut holder, &needed.ok_or("its users could not see it")?)?;
    mutation.case.program.hoist_op(&holder.child(path.position()), &stand_ins);
    Ok(())
}
