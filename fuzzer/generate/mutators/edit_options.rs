//! Drops and adds options of one pass.

use super::Mutation;
use crate::generate::language::{Attempt, require};

pub fn mutate(Mutation { builder, passes, case, .. }: &mut Mutation) -> Attempt<()> {
    require(!passes.is_fixed() && !case.pipeline.steps.is_empty(), "there is no pass to change")?;
    let at = builder.choices.below(case.pipeline.steps.len());
    let step = &mut case.pipeline.steps[at];
    let before = step.options.clone();
    step.options.retain(|_| builder.choices.chance(65));
    for _ in 0..2 {
        passes.add_options(step, &mut builder.choices);
    }
    require(step.options != before, "the options are the same")
}
