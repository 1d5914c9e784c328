//! Drops passes and their options.

use super::shrinker::{Shrinker, Subject};

pub fn drop_passes<S: Subject>(shrinker: &mut Shrinker<S>) {
    shrinker.in_chunks(
        |case| (0..case.pipeline().steps.len()).collect(),
        |case, chunk| drop(case.pipeline_mut().steps.drain(chunk[0]..chunk[0] + chunk.len())),
    );
}

pub fn drop_options<S: Subject>(shrinker: &mut Shrinker<S>) {
    let options = |case: &S| {
        let steps = case.pipeline().steps.iter().enumerate();
        steps.flat_map(|(index, step)| (0..step.options.len()).map(move |option| (index, option))).collect()
    };
    shrinker.in_chunks(options, |case, chunk| {
        for &(step, option) in chunk.iter().rev() {
            case.pipeline_mut().steps[step].options.remove(option);
        }
    });
}
