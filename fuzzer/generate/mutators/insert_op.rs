//! Adds an op that takes values at hand, and puts its results to use.

use super::Mutation;
use crate::generate::failure::{Attempt, require};
use crate::generate::language::Host;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let mut path = mutation.choose_op(|op, _| op.symbol().is_none())?;
    mutation.before(&mut path, |builder| {
        let latest = builder.draft.visible().next();
        builder.draft.preferred = latest;
        builder.retrying(4, |builder| builder.add_random_op())
    })?;
    mutation.use_results_before(&path);
    Ok(())
}

/// The new op breaks one constraint.
pub fn mutate_broken(mutation: &mut Mutation) -> Attempt<()> {
    require(mutation.may_break, "programs are to be valid")?;
    mutation.builder.agenda.breaks_at = Some(0);
    let inserted = mutate(mutation);
    mutation.builder.agenda.breaks_at = None;
    inserted
}
