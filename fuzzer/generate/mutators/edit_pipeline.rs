//! Adds, removes, repeats and reorders passes.

use super::Mutation;
use crate::generate::failure::{Attempt, require};

/// Longer pipelines are slow, and feeding outputs back goes further anyway.
const MAX_STEPS: usize = 14;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    require(!mutation.passes.is_fixed(), "the pipeline is fixed")?;
    let steps = &mut mutation.case.pipeline.steps;
    let (at, end) = (mutation.builder.dice.below(steps.len()), steps.len());
    match mutation.builder.dice.below(10) {
        _ if steps.len() >= MAX_STEPS => {
            steps.remove(at);
        }
        0 if steps.len() > 1 => {
            steps.remove(at);
        }
        1 if steps.len() > 1 => steps.rotate_left(at.max(1)),
        2 if !steps.is_empty() => steps.push(steps[at].clone()),
        3..=5 => insert_steps(mutation, at),
        _ => insert_steps(mutation, end),
    }
    Ok(())
}

fn insert_steps(mutation: &mut Mutation, at: usize) {
    let steps = mutation.choose_passes(|chooser, program| chooser.steps(program));
    mutation.case.pipeline.steps.splice(at..at, steps);
}

/// A new pipeline altogether.
pub fn replace(mutation: &mut Mutation) -> Attempt<()> {
    require(!mutation.passes.is_fixed(), "the pipeline is fixed")?;
    mutation.case.pipeline = mutation.choose_passes(|chooser, program| chooser.choose(program));
    Ok(())
}
