//! The rules that a generator may use, indexed for the ways in which it looks for them.

use super::choices::Urn;
use super::settings::{Settings, TargetFacts};
use crate::grammar::*;
use crate::ir::Name;
use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

/// The share of its uses in which a rule may make a program invalid. Few rules come near it.
const TOLERATED_REJECTIONS: f64 = 0.07;
/// An offer feeds many rules, so one that fails more often than this is left out.
const TOLERATED_OFFER_REJECTIONS: f64 = 0.25;
/// For a dialect that states no weight.
const DIALECT_WEIGHT: u32 = 10;

#[derive(Debug)]
pub struct RuleUse {
    pub dialect: usize,
    /// Whether the target has its dialect, and ever accepts it.
    pub is_usable: bool,
    /// How often the rule itself is run, rather than an accepted instance copied.
    pub trust: f64,
    pub instances: Vec<Example>,
}

#[derive(Debug, Default)]
pub struct Catalog {
    pub uses: Vec<RuleUse>,
    /// The weight of each dialect; 0 if it is not to be drawn.
    pub dialect_weights: Vec<u32>,
    /// The dialects that each may bring along, and last those that any program may use.
    pub companions: Vec<Vec<usize>>,
    pub by_dialect: Vec<Urn>,
    pub pools: Vec<Urn>,
    /// By [`Hook`].
    pub offers: Vec<Vec<usize>>,
    /// The rules whose op stands only in a region of this one.
    pub children: FxHashMap<OpId, Urn>,
    /// The ops that may end a region of this one.
    pub terminators: FxHashMap<OpId, Vec<OpId>>,
    /// The rules for terminators with successors, by dialect.
    pub branches: Vec<Urn>,
    /// The rules whose first result is a dialect's type of this name.
    pub producers: FxHashMap<Name, Urn>,
}

impl Catalog {
    pub fn new(grammar: &Grammar, settings: &Settings, target: Option<&TargetFacts>) -> Result<Self> {
        let urns = |count| std::iter::repeat_with(Urn::default).take(count).collect::<Vec<_>>();
        let mut catalog = Self {
            by_dialect: urns(grammar.dialects.len()),
            branches: urns(grammar.dialects.len()),
            pools: urns(grammar.pools.len()),
            offers: vec![Vec::new(); Hook::NAMED.len()],
            ..Self::default()
        };
        let offered =
            |name: &str| target.is_none_or(|target| target.dialects.iter().any(|known| known == name));
        let indices: FxHashMap<&str, usize> =
            grammar.dialects.iter().zip(0..).map(|(d, at)| (&*d.name, at)).collect();
        let present: Vec<bool> = grammar.dialects.iter().map(|dialect| offered(&dialect.name)).collect();
        let mut free_standing = Vec::new();
        for (index, rule) in grammar.rules().iter().enumerate() {
            let dialect = indices[&*rule.dialect];
            let fit = target.and_then(|target| target.fit.rules.get(&rule.key));
            let rejected = fit.map_or(0.0, |fit| fit.rejected_share());
            let texts = fit.map_or(&[][..], |fit| &fit.instances);
            let instances = texts.iter().map(|text| Example::new(text.clone(), Vec::new())).collect();
            let trust = if rejected > 0.0 { TOLERATED_REJECTIONS / rejected } else { 1.0 };
            let is_usable = present[dialect] && rejected < 1.0;
            catalog.uses.push(RuleUse { dialect, is_usable, trust, instances });
            match rule.body {
                _ if !is_usable => {}
                Body::Offer { .. } if rejected > TOLERATED_OFFER_REJECTIONS => {}
                Body::Offer { hook, .. } => catalog.offers[hook as usize].push(index),
                _ => free_standing.extend(catalog.index(grammar, index, rule).then_some(index)),
            }
        }
        catalog.fill_pools(grammar, &free_standing);
        catalog.find_terminators(grammar);
        let companions = |dialect: &Dialect| {
            dialect
                .with
                .iter()
                .filter_map(|name| indices.get(&**name).copied())
                .filter(|&at| present[at])
                .collect()
        };
        catalog.companions = grammar.dialects.iter().map(companions).collect();
        let builtin = indices.get("builtin").copied();
        catalog
            .companions
            .push(builtin.iter().flat_map(|&at| &catalog.companions[at]).chain(&builtin).copied().collect());
        catalog.weigh_dialects(grammar, settings, &present)?;
        Ok(catalog)
    }

