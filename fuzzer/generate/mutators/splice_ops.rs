//! Copies an op of another case, with some of what feeds it.

use super::Mutation;
use crate::generate::builder::GraftManner;
use crate::generate::failure::Attempt;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let donor = mutation.donor;
    let source = mutation.builder.dice.pick(&donor.program.paths()).cloned().ok_or("the donor is empty")?;
    let mut path = mutation.choose_op(|op, _| op.symbol().is_none())?;
    mutation.before(&mut path, |builder| builder.graft(&donor.program, &source, GraftManner::Loose))?;
    mutation.use_results_before(&path);
    if !mutation.passes.is_fixed() && mutation.builder.dice.chance(30) {
        let allowed =
            donor.pipeline.steps.iter().filter(|step| mutation.passes.index_of(&step.pass).is_some());
        mutation.case.pipeline.steps.extend(allowed.take(2).cloned());
    }
    Ok(())
}
