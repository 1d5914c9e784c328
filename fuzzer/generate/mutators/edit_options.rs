//! Drops and adds options of one pass.

use super::Mutation;
use crate::generate::failure::{Attempt, require};

pub fn mutate(Mutation { builder, passes, case, .. }: &mut Mutation) -> Attempt<()> {
    require(!passes.is_fixed() && !case.pipeline.steps.is_empty(), "there is no pass to change")?;
    let at = builder.dice.below(case.pipeline.steps.len());
    let step = &mut case.pipeline.steps[at];
    let before = step.options.clone();
    step.options.retain(|_| builder.dice.chance(65));
    for _ in 0..2 {
        passes.add_options(step, &mut builder.dice);
    }
    require(step.options != before, "the options are the same")
}