    /// Files a rule that is no offer, and tells whether it may be drawn.
    fn index(&mut self, grammar: &Grammar, index: usize, rule: &Rule) -> bool {
        let (dialect, mut weight) = (self.uses[index].dialect, rule.weight());
        if let Body::Op { op, .. } = rule.body {
            let declared = &grammar.declarations[op];
            if declared.branches() {
                self.branches[dialect].add(index, weight);
            } else if declared.has(Trait::Terminator) {
                return false;
            }
            let mut names = Vec::new();
            if let Some(result) =
                declared.slots_of(Role::Result).next().and_then(|(_, slot)| slot.constraint.as_pattern())
            {
                // An op that may give nearly any type is no way to come by a particular one.
                if result.classes() == pattern::class::DIALECT {
                    result.type_names(&mut names);
                }
            }
            names.into_iter().for_each(|name| self.producers.entry(name).or_default().add(index, weight));
        }
        if let Some(Placement::Parent(parents)) = &rule.settings.placement {
            parents.iter().for_each(|&parent| self.children.entry(parent).or_default().add(index, weight));
        }
        if let Some(Placement::Parent(contexts) | Placement::Inside(contexts)) = &rule.settings.placement
            && contexts.iter().all(|&context| grammar.declarations[context].settings.weight == Some(0))
        {
            weight = 0;
        }
        self.by_dialect[dialect].add(index, weight);
        true
    }

    fn fill_pools(&mut self, grammar: &Grammar, rules: &[usize]) {
        let mut members: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (wildcards, pool) in grammar.pools.iter().zip(&mut self.pools) {
            let selection = Selection::new(wildcards);
            let chosen = |&rule: &usize| selection.selects(&grammar.rules()[rule].op);
            let members =
                members.entry(wildcards).or_insert_with(|| rules.iter().copied().filter(chosen).collect());
            members.iter().for_each(|&rule| pool.add(rule, grammar.rules()[rule].weight()));
        }
    }

    fn find_terminators(&mut self, grammar: &Grammar) {
        let mut general: FxHashMap<&str, Vec<OpId>> = FxHashMap::default();
        let all = || grammar.declarations.iter().enumerate();
        let dialect = |op: OpId| grammar.declarations[op].name.split('.').next().unwrap_or_default();
        for (op, declared) in all().filter(|(_, op)| op.has(Trait::Terminator) && !op.branches()) {
            match &declared.settings.placement {
                Some(Placement::Parent(parents)) if !parents.is_empty() => {
                    parents.iter().for_each(|&parent| self.terminators.entry(parent).or_default().push(op));
                }
                _ => general.entry(dialect(op)).or_default().push(op),
            }
        }
        for (op, declared) in all().filter(|(_, op)| op.slots_of(Role::Region).next().is_some()) {
            let own = self.terminators.entry(op).or_default();
            match declared.ends {
                Some(implicit) => *own = vec![implicit],
                None if own.is_empty() => own.extend(general.get(dialect(op)).into_iter().flatten()),
                None => {}
            }
        }
    }

    fn weigh_dialects(&mut self, grammar: &Grammar, settings: &Settings, present: &[bool]) -> Result<()> {
        for name in &settings.dialects {
            let Some(index) = grammar.dialect_index(name) else {
                let known = grammar.dialects.iter().map(|dialect| &*dialect.name);
                bail!("no table describes a dialect `{}`{}", name.escape_debug(), suggestion(name, known))
            };
            ensure!(present[index], "the target has no dialect `{name}`");
        }
        let narrowed = !settings.dialects.is_empty();
        for (index, dialect) in grammar.dialects.iter().enumerate() {
            let hosts = self.offers[Hook::Host as usize].iter().any(|&rule| self.uses[rule].dialect == index);
            let named = settings.dialects.iter().any(|name| **name == *dialect.name);
            self.dialect_weights.push(match dialect.settings.weight.unwrap_or(DIALECT_WEIGHT) {
                _ if self.by_dialect[index].total() == 0 && !hosts => 0,
                _ if narrowed => u32::from(named),
                weight => weight,
            });
        }
        ensure!(
            self.dialect_weights.iter().any(|&weight| weight > 0),
            "no op of the chosen dialects can be generated"
        );
        Ok(())
    }
}
