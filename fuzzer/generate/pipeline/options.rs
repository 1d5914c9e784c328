//! Values for the options of a pass.

use super::PassCatalog;
use crate::generate::choices::Choices;
use crate::grammar::{Grammar, fits};
use crate::ir::{OptionKind, PassInfo, Step};

/// Large numbers mostly mean unrolling without end, so few are drawn.
const NUMBERS: [&str; 16] =
    ["0", "0", "1", "1", "2", "2", "3", "4", "4", "7", "8", "16", "32", "32", "64", "128"];

/// For each option of the pass, the values in the tables' `option` lines.
pub fn given_values(pass: &PassInfo, grammar: &Grammar) -> Vec<Vec<String>> {
    let values_of = |name: &str| {
        let lines =
            grammar.option_values.iter().filter(|line| line.option == name && fits(&line.passes, &pass.name));
        lines.flat_map(|line| line.values.clone()).collect()
    };
    pass.options.iter().map(|option| values_of(&option.name)).collect()
}

impl PassCatalog {
    /// Sets some of the options that the step leaves unset. Those with values in the tables are often needed.
    pub fn add_options(&self, step: &mut Step, choices: &mut Choices) {
        let Some(index) = self.index_of(&step.pass) else { return };
        let options = &self.allowed[index].options;
        let share = choices.of([0, 0, 0, 100, 100, 200, 300]) / options.len().max(2);
        for (option, given) in options.iter().zip(&self.given_values[index]) {
            let is_set = step.options.iter().any(|(name, _)| *name == option.name);
            if is_set
                || option.touches_system()
                || !choices.chance(if given.is_empty() { share } else { share.max(55) })
            {
                continue;
            }
            let is_guessed = given.is_empty() || option.kind != OptionKind::Text && choices.chance(10);
            let value = match &option.kind {
                _ if !is_guessed => choices.pick(given).map(String::as_str),
                OptionKind::Flag => Some(choices.of(["true", "true", "false"])),
                OptionKind::Int if choices.chance(8) => Some("-1"),
                OptionKind::Int | OptionKind::Unsigned => Some(choices.of(NUMBERS)),
                OptionKind::Float => Some(choices.of(["0", "0.3", "1", "100", "-1"])),
                OptionKind::Choice(cases) => choices.pick(cases).map(String::as_str),
                OptionKind::Text => None,
            };
            step.options.extend(value.map(|value| (option.name.clone(), value.into())));
        }
    }
}
