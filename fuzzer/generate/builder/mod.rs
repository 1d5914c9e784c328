//! The state of a program under construction: the regions that are open, and what is at hand in them.

mod flow;
mod frame;
mod graft;
mod reopen;
mod sample;
mod select;
mod symbol;
mod value;
mod vary;

pub use graft::Graft;
pub use sample::{holds, shaped};

use self::frame::Frame;
use super::catalog::Catalog;
use super::choices::Choices;
use super::experience::Experience;
use super::language::{Attempt, Built, Failure, require};
use super::palette::{Oddity, Palette};
use super::swarm::Swarm;
use crate::grammar::pattern::Pattern;
use crate::grammar::{Grammar, OpId, Trait};
use crate::ir::{Attr, Block, Name, Op, Program, Region, Type, TypeKind, Value};
use std::rc::Rc;

/// Regions nest no deeper than this.
const MAX_FRAMES: usize = 12;
/// Evaluation steps for each op asked for. Sound tables use a small part of it.
const FUEL_PER_OP: usize = 40_000;

pub struct Builder<'a> {
    pub grammar: &'a Grammar,
    pub catalog: &'a Catalog,
    pub experience: &'a Experience,
    pub choices: Choices<'a>,
    pub palette: Palette,
    pub swarm: Swarm,
    /// Holds the types of the values; the ops are in `frames` until the end.
    pub program: Program,
    pub frames: Vec<Frame>,
    /// How many more ops to draw.
    pub budget: usize,
    pub fuel: usize,
    pub depth: usize,
    /// The dialect of the op that is being made.
    pub consumer: Option<usize>,
    /// Every op made so far, and every rule drawn.
    pub emitted: Vec<OpId>,
    pub drawn: Vec<usize>,
    /// How many more rules are drawn before one whose op breaks a constraint.
    pub breaks_at: Option<usize>,
    pub last_failure: Option<Failure>,
    /// Rules that wait for the op being made to open a region for them.
    goals: Vec<usize>,
    /// A value that the next operand should take, if it can.
    pub preferred: Option<Value>,
    /// By value: whether it is used, and which op defines it.
    facts: Vec<(bool, Option<OpId>)>,
    symbol_names: Vec<Name>,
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
        let mut choices = Choices::new(bytes);
        Self {
            grammar,
            catalog,
            experience,
            palette: Palette::draw(&mut choices),
            choices,
            swarm: Swarm::default(),
            program: Program::default(),
            frames: Vec::new(),
            budget: 0,
            fuel: FUEL_PER_OP,
            depth: 0,
            consumer: None,
            emitted: Vec::new(),
            drawn: Vec::new(),
            breaks_at: None,
            last_failure: None,
            goals: Vec::new(),
            preferred: None,
            facts: Vec::new(),
            symbol_names: Vec::new(),
            filling: 0,
            making: 0,
        }
    }

    /// Makes a program out of what `content` puts in its module.
    pub fn module<T>(&mut self, content: impl FnOnce(&mut Self) -> T) -> (Program, T) {
        self.open_frame(self.grammar.op_id("builtin.module"), Vec::new());
        self.frame().symbol_table = true;
        let result = content(self);
        let mut program = std::mem::take(&mut self.program);
        program.root.regions = self.frames.drain(..).map(|frame| Region { blocks: frame.blocks }).collect();
        self.facts.clear();
        // As in MLIR's parser, a lone module is the root.
        if let [only] = &mut program.root.regions[0].blocks[0].ops[..]
            && only.name == program.root.name
            && only.blocks().count() == 1
        {
            let mut only = std::mem::take(only);
            program.root.attributes.drain(..).for_each(|(name, attr)| only.set_attribute(name, attr));
            program.root = only;
        }
        (program, result)
    }

    /// Runs `action`, which adds nothing to any program, for the type or attribute that it draws.
    pub fn outside<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.module(action).1
    }

    /// Puts what `content` makes into a `func.func` that gains arguments as they are needed.
    pub fn in_plain_function(&mut self, content: impl FnOnce(&mut Self) -> Attempt<()>) -> Attempt<()> {
        let dialect =
            self.grammar.dialect_index("func").filter(|&func| self.catalog.by_dialect[func].total() > 0);
        let Some(function) = dialect.and(self.grammar.op_id("func.func")) else { return content(self) };
        let body = self.region(Some(function), Vec::new(), &[], |builder| {
            builder.frame().open = Some(Pattern::any());
            content(builder)?;
            builder.push(Op::new("func.return"), None);
            Ok(())
        })?;
        let inputs =
            body.blocks[0].arguments.iter().map(|&value| self.program.type_of(value).clone()).collect();
        let mut op = Op { regions: vec![body], ..Op::new("func.func") };
        op.set_property("function_type", &Type::new(TypeKind::Function { inputs, results: Vec::new() }));
        op.set_property("sym_name", Attr::string(&self.fresh_symbol()));
        self.push(op, None);
        Ok(())
    }

    /// The ops of the rules drawn so far, once each.
    pub fn drawn_ops(&self) -> Vec<Name> {
        let mut ops: Vec<Name> =
            self.drawn.iter().map(|&rule| self.grammar.rules()[rule].op.clone()).collect();
        ops.sort_unstable();
        ops.dedup();
        ops
    }

    pub fn allow(&mut self, ops: usize) {
        self.budget = ops;
        self.fuel = FUEL_PER_OP * (ops + 1);
    }

    pub fn frame(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// The frames whose values can be used here.
    pub fn frames_in_sight(&self) -> &[Frame] {
        &self.frames[self.frames.iter().rposition(|frame| frame.isolated).unwrap_or(0)..]
    }

    pub fn odd(&mut self, oddity: Oddity) -> bool {
        self.palette.odd(oddity, &mut self.choices)
    }

    fn op_has(&self, op: Option<OpId>, wanted: Trait) -> bool {
        op.is_some_and(|op| self.grammar.declarations[op].has(wanted))
    }

    fn open_frame(&mut self, owner: Option<OpId>, arguments: Vec<Value>) {
        let isolated = self.op_has(owner, Trait::Isolated);
        let holding = owner.and_then(|owner| {
            let declared = &self.grammar.declarations[owner];
            Some((self.catalog.uses[*declared.rules.first()?].dialect, declared.settings.holds?))
        });
        let inherited = self.frames.last().and_then(|outer| outer.pool).filter(|_| !isolated);
        let confinement = holding.or_else(|| self.frames.last()?.confinement);
        self.preferred = None;
        self.frames.push(Frame {
            owner,
            isolated,
            symbol_table: self.op_has(owner, Trait::SymbolTable),
            may_branch: ![Trait::SingleBlock, Trait::Graph, Trait::NoTerminator]
                .iter()
                .any(|&t| self.op_has(owner, t))
                && (self.op_has(owner, Trait::Function) || self.ends_freely(owner)),
            blocks: vec![Block { arguments, ops: Vec::new() }],
            pool: holding.map(|held| held.1).or(inherited).or(confinement.map(|held| held.1)),
            confinement,
            ..Frame::default()
        });
    }

    /// Builds a region of `owner`. If `content` leaves it without a terminator, one that yields `yields` is added.
    pub fn region(
        &mut self,
        owner: Option<OpId>,
        arguments: Vec<Value>,
        yields: &[Type],
        content: impl FnOnce(&mut Self) -> Attempt<()>,
    ) -> Attempt<Region> {
        require(self.frames.len() < MAX_FRAMES, "regions nest too deeply")?;
        self.open_frame(owner, arguments);
        let built = content(self).and_then(|()| self.end_region(yields));
        let blocks = self.frames.pop().map(|frame| frame.blocks).unwrap_or_default();
        built.map(|()| Region { blocks })
    }

    pub fn push(&mut self, op: Op, built: Option<Rc<Built>>) {
        let id = built.as_ref().map_or_else(|| self.grammar.op_id(&op.name), |built| Some(built.op));
        op.operands.iter().for_each(|&operand| self.facts[operand.0 as usize].0 = true);
        op.results.iter().for_each(|&result| self.facts[result.0 as usize].1 = id);
        self.emitted.extend(id);
        if let Some(&goal) = self.goals.last()
            && self.grammar.rules()[goal].op == op.name
        {
            self.goals.pop();
        }
        let symbol = built.or_else(|| self.symbol_of(&op)).filter(|built| built.symbol.is_some());
        self.symbol_names.extend(symbol.as_ref().and_then(|built| built.symbol.clone()));
        let frame = self.frame();
        frame.symbols.extend(symbol);
        frame.values.extend(&op.results);
        frame.ops().push(op);
    }

    /// Runs `action`, and takes back all that it added if it fails.
    pub fn undoing_failure<T>(&mut self, action: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        let marks: Vec<_> = self.frames.iter_mut().map(Frame::mark).collect();
        let (emitted, drawn, goals) = (self.emitted.len(), self.drawn.len(), self.goals.clone());
        let breaks_at = self.breaks_at;
        action(self).inspect_err(|failure| {
            self.frames.iter_mut().zip(marks).for_each(|(frame, mark)| frame.rewind(mark));
            self.emitted.truncate(emitted);
            self.drawn.truncate(drawn);
            (self.goals, self.breaks_at, self.last_failure) = (goals, breaks_at, Some(*failure));
        })
    }

    pub fn retrying<T>(
        &mut self,
        tries: usize,
        mut action: impl FnMut(&mut Self) -> Attempt<T>,
    ) -> Attempt<T> {
        let mut outcome = self.undoing_failure(&mut action);
        for _ in 1..tries {
            if outcome.is_err() && self.fuel > 0 {
                outcome = self.undoing_failure(&mut action);
            }
        }
        outcome
    }

    /// Runs `action` in an enclosing region, so that what it makes stands before the ops now open.
    pub fn at_frame<T>(&mut self, frame: usize, action: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.frames.split_off(frame + 1);
        self.preferred = None;
        let result = action(self);
        self.frames.extend(inner);
        result
    }

    fn symbol_table(&self) -> usize {
        self.frames.iter().rposition(|frame| frame.symbol_table).unwrap_or(0)
    }

    /// Runs `action` in the nearest symbol table.
    pub fn hoisted<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.at_frame(self.symbol_table(), action)
    }
}
