//! The smallest program that uses one rule, by which a target can judge that rule.

use super::builder::{Builder, shaped};
use super::choices::bytes_of;
use super::language::{Attempt, Val};
use super::swarm::Swarm;
use super::{Experience, Generator};
use crate::grammar::pattern::{Pattern, Test, class};
use crate::grammar::{Body, Hook, Placement, Rule, Trait};
use crate::ir::{Program, Type};

impl Generator {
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

    /// A program around one use of the rule at that index, or why the rule gave up.
    pub fn instance(&self, rule: usize, seed: u64) -> Result<Program, String> {
        let (bytes, nothing) = (bytes_of(seed, 8 << 10), Experience::default());
        let mut builder = self.builder(&nothing, &bytes);
        builder.swarm = Swarm::only(&self.catalog, &[self.catalog.uses[rule].dialect]);
        builder.swarm.helpers.extend(builder.swarm.members.drain(..).map(|member| member.0));
        builder.allow(4);
        let (program, made) = builder.module(|builder| match self.grammar.rules()[rule].body {
            Body::Offer { hook: Hook::Host, .. } => builder.run_offer(rule, Val::Absent).map(drop),
            _ => builder.in_plain_function(|builder| builder.retrying(4, |builder| use_rule(builder, rule))),
        });
        made.map(|()| program).map_err(|failure| match failure.place {
            Some(place) => format!("{}: {}", self.grammar.describe(place), failure.reason),
            None => failure.reason.into(),
        })
    }
}

fn use_rule(builder: &mut Builder, rule: usize) -> Attempt<()> {
    let Body::Offer { hook, serves, .. } = &builder.grammar.rules()[rule].body else {
        return builder.place(rule);
    };
    let sizes = vec![4; builder.choices.of([1, 2, 2, 3])];
    let wanted = match hook {
        Hook::Value => Val::Type(builder.sample(&serves.clone().unwrap_or_else(Pattern::any))?),
        Hook::Bridge => Val::Value(builder.make(&serves.clone().unwrap_or_else(Pattern::any))?),
        Hook::Encoding | Hook::Layout => Val::of_ints(sizes.iter().copied()),
        _ => Val::Absent,
    };
    // An offer of a value may need another to start from.
    for _ in 0..if *hook == Hook::Value { 6 } else { 0 } {
        let ty = builder.sample(&Pattern::any())?;
        builder.add_argument(&ty);
    }
    let offered = builder.run_offer(rule, wanted)?;
    let (sizes, element) = (Some(sizes), Type::int(32));
    let ty = match hook {
        Hook::Type => builder.type_of(&offered)?,
        Hook::Element => shaped(class::TENSOR, sizes, builder.type_of(&offered)?, None, None)?,
        Hook::Encoding => shaped(class::TENSOR, sizes, element, builder.spell(None, &offered)?, None)?,
        Hook::Layout => shaped(class::MEMREF, sizes, element, builder.spell(None, &offered)?, None)?,
        Hook::Space => shaped(class::MEMREF, sizes, element, None, builder.spell(None, &offered)?)?,
        Hook::Tag => {
            builder.cast(Vec::new(), element);
            builder.tag_last_op(&offered);
            return Ok(());
        }
        _ => return Ok(()),
    };
    match builder.add_argument(&ty) {
        Some(_) => Ok(()),
        None => builder.make(&Test::Exact(ty).into()).map(drop),
    }
}
