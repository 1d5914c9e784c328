//! Runs leading passes ahead, so that their output is the program and the pass at fault is alone.

use super::shrinker::Shrinker;
use crate::ir::{Case, Pipeline, Program};
use crate::triage::lab::Mode;

pub fn run_ahead(shrinker: &mut Shrinker<Case>) {
    for count in (1..shrinker.best.pipeline.steps.len()).rev() {
        let output = shrinker.experiment(|lab, case| {
            let leading = Pipeline { steps: case.pipeline.steps[..count].to_vec() };
            lab.output(Mode::Generic, &case.program.to_string(), &leading)
        });
        let Some(program) = output.and_then(|text| Program::parse(&text).ok()) else { continue };
        let skip = |case: &mut Case| {
            case.program = program;
            case.pipeline.steps.drain(..count);
        };
        if shrinker.attempt(skip) {
            return;
        }
    }
}
