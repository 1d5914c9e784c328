//! Chooses the next rule, and opens the regions that it must stand in.

use super::{Builder, Graft};
use crate::generate::experience::Subject;
use crate::generate::language::{Attempt, Env, Val, require};
use crate::generate::palette::Oddity;
use crate::grammar::{Body, Hook, OpId, Placement, Role};
use crate::ir::{Attr, Name, Value};

/// Below this many nested `ops()`, regions get no ops of their own choosing.
const MAX_FILLING: usize = 4;
/// How often, in a hundred, a result goes to an op of another of the program's dialects.
const CROSSING_SHARE: usize = 70;
const MAX_GOALS: usize = 3;

impl Builder<'_> {
    /// Adds random ops: `count` of them, or else the whole budget in a function and a few in a nested region.
    pub fn fill(&mut self, count: Option<usize>, pool: Option<usize>) {
        let outer = self.frame().pool;
        self.frame().pool = pool.or(outer);
        self.filling += 1;
        self.reach_goal();
        let spends_budget = count.is_none() && self.filling == 1;
        let count = match count {
            _ if self.filling > MAX_FILLING || self.making > 0 && pool.is_none() => 0,
            Some(count) => count,
            // The program's other dialects need a host of their own.
            None if spends_budget && self.frame().confinement.is_some() && self.swarm.members.len() > 1 => {
                self.budget.div_ceil(3)
            }
            None if spends_budget => self.budget,
            None => self.choices.of([1, 1, 2, 2, 3, 4]).min(self.budget.max(usize::from(self.filling == 2))),
        };
        for _ in 0..if self.swarm.members.is_empty() && pool.is_none() { 0 } else { count } {
            if spends_budget && self.budget == 0 {
                break;
            }
            self.budget = self.budget.saturating_sub(1);
            // A rule may well fail, and then another is drawn.
            let _ = self.retrying(5, Self::add_random_op);
        }
        self.filling -= 1;
        self.frame().pool = outer;
    }

    /// Makes the op that the enclosing ones were opened for, if it may stand here.
    pub(super) fn reach_goal(&mut self) {
        if let Some(&goal) = self.goals.last()
            && self.is_placed(goal)
        {
            self.goals.pop();
            if self.retrying(4, |builder| builder.place(goal)).is_err() {
                self.goals.push(goal);
            }
        }
    }

    pub fn add_random_op(&mut self) -> Attempt<()> {
        let mut wanted = self.preferred.or_else(|| self.unused().next()).filter(|_| self.choices.chance(70));
        let source =
            wanted.and_then(|value| self.dialect_of(value)).filter(|_| self.choices.chance(CROSSING_SHARE));
        let mut dialect = self.choices.pick_weighted(&self.swarm.members);
        for _ in 0..3 {
            if dialect == source {
                dialect = self.choices.pick_weighted(&self.swarm.members);
            }
        }
        if self.swarm.has_bridges
            && let (Some(value), Some(dialect)) = (wanted, dialect)
            && self.dialect_of(value).is_some_and(|source| source != dialect)
        {
            wanted = self.bridge(value, dialect).ok().or(wanted);
        }
        let mut rule = self.draw_rule(dialect).ok_or("no rule can be drawn")?;
        for _ in 0..4 {
            if wanted.is_none_or(|value| self.may_take(rule, value)) && self.may_stand_here(rule) {
                break;
            }
            rule = self.draw_rule(dialect).unwrap_or(rule);
        }
        let keeps = self.experience.keeps(Subject::Rule, &self.grammar.rules()[rule].op);
        require(self.may_stand_here(rule) && self.choices.happens(keeps), "the rule is not for here")?;
        self.preferred = wanted;
        let placed = self.retrying(2, |builder| builder.place(rule));
        self.preferred = None;
        if placed.is_ok()
            && self.odd(Oddity::Tag)
            && let Ok(offered) = self.offered(Hook::Tag, Val::Absent)
        {
            self.tag_last_op(&offered);
        }
        placed
    }

    fn may_stand_here(&mut self, rule: usize) -> bool {
        let may_wrap = self.frame().pool.is_none() && self.filling < MAX_FILLING - 1;
        !self.grammar.rules()[rule].is_offer() && (may_wrap || self.is_placed(rule))
    }

    /// The discardable attribute that a `tag` offer describes.
    pub fn tag_from(&mut self, offered: &Val) -> Option<(Name, Attr)> {
        let [Val::Text(name), val] = &offered.items()[..] else { return None };
        Some((name.trim_matches('"').into(), self.spell(None, val).ok()??))
    }

    pub fn tag_last_op(&mut self, offered: &Val) {
        if let Some((name, attr)) = self.tag_from(offered)
            && let Some(op) = self.frame().ops().last_mut().filter(|op| op.attr(&name).is_none())
        {
            op.attributes.push((name, attr));
        }
    }

    fn draw_rule(&mut self, dialect: Option<usize>) -> Option<usize> {
        let (catalog, owner) = (self.catalog, self.frame().owner);
        if let Some(pool) = self.frame().pool {
            return catalog.pools[pool].draw(&mut self.choices);
        }
        if let Some(children) =
            owner.and_then(|owner| catalog.children.get(&owner)).filter(|_| self.filling > 1)
            && self.choices.chance(30)
        {
            return children.draw(&mut self.choices);
        }
        // Many folds and patterns look for an op that feeds its own kind.
        if !self.drawn.is_empty() && self.choices.chance(12) {
            return self.choices.pick(&self.drawn).copied();
        }
        catalog.by_dialect[dialect?].draw(&mut self.choices)
    }

    /// Whether the declaration lets the rule's op take `value`.
    fn may_take(&self, rule: usize, value: Value) -> bool {
        let Body::Op { op, .. } = self.grammar.rules()[rule].body else { return true };
        let (declared, ty) = (&self.grammar.declarations[op], self.program.type_of(value));
        let mut operands = declared.slots_of(Role::Operand);
        declared.slots_of(Role::Region).next().is_some()
            || operands
                .any(|(_, slot)| slot.constraint.as_pattern().is_none_or(|pattern| pattern.matches(ty)))
    }

    pub fn is_placed(&self, rule: usize) -> bool {
        let settings = &self.grammar.rules()[rule].settings;
        let here = if settings.top == Some(true) { self.symbol_table() } else { self.frames.len() - 1 };
        match &settings.placement {
            Some(Placement::Parent(parents)) => parents.is_empty() || self.frames[here].belongs_to(parents),
            Some(Placement::Inside(outer)) => {
                self.frames[..=here].iter().any(|frame| frame.belongs_to(outer))
            }
            _ => true,
        }
    }

    /// Applies the rule, where it belongs: in the symbol table, or inside an op made for it.
    pub fn place(&mut self, rule: usize) -> Attempt<()> {
        let settings = &self.grammar.rules()[rule].settings;
        if settings.top == Some(true) && !self.frame().symbol_table {
            return self.hoisted(|builder| builder.place(rule));
        }
        match &settings.placement {
            Some(_) if self.breaks_at == Some(0) && !self.is_placed(rule) && self.choices.chance(10) => {
                self.breaks_at = None;
                self.apply(rule)
            }
            Some(Placement::Parent(contexts) | Placement::Inside(contexts)) if !self.is_placed(rule) => {
                let context = self
                    .choices
                    .pick(contexts)
                    .and_then(|&op| self.rule_of(op))
                    .ok_or("no rule for its parent")?;
                self.seeking(rule, |builder| builder.place(context))
            }
            _ => self.apply(rule),
        }
    }

    /// Runs `action`, which must open a region where `goal` may stand.
    pub fn seeking(&mut self, goal: usize, action: impl FnOnce(&mut Self) -> Attempt<()>) -> Attempt<()> {
        let waiting = self.goals.len();
        require(waiting <= MAX_GOALS, "too many enclosing ops are needed")?;
        self.goals.push(goal);
        let outcome = action(self);
        let reached = self.goals.len() <= waiting;
        self.goals.truncate(waiting);
        let missed = self.last_failure.unwrap_or("the enclosing op left no place for it".into());
        outcome.and(if reached { Ok(()) } else { Err(missed) })
    }

    /// One of the op's rules, favouring those that the target accepts.
    pub fn rule_of(&mut self, op: OpId) -> Option<usize> {
        let rules = &self.grammar.declarations[op].rules;
        let trust = |rule: usize| (self.catalog.uses[rule].trust.min(1.0) * 100.0) as u32;
        let weights = rules.iter().map(|&rule| 1 + trust(rule) * self.grammar.rules()[rule].weight());
        self.choices.weighted(weights).map(|at| rules[at])
    }

    fn apply(&mut self, index: usize) -> Attempt<()> {
        let (rule, used) = (&self.grammar.rules()[index], &self.catalog.uses[index]);
        self.drawn.push(index);
        let breaks = self.breaks_at == Some(0) && self.goals.is_empty();
        self.breaks_at = self.breaks_at.map(|left| left.saturating_sub(1));
        if !breaks && !self.choices.happens(used.trust) {
            let instance = self.choices.pick(&used.instances).filter(|_| self.goals.is_empty());
            return self.graft_example(
                instance.ok_or("the target rejects the rule too often")?,
                &rule.op,
                Graft::Faithful,
            );
        }
        match &rule.body {
            Body::Op { op, .. } if self.grammar.declarations[*op].branches() => self.control_flow(index),
            Body::Op { op, .. } if breaks => self.emit_broken(*op, rule).map(drop),
            Body::Op { op, .. } => self.emit(*op, Some(rule), Vec::new()).map(drop),
            Body::Idiom(statements) => self.eval_for_module(statements, &mut Env::default()).map(drop),
            Body::Example(example) => self.graft_example(example, &rule.op, Graft::Faithful),
            Body::Offer { .. } => Err("an offer is not drawn".into()),
        }
    }
}
