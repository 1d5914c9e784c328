//! The smallest program that uses one rule, by which a target can judge that rule.

use super::builder::Builder;
use super::catalog::Catalog;
use super::choices::bytes_of;
use super::experience::Experience;
use super::failure::{Attempt, Failure};
use super::language::Host;
use super::sampler::{TypeSource, shaped};
use super::swarm::Swarm;
use super::val::Val;
use crate::grammar::pattern::{Pattern, Test, class};
use crate::grammar::{Body, Grammar, Hook, Placement, Rule, Trait};
use crate::ir::{Program, Type};

/// How often a rule must fail before it is taken never to come through.
const CHECKS: u64 = 16;

pub struct InstanceMaker<'a> {
    pub grammar: &'a Grammar,
    pub catalog: &'a Catalog,
}

impl InstanceMaker<'_> {
    /// Whether the rule has instances of its own. The others are only ever called by rules that do.
    pub fn stands_alone(&self, rule: &Rule) -> bool {
        let declarations = &self.grammar.declarations;
        let is_out_of_reach = matches!(&rule.settings.placement, Some(Placement::Parent(ops) | Placement::Inside(ops))
            if !ops.is_empty() && ops.iter().all(|&op| declarations[op].settings.weight == Some(0)));
        rule.weight() > 0
            && !is_out_of_reach
            && match rule.body {
                Body::Op { op, .. } => {
                    declarations[op].branches() || !declarations[op].has(Trait::Terminator)
                }
                Body::Offer { hook, .. } => hook != Hook::SymbolName,
                _ => true,
            }
    }

    /// Fails if a rule of a user's table never comes through, and mostly ends in a type error.
    pub fn check_users_rules(&self) -> anyhow::Result<()> {
        for (index, rule) in self.grammar.rules().iter().enumerate() {
            let is_written = !rule.is_shipped && !matches!(rule.body, Body::Example(_));
            if !is_written || !self.catalog.uses[index].is_usable || !self.stands_alone(rule) {
                continue;
            }
            let failures: Option<Vec<Failure>> =
                (0..CHECKS).map(|seed| self.make(index, seed).err()).collect();
            let mut type_errors = failures.unwrap_or_default();
            type_errors.retain(|failure| failure.is_type_error);
            if type_errors.len() as u64 > CHECKS / 2
                && let Failure { reason, place: Some(place), .. } = type_errors[0]
            {
                anyhow::bail!("{}: type error: {reason} (for {})", self.grammar.describe(place), rule.op);
            }
        }
        Ok(())
    }

    pub fn make(&self, rule: usize, seed: u64) -> Attempt<Program> {
        let (bytes, nothing) = (bytes_of(seed, 8 << 10), Experience::default());
        let mut builder = Builder::new(self.grammar, self.catalog, &nothing, &bytes);
        builder.swarm = Swarm::only(self.catalog, &[self.catalog.uses[rule].dialect]);
        builder.swarm.helpers.extend(builder.swarm.members.drain(..).map(|member| member.0));
        builder.allow(4);
        let (program, made) = builder.module(|builder| match self.grammar.rules()[rule].body {
            Body::Offer { hook: Hook::Host, .. } => builder.run_offer(rule, Val::Absent).map(drop),
            _ => builder.in_plain_function(|builder| builder.retrying(4, |builder| use_rule(builder, rule))),
        });
        made.map(|()| program)
    }
}

fn use_rule(builder: &mut Builder, rule: usize) -> Attempt<()> {
    let Body::Offer { hook, serves, .. } = &builder.grammar.rules()[rule].body else {
        return builder.place(rule);
    };
    let sizes = vec![4; builder.dice.of([1, 2, 2, 3])];
    let wanted = match hook {
        Hook::Value => Val::Type(builder.sampler().sample(&serves.clone().unwrap_or_else(Pattern::any))?),
        Hook::Bridge => Val::Value(builder.make(&serves.clone().unwrap_or_else(Pattern::any))?),
        Hook::Encoding | Hook::Layout => Val::of_ints(sizes.iter().copied()),
        _ => Val::Absent,
    };
    // An offer of a value may need another to start from.
    for _ in 0..if *hook == Hook::Value { 6 } else { 0 } {
        let ty = builder.sampler().sample(&Pattern::any())?;
        builder.draft.add_argument(&ty);
    }
    let offered = builder.run_offer(rule, wanted)?;
    let (sizes, element) = (Some(sizes), Type::int(32));
    let ty = match hook {
        Hook::Type => builder.interpreter().type_of(&offered)?,
        Hook::Element => shaped(class::TENSOR, sizes, builder.interpreter().type_of(&offered)?, None, None)?,
        Hook::Encoding => {
            shaped(class::TENSOR, sizes, element, builder.interpreter().spell(None, &offered)?, None)?
        }
        Hook::Layout => {
            shaped(class::MEMREF, sizes, element, builder.interpreter().spell(None, &offered)?, None)?
        }
        Hook::Space => {
            shaped(class::MEMREF, sizes, element, None, builder.interpreter().spell(None, &offered)?)?
        }
        Hook::Tag => {
            builder.draft.cast(Vec::new(), element);
            builder.tag_last_op(&offered);
            return Ok(());
        }
        _ => return Ok(()),
    };
    match builder.draft.add_argument(&ty) {
        Some(_) => Ok(()),
        None => builder.make(&Test::Exact(ty).into()).map(drop),
    }
}
