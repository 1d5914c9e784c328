//! Turns an operand into an odd constant, poison, or whatever else the tables offer for its type.

use super::Mutation;
use crate::generate::failure::Attempt;
use crate::generate::language::Host;
use crate::generate::palette::Oddity;
use crate::generate::val::Val;
use crate::grammar::Hook;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let (mut path, operand) = mutation.choose_operand()?;
    let operands = mutation.case.program.op(&path).operands.clone();
    // Most folds need every operand to be constant.
    let chosen = if mutation.builder.dice.chance(25) { 0..operands.len() } else { operand..operand + 1 };
    let new = mutation.before(&mut path, |builder| {
        builder.dice.encourage(&[Oddity::Number, Oddity::Rule]);
        let offer = |&old| {
            let wanted = Val::Type(builder.draft.program.type_of(old).clone());
            builder.offered(Hook::Value, wanted)?.value().ok_or("no value came out".into())
        };
        operands[chosen.clone()].iter().map(offer).collect::<Attempt<Vec<_>>>()
    })?;
    mutation.case.program.op_mut(&path).operands.splice(chosen, new);
    Ok(())
}
