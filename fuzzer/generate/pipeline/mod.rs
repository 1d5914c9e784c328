//! Pipelines that suit a program.

mod choose;
mod options;

pub use choose::PipelineChooser;

use super::settings::{Settings, TargetFacts};
use crate::grammar::{Dialect, Glob, Grammar, PassHint, fits, suggestion};
use crate::ir::{Anchor, Name, PassInfo, Pipeline, Step};
use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

/// What is used when there is no target to ask. Every MLIR has these, and runs them on a module.
const UNIVERSAL: [&str; 7] =
    ["canonicalize", "cse", "inline", "sccp", "symbol-dce", "mem2reg", "convert-to-llvm"];

/// Passes to run in order, each with the options that a table gave it.
type Recipe = Vec<(usize, Vec<(String, String)>)>;

/// The passes that the settings allow, indexed by what they suit.
#[derive(Debug, Default)]
pub struct PassCatalog {
    fixed: Option<Pipeline>,
    allowed: Vec<PassInfo>,
    indices: FxHashMap<String, usize>,
    /// For each pass and each of its options, the values that the tables give.
    given_values: Vec<Vec<Vec<String>>>,
    by_dialect: FxHashMap<String, Vec<Recipe>>,
    by_rule: Vec<Vec<Recipe>>,
    /// The dialects that name a `first` pass, each with that.
    firsts: Vec<(Name, usize)>,
}

impl PassCatalog {
    pub fn new(grammar: &Grammar, settings: &Settings, target: Option<&TargetFacts>) -> Result<Self> {
        let known = target.map_or_else(|| assumed(settings), |target| target.passes.clone());
        let fixed = settings.pipeline.iter().flat_map(|pipeline| &pipeline.steps).map(|step| &step.pass);
        for name in settings.passes.iter().chain(&settings.exclude_passes).chain(fixed) {
            if target.is_some() && !known.iter().any(|pass| fits(name, &pass.name)) {
                let near = suggestion(name, known.iter().map(|pass| &*pass.name));
                bail!("the target has no pass `{}`{near}", name.escape_debug());
            }
        }
        let allowed: Vec<PassInfo> = known.into_iter().filter(|pass| is_allowed(pass, settings)).collect();
        ensure!(
            settings.pipeline.is_some() || !allowed.is_empty(),
            "no pass is left to build pipelines from"
        );
        let mut passes = Self {
            fixed: settings.pipeline.clone(),
            indices: allowed.iter().map(|pass| pass.name.clone()).zip(0..).collect(),
            given_values: allowed.iter().map(|pass| options::given_values(pass, grammar)).collect(),
            allowed,
            ..Self::default()
        };
        let dialects = grammar.dialects.iter().map(|dialect| &*dialect.name);
        for name in dialects.chain(target.iter().flat_map(|target| &target.dialects).map(String::as_str)) {
            if !passes.by_dialect.contains_key(name) {
                let hints = grammar.dialect_index(name).map(|at| &grammar.dialects[at].settings.passes[..]);
                let recipes = [passes.namesakes(name), passes.recipes(hints.unwrap_or_default())].concat();
                passes.by_dialect.insert(name.into(), recipes);
            }
        }
        passes.by_rule = grammar.rules().iter().map(|rule| passes.recipes(&rule.settings.passes)).collect();
        let first =
            |dialect: &Dialect| Some((dialect.name.clone(), passes.index_of(dialect.first.as_ref()?)?));
        passes.firsts = grammar.dialects.iter().filter_map(first).collect();
        Ok(passes)
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    pub fn is_fixed(&self) -> bool {
        self.fixed.is_some()
    }

    /// The passes that are named after the dialect, other than those that convert to it.
    fn namesakes(&self, dialect: &str) -> Vec<Recipe> {
        let word = format!("-{}-", dialect.replace('_', "-"));
        let is_namesake = |pass: &PassInfo| {
            let source = pass.name.split("-to-").next().unwrap_or_default();
            source.contains(word.trim_matches('-')) && format!("-{source}-").contains(&word)
        };
        self.each_alone(is_namesake)
    }

    fn each_alone(&self, is_wanted: impl Fn(&PassInfo) -> bool) -> Vec<Recipe> {
        let wanted = self.allowed.iter().enumerate().filter(|(_, pass)| is_wanted(pass));
        wanted.map(|(index, _)| vec![(index, Vec::new())]).collect()
    }

    /// Steps that this target or these settings lack are left out.
    fn recipes(&self, hints: &[PassHint]) -> Vec<Recipe> {
        let resolve = |step: &Step| {
            let index = self.index_of(&step.pass)?;
            let is_known = |name: &str| self.allowed[index].options.iter().any(|option| option.name == name);
            Some((index, step.options.iter().filter(|(name, _)| is_known(name)).cloned().collect()))
        };
        let recipes = hints.iter().flat_map(|hint| match hint {
            PassHint::Names(names) if names.contains('*') => {
                let names = Glob::new(names);
                self.each_alone(|pass| names.matches(&pass.name))
            }
            PassHint::Names(name) => vec![resolve(&Step::new(name)).into_iter().collect()],
            PassHint::Recipe(pipeline) => vec![pipeline.steps.iter().filter_map(resolve).collect()],
        });
        recipes.filter(|recipe: &Recipe| !recipe.is_empty()).collect()
    }
}

fn assumed(settings: &Settings) -> Vec<PassInfo> {
    let named = settings.passes.iter().map(String::as_str).filter(|name| !name.contains('*'));
    let pass = |name: &str| PassInfo {
        name: name.into(),
        summary: String::new(),
        anchor: Anchor::Any,
        options: Vec::new(),
        is_pipeline: false,
    };
    UNIVERSAL.into_iter().chain(named.filter(|name| !UNIVERSAL.contains(name))).map(pass).collect()
}

/// A pass that touches the system must be asked for by its full name.
fn is_allowed(pass: &PassInfo, settings: &Settings) -> bool {
    let is_among = |names: &[String]| names.iter().any(|name| fits(name, &pass.name));
    let is_wanted = match settings.passes.is_empty() {
        true => !pass.name.starts_with("test-"),
        false => is_among(&settings.passes),
    };
    is_wanted
        && !is_among(&settings.exclude_passes)
        && (!pass.touches_system() || settings.passes.contains(&pass.name))
}
