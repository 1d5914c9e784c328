//! Mutators: each makes one small change to a typed case, and mostly keeps it valid.
//!
//! To add one, write a file with a `mutate` function and list it in [`MUTATORS`].

mod change_attribute;
mod edit_branches;
mod edit_options;
mod edit_pipeline;
mod hoist_op;
mod insert_op;
mod odd_operand;
mod remove_op;
mod replace_element;
mod replace_op;
mod replace_size;
mod retype_group;
mod rewire_operand;
mod site;
mod splice_ops;
mod wrap_op;

use super::builder::Builder;
use super::candidate::{Candidate, Origin, Way};
use super::experience::Subject;
use super::failure::Attempt;
use super::pipeline::{PassCatalog, PipelineChooser};
use crate::ir::{Case, Program};

type Mutator = fn(&mut Mutation) -> Attempt<()>;

/// Each with its name and its weight before anything is learned.
const MUTATORS: [(&str, Mutator, u32); 17] = [
    ("insert_op", insert_op::mutate, 12),
    ("insert_broken_op", insert_op::mutate_broken, 2),
    ("remove_op", remove_op::mutate, 5),
    ("replace_op", replace_op::mutate, 8),
    ("rewire_operand", rewire_operand::mutate, 6),
    ("odd_operand", odd_operand::mutate, 10),
    ("retype_group", retype_group::mutate, 12),
    ("replace_element", replace_element::mutate, 12),
    ("replace_size", replace_size::mutate, 10),
    ("change_attribute", change_attribute::mutate, 12),
    ("wrap_op", wrap_op::mutate, 4),
    ("hoist_op", hoist_op::mutate, 2),
    ("splice_ops", splice_ops::mutate, 5),
    ("edit_branches", edit_branches::mutate, 2),
    ("edit_pipeline", edit_pipeline::mutate, 10),
    ("replace_pipeline", edit_pipeline::replace, 10),
    ("edit_options", edit_options::mutate, 5),
];

/// A case that is being changed. A mutator that fails must leave it sound.
pub struct Mutation<'a> {
    builder: Builder<'a>,
    passes: &'a PassCatalog,
    case: Case,
    donor: &'a Case,
    may_break: bool,
}

impl<'a> Mutation<'a> {
    pub fn new(
        mut builder: Builder<'a>,
        passes: &'a PassCatalog,
        case: Case,
        donor: &'a Case,
        may_break: bool,
    ) -> Self {
        builder.dice.palette.adopt(&case.program.types, &mut builder.dice.choices);
        Self { builder, passes, case, donor, may_break }
    }

    /// Runs `choose` on the program as it is now.
    fn choose_passes<T>(&mut self, choose: impl FnOnce(&mut PipelineChooser, &Program) -> T) -> T {
        let Builder { grammar, experience, agenda, dice, .. } = &mut self.builder;
        let mut chooser =
            PipelineChooser { passes: self.passes, grammar, experience, drawn: &agenda.drawn, choices: dice };
        choose(&mut chooser, &self.case.program)
    }

    /// Tries a mutator that often finds no change to make, and changes nothing then.
    fn first_of(&mut self, tries: usize, mutator: Mutator) -> Attempt<()> {
        for _ in 1..tries {
            if mutator(self).is_ok() {
                return Ok(());
            }
        }
        mutator(self)
    }

    pub fn run(mut self) -> Option<Candidate> {
        let experience = self.builder.experience;
        let weights = MUTATORS
            .map(|(name, _, weight)| (experience.merit(Subject::Mutator, name) * 20.0) as u32 * weight);
        let (wanted, mut applied) = (self.builder.dice.of([1, 1, 1, 2, 2, 3]), Vec::new());
        for _ in 0..wanted + 4 {
            let (name, mutate, _) = MUTATORS[self.builder.dice.weighted(weights.into_iter())?];
            self.builder.allow(3);
            if mutate(&mut self).is_ok() {
                applied.push(name);
            }
            if applied.len() == wanted {
                break;
            }
        }
        debug_assert!(self.case.program.validate().is_ok(), "{applied:?} left a program that is not sound");
        let origin = Origin { mutators: applied, rules: self.builder.drawn_ops(), ..Origin::of(Way::Mutant) };
        (!origin.mutators.is_empty()).then_some(Candidate { case: self.case, origin })
    }
}
