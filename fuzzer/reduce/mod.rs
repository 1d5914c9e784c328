//! Makes a failing case small and ordinary, and keeps it failing in the same way.
//!
//! Each kind of reduction is a file that proposes edits to a [`Shrinker`]. None knows what a dialect's
//! verifier demands: an edit that breaks the program loses the failure, and is taken back.

mod ahead;
mod attributes;
mod blocks;
mod carried;
mod constants;
mod functions;
mod goal;
mod hoist;
mod lines;
mod operands;
mod ops;
mod passes;
mod reprint;
mod returns;
mod saved;
mod shrinker;
mod single;
mod types;
mod values;

use anyhow::Result;

pub use self::goal::Goal;
use self::lines::Text;
pub use self::saved::{reduce_all, reduce_bug};
pub use self::shrinker::Budget;
use self::shrinker::Shrinker;
pub use self::single::reduce_case;
use crate::ir::{self, Case, Pipeline, Program};
use crate::triage::lab::{Lab, Mode, Pace};

type Reduction = fn(&mut Shrinker<Case>);

/// These remove much for few runs, and repeat until none has anything left to do.
const COARSE: [Reduction; 7] = [
    passes::drop_passes,
    ops::remove_ops,
    functions::drop_results_and_arguments,
    blocks::remove_blocks,
    hoist::hoist_bodies,
    ahead::run_ahead,
    passes::drop_options,
];

/// These take a run for each detail, so they wait until few are left.
const FINE: [Reduction; 10] = [
    returns::make_functions_plain,
    returns::return_early,
    values::replace_values,
    carried::drop_carried_values,
    functions::drop_bodies,
    operands::drop_operands,
    functions::drop_results_and_arguments,
    attributes::drop_attributes,
    types::simplify_types,
    constants::simplify_constants,
];

pub struct Reduced {
    pub case_text: String,
    /// False if the budget ended first.
    pub finished: bool,
}

/// Reduces a case at the first of `paces` at which it meets `goal`. `None` if it does at none.
pub fn reduce(
    lab: &mut Lab,
    case_text: &str,
    goal: &mut Goal,
    paces: &[Pace],
    budget: Budget,
) -> Result<Option<Reduced>> {
    for &pace in paces {
        let reduced = lab.at(pace, |lab| match goal.is_met(lab, case_text)? {
            true => shrink(lab, case_text, goal, budget).map(Some),
            false => Ok(None),
        })?;
        if reduced.is_some() {
            return Ok(reduced);
        }
    }
    Ok(None)
}

fn shrink(lab: &mut Lab, case_text: &str, goal: &mut Goal, budget: Budget) -> Result<Reduced> {
    let (program, pipeline) = ir::split_case(case_text)?;
    let traits = &crate::grammar::Grammar::load(&[])?.traits;
    let parsed = match Program::parse(&program) {
        Ok(program) => Some(program),
        Err(_) => lab
            .output(Mode::Generic, &program, &Pipeline::default())?
            .and_then(|generic| Program::parse(&generic).ok()),
    };
    if let Some(case) = parsed.map(|program| Case::new(program, pipeline.clone()))
        && (case.to_string() == case_text || goal.is_met(lab, &case.to_string())?)
    {
        let mut shrinker = Shrinker::new(lab, traits, goal, case, budget);
        shrinker.repeat(|shrinker| {
            shrinker.repeat(|shrinker| COARSE.iter().for_each(|reduction| reduction(shrinker)));
            FINE.iter().for_each(|reduction| reduction(shrinker));
        });
        // Once only, since it may bring back what the others remove.
        reprint::reprint(&mut shrinker);
        functions::drop_results_and_arguments(&mut shrinker);
        return shrinker.finish();
    }
    let mut shrinker = Shrinker::new(lab, traits, goal, Text { program, pipeline }, budget);
    shrinker.repeat(|shrinker| {
        passes::drop_passes(shrinker);
        passes::drop_options(shrinker);
        lines::remove_text(shrinker);
    });
    shrinker.finish()
}
