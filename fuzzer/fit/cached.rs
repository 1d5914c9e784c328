//! Fits the tables to a target once, and remembers the result.

use super::trial::{Trials, facts};
use crate::generate::{Fit, Generator, Settings};
use crate::grammar::Grammar;
use crate::tool::{Target, cache};
use anyhow::Result;
use std::path::PathBuf;
use std::sync::Arc;

/// Within a target's cache.
const FOLDER: &str = "fits";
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
    if !Stage::Rules.path(target, &grammar).exists() {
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

/// An instance of any rule may use the defs, types, offers and ops of every table, and is made by this very code.
fn folder(target: &Target, grammar: &Grammar) -> PathBuf {
    target.cache_dir().join(FOLDER).join(format!("{:016x}-{}", grammar.fingerprint, env!("FIT_CODE_HASH")))
}

impl Stage {
    fn path(self, target: &Target, grammar: &Grammar) -> PathBuf {
        folder(target, grammar).join(format!("{self:?}"))
    }

    /// Adds this stage's rules to `fit`.
    fn fit(self, grammar: &Arc<Grammar>, target: &Target, fit: Fit) -> Result<Fit> {
        cache::use_folder(&folder(target, grammar));
        cache::remember(&self.path(target, grammar), || {
            // Every edit of a table leaves a fit behind.
            cache::remove_unused(&target.cache_dir().join(FOLDER));
            self.measure(grammar, target, fit)
        })
    }

    fn measure(self, grammar: &Arc<Grammar>, target: &Target, mut fit: Fit) -> Result<Fit> {
        let mut trials = Trials::new(grammar, target, fit.clone())?;
        // A dialect at a time, since a run of the target pays for each dialect that it loads.
        for dialect in &grammar.dialects {
            let mut due =
                trials.plan(|rule| rule.dialect == dialect.name && rule.is_offer() == (self == Self::Offers));
            trials.run(&mut due, 0..TRIES.0)?;
            trials.run(due.iter_mut().filter(|trial| trial.rejected() > 0), TRIES.0..TRIES.1)?;
            let doubtful = due.iter().filter(|trial| trial.rejected() > 0);
            fit.rules.extend(doubtful.map(|trial| (grammar.rules()[trial.rule].key.clone(), trial.fit())));
        }
        Ok(fit)
    }
}
