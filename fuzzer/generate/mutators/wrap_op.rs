//! Moves an op into the region of a new loop, conditional or other wrapper.

use super::Mutation;
use crate::generate::failure::{Attempt, require};
use crate::generate::language::Host;
use crate::generate::val::Val;
use crate::grammar::Hook;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let mut path = mutation.choose_loose_op(2)?;
    let (grammar, results) = (mutation.builder.grammar, mutation.case.program.op(&path).results.clone());
    mutation.before(&mut path, |builder| {
        builder.swarm.helpers.extend(grammar.dialect_index("scf"));
        let types =
            results.iter().map(|&result| Val::Type(builder.draft.program.type_of(result).clone())).collect();
        builder.offered(Hook::Wrapper, types)?;
        let wrapper = builder.draft.frame().ops().last().ok_or("no op came out")?;
        require(wrapper.blocks().next().is_some() && !grammar.traits.is_isolated(wrapper), "it is no wrapper")
    })?;
    // If the op cannot move, the wrapper stays as a new op beside it.
    mutation.case.program.sink_op(&path, &grammar.traits);
    Ok(())
}
