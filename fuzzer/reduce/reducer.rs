//! The order in which reductions are tried.

use anyhow::Result;

use super::goal::Goal;
use super::shrinker::{Budget, Reduced, Shrinker};
use super::{
    ahead, attributes, blocks, carried, constants, functions, hoist, lines, operands, ops, passes, reprint,
    returns, types, values,
};
use crate::ir::{Case, CaseText, Program, Traits};
use crate::oracle::{Lab, Pace};
use crate::tool::opt;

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

#[derive(Clone, Copy)]
pub struct Reducer<'a> {
    pub traits: &'a Traits,
    pub budget: Budget<'a>,
}

impl Reducer<'_> {
    /// Reduces a case at the first of `paces` at which it meets `goal`. `None` if it does at none.
    pub(super) fn reduce(
        self,
        lab: &mut Lab,
        case_text: &str,
        goal: &mut Goal,
        paces: &[Pace],
    ) -> Result<Option<Reduced>> {
        for &pace in paces {
            let reduced = lab.at(pace, |lab| match goal.is_met(lab, case_text)? {
                true => self.shrink(lab, case_text, goal).map(Some),
                false => Ok(None),
            })?;
            if reduced.is_some() {
                return Ok(reduced);
            }
        }
        Ok(None)
    }

    fn shrink(self, lab: &mut Lab, case_text: &str, goal: &mut Goal) -> Result<Reduced> {
        let text = CaseText::parse(case_text)?;
        let parsed = match Program::parse(&text.program) {
            Ok(program) => Some(program),
            Err(_) => lab
                .output(&CaseText::bare(&*text.program), opt::generic_step())?
                .and_then(|generic| Program::parse(&generic).ok()),
        };
        let case =
            |program| Case { program, pipeline: text.pipeline.clone(), settings: text.settings.clone() };
        if let Some(case) = parsed.map(case)
            && (case.to_string() == case_text || goal.is_met(lab, &case.to_string())?)
        {
            let mut shrinker = Shrinker::new(lab, self.traits, goal, case, self.budget);
            shrinker.repeat(|shrinker| {
                shrinker.repeat(|shrinker| COARSE.iter().for_each(|reduction| reduction(shrinker)));
                FINE.iter().for_each(|reduction| reduction(shrinker));
            });
            // Once only, since it may bring back what the others remove.
            reprint::reprint(&mut shrinker);
            functions::drop_results_and_arguments(&mut shrinker);
            return shrinker.finish();
        }
        let mut shrinker = Shrinker::new(lab, self.traits, goal, text, self.budget);
        shrinker.repeat(|shrinker| {
            passes::drop_passes(shrinker);
            passes::drop_options(shrinker);
            lines::remove_text(shrinker);
        });
        shrinker.finish()
    }
}
