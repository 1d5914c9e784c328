//! Takes a program through its custom syntax, which rebuilds the parts that it does not show.

use super::shrinker::Shrinker;
use crate::ir::{Case, Pipeline, Program};
use crate::triage::lab::Mode;

pub fn reprint(shrinker: &mut Shrinker<Case>) {
    let generic = shrinker.experiment(|lab, case| {
        let none = Pipeline::default();
        let Some(custom) = lab.output(Mode::Custom, &case.program.to_string(), &none)? else {
            return Ok(None);
        };
        lab.output(Mode::Generic, &custom, &none)
    });
    if let Some(program) = generic.and_then(|text| Program::parse(&text).ok()) {
        shrinker.attempt(|case| case.program = program);
    }
}
