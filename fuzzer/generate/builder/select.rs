//! Chooses the next rule, and opens the regions that it must stand in.

use super::{Builder, GraftManner};
use crate::generate::experience::Subject;
use crate::generate::failure::{Attempt, require};
use crate::generate::language::{Env, Host};
use crate::generate::palette::Oddity;
use crate::generate::val::Val;
use crate::grammar::{Body, Hook, OpId, Placement, Role};
use crate::ir::Value;

/// Below this many nested `ops()`, regions get no ops of their own choosing.
const MAX_FILLING: usize = 4;
/// How often, in a hundred, a result goes to an op of another of the program's dialects.
const CROSSING_SHARE: usize = 70;
const MAX_GOALS: usize = 3;

impl Builder<'_> {
    /// Adds random ops: `count` of them, or else the whole budget in a function and a few in a nested region.
    pub fn fill(&mut self, count: Option<usize>, pool: Option<usize>) {
        let outer = self.draft.frame().pool;
        self.draft.frame().pool = pool.or(outer);
        self.agenda.filling += 1;
        self.reach_goal();
        let spends_budget = count.is_none() && self.agenda.filling == 1;
        let count = match count {
            _ if self.agenda.filling > MAX_FILLING || self.agenda.making > 0 && pool.is_none() => 0,
            Some(count) => count,
            // The program's other dialects need a host of their own.
            None if spends_budget
                && self.draft.frame().confinement.is_some()
                && self.swarm.members.len() > 1 =>
            {
                self.agenda.budget.div_ceil(3)
            }
            None if spends_budget => self.agenda.budget,
            None => self
                .dice
                .of([1, 1, 2, 2, 3, 4])
                .min(self.agenda.budget.max(usize::from(self.agenda.filling == 2))),
        };
        for _ in 0..if self.swarm.members.is_empty() && pool.is_none() { 0 } else { count } {
            if spends_budget && self.agenda.budget == 0 {
                break;
            }
            self.agenda.budget = self.agenda.budget.saturating_sub(1);
            // A rule may well fail, and then another is drawn.
            let _ = self.retrying(5, Self::add_random_op);
        }
        self.agenda.filling -= 1;
        self.draft.frame().pool = outer;
    }

    /// Makes the op that the enclosing ones were opened for, if it may stand here.
    pub(super) fn reach_goal(&mut self) {
        if let Some(&goal) = self.draft.goals.last()
            && self.is_placed(goal)
        {
            self.draft.goals.pop();
            if self.retrying(4, |builder| builder.place(goal)).is_err() {
                self.draft.goals.push(goal);
            }
        }
    }

    pub fn add_random_op(&mut self) -> Attempt<()> {
        let mut wanted =
            self.draft.preferred.or_else(|| self.draft.unused().next()).filter(|_| self.dice.chance(70));
        let source =
            wanted.and_then(|value| self.dialect_of(value)).filter(|_| self.dice.chance(CROSSING_SHARE));
        let mut dialect = self.dice.pick_weighted(&self.swarm.members);
        for _ in 0..3 {
            if dialect == source {
                dialect = self.dice.pick_weighted(&self.swarm.members);
            }
        }
        if self.swarm.has_bridges
            && let (Some(value), Some(dialect)) = (wanted, dialect)
            && self.dialect_of(value).is_some_and(|source| source != dialect)
        {
            wanted = Some(self.bridge(value, dialect).unwrap_or(value));
        }
        let mut rule = self.draw_rule(dialect).ok_or("no rule can be drawn")?;
        for _ in 0..4 {
            if wanted.is_none_or(|value| self.may_take(rule, value)) && self.may_stand_here(rule) {
                break;
            }
            rule = self.draw_rule(dialect).unwrap_or(rule);
        }
        let keeps = self.experience.keeps(Subject::Rule, &self.grammar.rules()[rule].op);
        require(self.may_stand_here(rule) && self.dice.happens(keeps), "the rule is not for here")?;
        self.draft.preferred = wanted;
        let placed = self.retrying(2, |builder| builder.place(rule));
        self.draft.preferred = None;
        if placed.is_ok()
            && self.dice.odd(Oddity::Tag)
            && let Ok(offered) = self.offered(Hook::Tag, Val::Absent)
        {
            self.tag_last_op(&offered);
        }
        placed
    }

    fn may_stand_here(&mut self, rule: usize) -> bool {
        let may_wrap = self.draft.frame().pool.is_none() && self.agenda.filling < MAX_FILLING - 1;
        !self.grammar.rules()[rule].is_offer() && (may_wrap || self.is_placed(rule))
    }

    fn draw_rule(&mut self, dialect: Option<usize>) -> Option<usize> {
        let (catalog, owner) = (self.catalog, self.draft.frame().owner);
        if let Some(pool) = self.draft.frame().pool {
            return catalog.pools[pool].draw(&mut self.dice);
        }
        if let Some(children) =
            owner.and_then(|owner| catalog.children.get(&owner)).filter(|_| self.agenda.filling > 1)
            && self.dice.chance(30)
        {
            return children.draw(&mut self.dice);
        }
        // Many folds and patterns look for an op that feeds its own kind.
        if !self.agenda.drawn.is_empty() && self.dice.chance(12) {
            return self.dice.pick(&self.agenda.drawn).copied();
        }
        catalog.by_dialect[dialect?].draw(&mut self.dice)
    }

    /// Whether the declaration lets the rule's op take `value`.
    fn may_take(&self, rule: usize, value: Value) -> bool {
        let Body::Op { op, .. } = self.grammar.rules()[rule].body else { return true };
        let (declared, ty) = (&self.grammar.declarations[op], self.draft.program.type_of(value));
        let mut operands = declared.slots_of(Role::Operand);
        declared.slots_of(Role::Region).next().is_some()
            || operands
                .any(|(_, slot)| slot.constraint.as_pattern().is_none_or(|pattern| pattern.matches(ty)))
    }

    pub fn is_placed(&self, rule: usize) -> bool {
        let settings = &self.grammar.rules()[rule].settings;
        let here =
            if settings.top == Some(true) { self.draft.symbol_table() } else { self.draft.frames.len() - 1 };
        match &settings.placement {
            Some(Placement::Parent(parents)) => {
                parents.is_empty() || self.draft.frames[here].belongs_to(parents)
            }
            Some(Placement::Inside(outer)) => {
                self.draft.frames[..=here].iter().any(|frame| frame.belongs_to(outer))
            }
            _ => true,
        }
    }

    /// Applies the rule, where it belongs: in the symbol table, or inside an op made for it.
    pub fn place(&mut self, rule: usize) -> Attempt<()> {
        let settings = &self.grammar.rules()[rule].settings;
        if settings.top == Some(true) && !self.draft.frame().symbol_table {
            return self.hoisted(|builder| builder.place(rule));
        }
        match &settings.placement {
            Some(_) if self.agenda.breaks_at == Some(0) && !self.is_placed(rule) && self.dice.chance(10) => {
                self.agenda.breaks_at = None;
                self.apply(rule)
            }
            Some(Placement::Parent(contexts) | Placement::Inside(contexts)) if !self.is_placed(rule) => {
                let context = self
                    .dice
                    .pick(contexts)
                    .and_then(|&op| self.draw_rule_of(op))
                    .ok_or("no rule for its parent")?;
                self.seeking(rule, |builder| builder.place(context))
            }
            _ => self.apply(rule),
        }
    }

    /// Runs `action`, which must open a region where `goal` may stand.
    pub fn seeking(&mut self, goal: usize, action: impl FnOnce(&mut Self) -> Attempt<()>) -> Attempt<()> {
        let waiting = self.draft.goals.len();
        require(waiting <= MAX_GOALS, "too many enclosing ops are needed")?;
        self.draft.goals.push(goal);
        let outcome = action(self);
        let reached = self.draft.goals.len() <= waiting;
        self.draft.goals.truncate(waiting);
        let missed = self.agenda.last_failure.unwrap_or("the enclosing op left no place for it".into());
        outcome.and(if reached { Ok(()) } else { Err(missed) })
    }

    /// One of the op's rules, favouring those that the target accepts.
    pub(super) fn draw_rule_of(&mut self, op: OpId) -> Option<usize> {
        let rules = &self.grammar.declarations[op].rules;
        let trust = |rule: usize| (self.catalog.uses[rule].trust.min(1.0) * 100.0) as u32;
        let weights = rules.iter().map(|&rule| 1 + trust(rule) * self.grammar.rules()[rule].weight());
        self.dice.weighted(weights).map(|at| rules[at])
    }

    fn apply(&mut self, index: usize) -> Attempt<()> {
        let (rule, used) = (&self.grammar.rules()[index], &self.catalog.uses[index]);
        self.agenda.drawn.push(index);
        let breaks = self.agenda.breaks_at == Some(0) && self.draft.goals.is_empty();
        self.agenda.breaks_at = self.agenda.breaks_at.map(|left| left.saturating_sub(1));
        if !breaks && !self.dice.happens(used.trust) {
            let instance = self.dice.pick(&used.instances).filter(|_| self.draft.goals.is_empty());
            return self.graft_example(
                instance.ok_or("the target rejects the rule too often")?,
                &rule.op,
                GraftManner::Faithful,
            );
        }
        match &rule.body {
            Body::Op { op, .. } if self.grammar.declarations[*op].branches() => self.control_flow(index),
            Body::Op { op, .. } if breaks => {
                self.agenda.breaks_at = None;
                self.interpreter().emit_broken(*op, rule).map(drop)
            }
            Body::Op { op, .. } => self.interpreter().emit(*op, Some(rule), Vec::new()).map(drop),
            Body::Idiom(statements) => {
                self.interpreter().eval_for_module(statements, &mut Env::default()).map(drop)
            }
            Body::Example(example) => self.graft_example(example, &rule.op, GraftManner::Faithful),
            Body::Offer { .. } => Err("an offer is not drawn".into()),
        }
    }
}
