//! Adds, removes, repeats and reorders passes.

use super::Mutation;
use crate::generate::language::{Attempt, require};

/// Longer pipelines are slow, and feeding outputs back goes further anyway.
const MAX_STEPS: usize = 14;

pub fn mutate(Mutation { builder, passes, case, .. }: &mut Mutation) -> Attempt<()> {
    require(!passes.is_fixed(), "the pipeline is fixed")?;
    let steps = &mut case.pipeline.steps;
    let at = builder.choices.below(steps.len());
    match builder.choices.below(10) {
        _ if steps.len() >= MAX_STEPS => {
            steps.remove(at);
        }
        0 if steps.len() > 1 => {
            steps.remove(at);
        }
        1 if steps.len() > 1 => steps.rotate_left(at.max(1)),
        2 if !steps.is_empty() => steps.push(steps[at].clone()),
        3..=5 => {
            steps.splice(at..at, passes.steps(&case.program, builder));
        }
        _ => steps.extend(passes.steps(&case.program, builder)),
    }
    Ok(())
}

/// A new pipeline altogether.
pub fn replace(Mutation { builder, passes, case, .. }: &mut Mutation) -> Attempt<()> {
    require(!passes.is_fixed(), "the pipeline is fixed")?;
    case.pipeline = passes.choose(&case.program, builder);
    Ok(())
}
