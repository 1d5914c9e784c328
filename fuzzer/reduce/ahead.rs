//! Runs leading passes ahead, so that their output is the program and the pass at fault is alone.

use super::shrinker::Shrinker;
use crate::ir::{Case, CaseText, Pipeline, Program};
use crate::tool::opt;

pub fn run_ahead(shrinker: &mut Shrinker<Case>) {
    for count in (1..shrinker.best.pipeline.steps.len()).rev() {
        let output = shrinker.experiment(|lab, case| {
            let pipeline = Pipeline { steps: case.pipeline.steps[..count].to_vec() };
            let leading =
                CaseText { program: case.program.to_string(), pipeline, settings: case.settings.clone() };
            lab.output(&leading, opt::generic_step())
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
