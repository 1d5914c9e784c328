//! Finding, in any text, the passes and options that touch the system.

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{OptionInfo, OptionKind, PassInfo, is_pass_name_char};

/// What kind of text is searched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Its words are passes and options. Those that the target does not list are judged by their names.
    Pipeline,
    /// Its words may be anything, so only the target's own passes and options count.
    Program,
    /// It is not parsed, so a comment may stand between an option and its value: any mention counts.
    Any,
}

pub struct Hazards {
    /// For each name that the target lists, whether it touches the system.
    passes: FxHashMap<String, bool>,
    options: FxHashMap<String, bool>,
    /// Options that may stand without a value, and then look like passes.
    flags: FxHashSet<String>,
}

impl Hazards {
    pub fn new(known: &[PassInfo], permitted: Vec<String>) -> Self {
        let passes = known.iter().map(|pass| (pass.name.clone(), pass.touches_system()));
        let passes = passes.chain(permitted.into_iter().map(|name| (name, false))).collect();
        let mut hazards = Self { passes, options: FxHashMap::default(), flags: FxHashSet::default() };
        for option in known.iter().flat_map(|pass| &pass.options) {
            *hazards.options.entry(option.name.clone()).or_default() |= option.touches_system();
            if option.kind == OptionKind::Flag {
                hazards.flags.insert(option.name.clone());
            }
        }
        hazards
    }

    /// Looks at every word, so that pipelines nested in the values of options are covered too.
    pub fn check(&self, text: &str, scope: Scope) -> Result<()> {
        let guesses = scope != Scope::Program;
        let mut rest = text;
        while let Some(start) = rest.find(is_pass_name_char) {
            rest = &rest[start..];
            let (word, after) = rest.split_at(rest.find(|c| !is_pass_name_char(c)).unwrap_or(rest.len()));
            rest = after;
            // MLIR strips quotes, braces and white space from the name of an option.
            let value = after.trim_start_matches(|c: char| c.is_whitespace() || "\"'}".contains(c));
            let value = value.strip_prefix('=');
            if value.is_none() || scope == Scope::Any || self.passes.contains_key(word) {
                let guess = || guesses && !self.flags.contains(word) && PassInfo::name_touches_system(word);
                let is_hazard = self.passes.get(word).copied().unwrap_or_else(guess);
                ensure!(!is_hazard, "the pass {word} may write files or start programs");
            }
            // In a program, `name = "text"` has a space before its value.
            let is_given = value.is_some_and(|value| !after.starts_with('=') || !is_empty(value));
            if is_given || scope == Scope::Any {
                let guess = || guesses && OptionInfo::name_touches_system(word);
                let is_hazard = self.options.get(word).copied().unwrap_or_else(guess);
                ensure!(!is_hazard, "the option {word} takes a path or a command");
            }
        }
        Ok(())
    }
}

/// Whether nothing stands between an option's `=` and the next option, or the end of the options.
fn is_empty(value: &str) -> bool {
    let rest = value.strip_prefix("{}").unwrap_or(value);
    rest.starts_with(' ') || rest.trim_start_matches(['}', ')']).is_empty() && rest.starts_with('}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn check(text: &str) -> Result<()> {
        Hazards::new(&[], Vec::new()).check(text, Scope::Pipeline)
    }

    #[test]
    fn an_option_is_a_hazard_however_it_is_given_a_value() {
        for given in
            ["a{file=x}", "a{'file'=x}", "a{{file}=x}", "a{b='c{file\t=x}'}", "a{file={}x}", "a{file=}x}"]
        {
            assert!(check(given).is_err(), "{given}");
        }
        for empty in ["a{file=}", "a{file= b=1}", "a{file={}}", "a{profile=x}"] {
            assert!(check(empty).is_ok(), "{empty}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn nothing_around_a_pass_hides_it(before in "[a{}()=,\"' é]{0,12}", after in "[a{}()=,\"' é]{0,12}") {
            let text = format!("{before},snapshot-op-locations{{a{after}");
            prop_assert!(check(&text).is_err());
        }
    }
}
