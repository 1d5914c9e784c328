//! Takes a program through its custom syntax, which rebuilds the parts that it does not show.

use super::shrinker::Shrinker;
use crate::ir::{Case, CaseText, Program};
use crate::tool::opt;

pub fn reprint(shrinker: &mut Shrinker<Case>) {
    let generic = shrinker.experiment(|lab, case| {
        let Some(custom) = lab.output(&CaseText::bare(case.program.to_string()), opt::custom_step())? else {
            return Ok(None);
        };
        lab.output(&CaseText::bare(custom), opt::generic_step())
    });
    if let Some(program) = generic.and_then(|text| Program::parse(&text).ok()) {
        shrinker.attempt(|case| case.program = program);
    }
}
