//! Terminators: ending a region, and control flow among many blocks.

use super::Builder;
use crate::generate::failure::{Attempt, require};
use crate::generate::language::Host;
use crate::generate::sampler::TypeSource;
use crate::generate::val::Val;
use crate::grammar::pattern::Pattern;
use crate::grammar::{Arity, Body, Expr, OpId, Placement, Role, Trait};
use crate::ir::Type;

impl Builder<'_> {
    pub(super) fn add_terminator(&mut self, yields: &[Type]) -> Attempt<()> {
        let grammar = self.grammar;
        let terminator =
            self.draft.frame().ops().pop_if(|last| grammar.has_trait(&last.name, Trait::Terminator));
        // A rule with no `ops()` of its own still takes in the op that it was made to be the parent of.
        let goal = self.draft.goals.last().map(|&goal| &grammar.rules()[goal].settings);
        if goal.is_some_and(|goal| matches!(goal.placement, Some(Placement::Parent(_)))) {
            self.draft.frame().may_branch = false;
            self.reach_goal();
        }
        let owner = self.draft.frame().owner;
        if terminator.is_some() || self.draft.op_has(owner, Trait::NoTerminator) {
            self.draft.frame().ops().extend(terminator);
            return Ok(());
        }
        let candidates = owner.and_then(|owner| self.catalog.terminators.get(&owner));
        let Some(&op) = candidates.and_then(|candidates| self.dice.pick(candidates)) else {
            return Ok(());
        };
        let declared = &grammar.declarations[op];
        let is_written = |&rule: &usize| !matches!(&grammar.rules()[rule].body, Body::Op { statements: Expr::Block(lines), .. } if lines.is_empty());
        let given = match declared.slots_of(Role::Operand).collect::<Vec<_>>()[..] {
            _ if declared.rules.iter().any(is_written) => Vec::new(),
            [(slot, only)] if only.arity != Arity::One || yields.len() == 1 => {
                vec![(slot, yields.iter().cloned().map(Val::Type).collect())]
            }
            _ => Vec::new(),
        };
        self.interpreter().build(op, given).map(drop)
    }

    /// A block to branch to: mostly the next, so that most blocks are reached, but also any other.
    pub(super) fn draw_successor(&mut self) -> Attempt<usize> {
        let frame = &self.draft.frames[self.draft.frames.len() - 1];
        let any = self.dice.pick(&frame.targets).ok_or("there is no block to branch to")?.0;
        Ok(if self.dice.chance(60) { frame.blocks.len() } else { any })
    }

    /// Ends the open block with the branch of `rule`, and adds blocks that branch among themselves.
    pub(super) fn control_flow(&mut self, rule: usize) -> Attempt<()> {
        require(
            self.draft.frame().may_branch && self.draft.frame().targets.is_empty(),
            "the region cannot have more blocks",
        )?;
        let branched = self.branch_among_blocks(rule);
        self.draft.frame().targets.clear();
        branched
    }

    fn branch_among_blocks(&mut self, mut rule: usize) -> Attempt<()> {
        let passed = self.passed_types(rule);
        let first = self.draft.frame().blocks.len();
        for block in first..first + self.dice.of([1, 2, 2, 3, 3, 4]) {
            let mut arguments = Vec::new();
            for _ in 0..self.dice.of([0, 0, 1, 1, 2]) {
                let ty = match self.pick_visible(&passed) {
                    Some(value) => self.draft.program.type_of(value).clone(),
                    None => self.sampler().sample(&passed)?,
                };
                arguments.push(self.draft.new_value(ty));
            }
            self.draft.frame().targets.push((block, arguments));
        }
        for (_, arguments) in self.draft.frame().targets.clone() {
            let Body::Op { op, .. } = self.grammar.rules()[rule].body else { return Err("no op".into()) };
            let written = &self.grammar.rules()[rule];
            self.retrying(4, |builder| builder.interpreter().emit(op, Some(written), Vec::new()))?;
            self.draft.frame().start_block(arguments);
            let count = self.dice.of([0, 1, 1, 2]).min(self.agenda.budget);
            self.fill(Some(count), None);
            let next = self.catalog.branches[self.catalog.uses[rule].dialect].draw(&mut self.dice);
            let is_sound = |&next: &usize| self.is_placed(next) && self.catalog.uses[next].trust >= 1.0;
            rule = next.filter(is_sound).filter(|_| !self.swarm.members.is_empty()).unwrap_or(rule);
        }
        Ok(())
    }

    /// The types that the branch can pass to a block.
    fn passed_types(&self, rule: usize) -> Pattern {
        let passing = |op: OpId| {
            let mut lists = self.grammar.declarations[op]
                .slots_of(Role::Operand)
                .filter(|(_, slot)| slot.arity == Arity::Many);
            lists.next()?.1.constraint.as_pattern()
        };
        let declared =
            if let Body::Op { op, .. } = self.grammar.rules()[rule].body { passing(op) } else { None };
        declared.unwrap_or_else(Pattern::any)
    }
}
