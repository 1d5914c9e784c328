//! The program under construction: the regions that are open, and what is at hand in them. It makes no choice.

mod frame;
mod reopen;
mod symbols;
mod values;

pub use frame::Frame;

use self::frame::{Confinement, FrameMark};
use self::values::ValueFacts;
use super::val::BuiltOp;
use crate::grammar::{Grammar, OpId, Role, Trait};
use crate::ir::{Block, Name, Op, Program, Region, Value};
use std::rc::Rc;

pub struct Draft<'a> {
    pub grammar: &'a Grammar,
    /// Holds the types of the values; the ops are in `frames` until the end.
    pub program: Program,
    pub frames: Vec<Frame>,
    /// Every op made so far.
    pub emitted: Vec<OpId>,
    /// Rules that wait for the op being made to open a region for them.
    pub goals: Vec<usize>,
    /// The op whose slots are being filled.
    pub consumer: Option<OpId>,
    /// A value that the next operand should take, if it can.
    pub preferred: Option<Value>,
    /// By value.
    facts: Vec<ValueFacts>,
    symbol_names: Vec<Name>,
}

/// A state of a draft to go back to.
pub struct DraftMark {
    frames: Vec<FrameMark>,
    emitted: usize,
    goals: Vec<usize>,
}

impl<'a> Draft<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        Self {
            grammar,
            program: Program::default(),
            frames: Vec::new(),
            emitted: Vec::new(),
            goals: Vec::new(),
            consumer: None,
            preferred: None,
            facts: Vec::new(),
            symbol_names: Vec::new(),
        }
    }

    pub fn open_module(&mut self) {
        self.open_frame(self.grammar.op_id("builtin.module"), Vec::new());
        self.frame().symbol_table = true;
    }

    pub fn close_module(&mut self) -> Program {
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
        program
    }

    pub fn frame(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// The frames whose values can be used here.
    pub fn frames_in_sight(&self) -> &[Frame] {
        &self.frames[self.frames.iter().rposition(|frame| frame.isolated).unwrap_or(0)..]
    }

    /// The index of the frame that is the nearest symbol table.
    pub fn symbol_table(&self) -> usize {
        self.frames.iter().rposition(|frame| frame.symbol_table).unwrap_or(0)
    }

    pub fn op_has(&self, op: Option<OpId>, wanted: Trait) -> bool {
        op.is_some_and(|op| self.grammar.declarations[op].has(wanted))
    }

    /// Whether nothing is declared about how the op's region ends, so that it may hold many blocks.
    fn ends_freely(&self, owner: Option<OpId>) -> bool {
        owner.is_some_and(|owner| {
            let declared = &self.grammar.declarations[owner];
            declared.ends.is_none() && declared.slots_of(Role::Region).count() == 1
        })
    }

    /// What the op's `holds` line says, if it has one.
    fn confinement_by(&self, owner: OpId) -> Option<Confinement> {
        let declared = &self.grammar.declarations[owner];
        let pool = declared.settings.holds?;
        let rule = &self.grammar.rules()[*declared.rules.first()?];
        Some(Confinement { dialect: self.grammar.dialect_index(&rule.dialect)?, pool })
    }

    /// Starts a region of `owner`, whose entry block has these arguments.
    pub fn open_frame(&mut self, owner: Option<OpId>, arguments: Vec<Value>) {
        let isolated = self.op_has(owner, Trait::Isolated);
        let own = owner.and_then(|owner| self.confinement_by(owner));
        let inherited_pool = self.frames.last().and_then(|outer| outer.pool).filter(|_| !isolated);
        let confinement = own.or_else(|| self.frames.last()?.confinement);
        let has_one_block =
            [Trait::SingleBlock, Trait::Graph, Trait::NoTerminator].iter().any(|&t| self.op_has(owner, t));
        self.preferred = None;
        self.frames.push(Frame {
            owner,
            isolated,
            symbol_table: self.op_has(owner, Trait::SymbolTable),
            may_branch: !has_one_block && (self.op_has(owner, Trait::Function) || self.ends_freely(owner)),
            blocks: vec![Block { arguments, ops: Vec::new() }],
            pool: own.map(|own| own.pool).or(inherited_pool).or(confinement.map(|outer| outer.pool)),
            confinement,
            ..Frame::default()
        });
    }

    pub fn close_frame(&mut self) -> Region {
        Region { blocks: self.frames.pop().map(|frame| frame.blocks).unwrap_or_default() }
    }

    /// Adds the op to the open block. `built` is what its rule made of it, if a rule made it.
    pub fn push(&mut self, op: Op, built: Option<Rc<BuiltOp>>) {
        let id = built.as_ref().map_or_else(|| self.grammar.op_id(&op.name), |built| Some(built.op));
        op.operands.iter().for_each(|&operand| self.facts[operand.index()].is_used = true);
        op.results.iter().for_each(|&result| self.facts[result.index()].definer = id);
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

    pub fn mark(&mut self) -> DraftMark {
        let frames = self.frames.iter_mut().map(Frame::mark).collect();
        DraftMark { frames, emitted: self.emitted.len(), goals: self.goals.clone() }
    }

    /// Takes back all that was added since the mark.
    pub fn rewind(&mut self, mark: DraftMark) {
        for (frame, mark) in self.frames.iter_mut().zip(mark.frames) {
            frame.rewind(mark);
        }
        self.emitted.truncate(mark.emitted);
        self.goals = mark.goals;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Type;

    #[test]
    fn a_draft_tracks_uses_and_goes_back_to_a_mark() {
        let grammar = Grammar::default();
        let mut draft = Draft::new(&grammar);
        draft.open_module();
        let first = draft.cast(Vec::new(), Type::index());
        let second = draft.cast(vec![first], Type::int(8));
        assert_eq!(Vec::from_iter(draft.visible()), [second, first]);
        assert_eq!(Vec::from_iter(draft.unused()), [second]);
        let mark = draft.mark();
        draft.cast(Vec::new(), Type::int(1));
        draft.rewind(mark);
        assert_eq!(Vec::from_iter(draft.visible()), [second, first]);
        let program = draft.close_module();
        program.validate().unwrap();
        assert_eq!(program.root.regions[0].blocks[0].ops.len(), 2);
    }
}
