//! Decides what goes into a program: which rule comes next, and where its operands come from.

mod flow;
mod graft;
mod host;
mod offer;
mod select;
mod value;

pub use graft::GraftManner;

use super::catalog::Catalog;
use super::dice::Dice;
use super::draft::Draft;
use super::effort::Effort;
use super::experience::Experience;
use super::failure::{Attempt, Failure};
use super::language::Host;
use super::swarm::Swarm;
use crate::grammar::Grammar;
use crate::grammar::pattern::Pattern;
use crate::ir::{Attr, Name, Op, OpPath, Program, Type, TypeKind};

pub struct Builder<'a> {
    pub grammar: &'a Grammar,
    pub catalog: &'a Catalog,
    pub experience: &'a Experience,
    pub dice: Dice<'a>,
    pub draft: Draft<'a>,
    pub swarm: Swarm,
    pub agenda: Agenda,
    effort: Effort,
}

/// How far the drawing of rules has come.
#[derive(Default)]
pub struct Agenda {
    /// How many more ops to draw.
    pub budget: usize,
    /// Every rule drawn so far.
    pub drawn: Vec<usize>,
    /// How many more rules are drawn before one whose op breaks a constraint.
    pub breaks_at: Option<usize>,
    last_failure: Option<Failure>,
    /// How many `fill` and `make` calls are under way.
    filling: usize,
    making: usize,
}

impl<'a> Builder<'a> {
    pub fn new(
        grammar: &'a Grammar,
        catalog: &'a Catalog,
        experience: &'a Experience,
        bytes: &'a [u8],
    ) -> Self {
        Self {
            grammar,
            catalog,
            experience,
            dice: Dice::new(bytes),
            draft: Draft::new(grammar),
            swarm: Swarm::default(),
            agenda: Agenda::default(),
            effort: Effort::for_ops(0),
        }
    }

    /// Lets it draw this many ops from now on.
    pub fn allow(&mut self, ops: usize) {
        self.agenda.budget = ops;
        self.effort = Effort::for_ops(ops);
    }

    /// Makes a program out of what `content` puts in its module.
    pub fn module<T>(&mut self, content: impl FnOnce(&mut Self) -> T) -> (Program, T) {
        self.draft.open_module();
        let result = content(self);
        (self.draft.close_module(), result)
    }

    /// Runs `action`, which adds nothing to any program, for the type or attribute that it draws.
    pub fn outside<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        let (_, result) = self.module(action);
        result
    }

    /// Runs `action` just before the op at `path`, and moves `path` along with that op.
    pub fn insert<T>(
        &mut self,
        program: &mut Program,
        path: &mut OpPath,
        action: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Attempt<T> {
        self.draft.reopen(program, path);
        // As inside `ops()`, so that a new region gets a few ops rather than the whole budget.
        self.agenda.filling = 1;
        let outcome = action(self);
        match outcome {
            Ok(_) => self.draft.commit(program, path),
            Err(_) => self.draft.abandon(program),
        }
        outcome
    }

    /// Puts what `content` makes into a `func.func` that gains arguments as they are needed.
    pub fn in_plain_function(&mut self, content: impl FnOnce(&mut Self) -> Attempt<()>) -> Attempt<()> {
        let dialect =
            self.grammar.dialect_index("func").filter(|&func| self.catalog.by_dialect[func].total() > 0);
        let Some(function) = dialect.and(self.grammar.op_id("func.func")) else { return content(self) };
        let body = self.region(Some(function), Vec::new(), &[], |builder| {
            builder.draft.frame().open = Some(Pattern::any());
            content(builder)?;
            builder.draft.push(Op::new("func.return"), None);
            Ok(())
        })?;
        let inputs =
            body.blocks[0].arguments.iter().map(|&value| self.draft.program.type_of(value).clone()).collect();
        let mut op = Op { regions: vec![body], ..Op::new("func.func") };
        op.set_property("function_type", &Type::new(TypeKind::Function { inputs, results: Vec::new() }));
        op.set_property("sym_name", Attr::string(&self.fresh_symbol()));
        self.draft.push(op, None);
        Ok(())
    }

    /// The ops of the rules drawn so far, once each.
    pub fn drawn_ops(&self) -> Vec<Name> {
        let mut ops: Vec<Name> =
            self.agenda.drawn.iter().map(|&rule| self.grammar.rules()[rule].op.clone()).collect();
        ops.sort_unstable();
        ops.dedup();
        ops
    }
}
