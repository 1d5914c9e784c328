//! Fits the tables to a target once, and remembers the result for each dialect.

use super::trial::{Trials, facts};
use crate::generate::{Fit, Generator, Settings};
use crate::grammar::{Dialect, Grammar, Rule};
use crate::tool::{Target, cache};
use anyhow::Result;
use std::path::PathBuf;
use std::sync::Arc;

/// Every rule is tried this often, and one that is ever rejected is then tried up to the second number.
const TRIES: (u64, u64) = (8, 32);

/// A generator that uses only what the target accepts.
pub fn generator_for(
    grammar: Arc<Grammar>,
    settings: Settings,
    target: &Target,
    progress: &dyn Fn(&str),
) -> Result<Generator> {
    // Wrong settings should not have to wait for the fitting.
    let is_known = grammar.dialects.iter().all(|dialect| path(target, dialect, Stage::Rules).exists());
    if !is_known {
        Generator::new(grammar.clone(), settings.clone(), Some(&facts(target, Fit::default())))?;
        progress("finding which rules it accepts");
    }
    let offers = Stage::Offers.fit(&grammar, target, Fit::default())?;
    let fit = Stage::Rules.fit(&grammar, target, offers)?;
    Generator::new(grammar, settings, Some(&facts(target, fit)))
}

impl Trials {
    /// Trials in which no offer that the target rejects spoils the instances of a rule.
    pub fn of(grammar: &Arc<Grammar>, target: &Target) -> Result<Self> {
        Self::new(grammar, target, Stage::Offers.fit(grammar, target, Fit::default())?)
    }
}

/// Offers come first, since all rules use them.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Offers,
    Rules,
}

fn path(target: &Target, dialect: &Dialect, stage: Stage) -> PathBuf {
    let version = env!("CARGO_PKG_VERSION");
    target.cache_dir().join(format!("{}-{:016x}-{version}.{stage:?}", dialect.name, dialect.fingerprint))
}

impl Stage {
    /// Adds this stage's rules to `fit`.
    fn fit(self, grammar: &Arc<Grammar>, target: &Target, mut fit: Fit) -> Result<Fit> {
        let (mut trials, mut parts) = (None, Vec::new());
        for dialect in &grammar.dialects {
            parts.push(cache::remember(&path(target, dialect, self), || {
                let trials = match &mut trials {
                    Some(trials) => trials,
                    none => none.insert(Trials::new(grammar, target, fit.clone())?),
                };
                let is_due =
                    |rule: &Rule| rule.dialect == dialect.name && rule.is_offer() == (self == Self::Offers);
                let mut due = trials.plan(is_due);
                trials.run(&mut due, 0..TRIES.0)?;
                trials.run(due.iter_mut().filter(|trial| trial.rejected() > 0), TRIES.0..TRIES.1)?;
                let doubtful = due.iter().filter(|trial| trial.rejected() > 0);
                Ok(Fit {
                    rules: doubtful
                        .map(|trial| (grammar.rules()[trial.rule].key.clone(), trial.fit()))
                        .collect(),
                })
            })?);
        }
        fit.rules.extend(parts.into_iter().flat_map(|part: Fit| part.rules));
        Ok(fit)
    }
}
