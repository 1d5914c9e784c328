//! What the tables say of ops, as far as editing a program needs it.

use rustc_hash::FxHashMap;

use super::{Block, Name, Op};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trait {
    Pure,
    Constant,
    Terminator,
    Isolated,
    Symbol,
    SymbolTable,
    Function,
    NoTerminator,
    SingleBlock,
    Graph,
    AffineScope,
    Elementwise,
    OperandSegments,
    ResultSegments,
    SameVariadicSize,
}

impl Trait {
    pub(crate) const NAMED: [(&str, Trait); 15] = [
        ("pure", Trait::Pure),
        ("constant", Trait::Constant),
        ("terminator", Trait::Terminator),
        ("isolated", Trait::Isolated),
        ("symbol", Trait::Symbol),
        ("symbol_table", Trait::SymbolTable),
        ("function", Trait::Function),
        ("no_terminator", Trait::NoTerminator),
        ("single_block", Trait::SingleBlock),
        ("graph", Trait::Graph),
        ("affine_scope", Trait::AffineScope),
        ("elementwise", Trait::Elementwise),
        ("operand_segments", Trait::OperandSegments),
        ("result_segments", Trait::ResultSegments),
        ("same_variadic_size", Trait::SameVariadicSize),
    ];
}

/// The traits of each declared op. Its questions judge any other op by its structure.
#[derive(Clone, Debug, Default)]
pub struct Traits(FxHashMap<Name, Vec<Trait>>);

impl Traits {
    /// `None` for an op that no table declares.
    pub fn of(&self, op: &str) -> Option<&[Trait]> {
        self.0.get(op).map(Vec::as_slice)
    }

    fn declared(&self, op: &Op, wanted: Trait) -> Option<bool> {
        Some(self.of(&op.name)?.contains(&wanted))
    }

    pub fn is_function(&self, op: &Op) -> bool {
        self.declared(op, Trait::Function)
            .unwrap_or_else(|| op.symbol().is_some() && op.attr("function_type").is_some())
    }

    /// Whether it is a module or the like.
    pub fn is_symbol_table(&self, op: &Op) -> bool {
        self.declared(op, Trait::SymbolTable).unwrap_or_else(|| {
            let is_plain =
                op.regions.len() == 1 && op.definitions().next().is_none() && !self.is_function(op);
            let holds_symbols =
                || op.blocks().flat_map(|block| &block.ops).any(|inner| inner.symbol().is_some());
            &*op.name == "builtin.module" || is_plain && holds_symbols()
        })
    }

    /// Whether the ops inside it cannot use values from outside.
    pub fn is_isolated(&self, op: &Op) -> bool {
        self.declared(op, Trait::Isolated)
            .unwrap_or_else(|| op.symbol().is_some() || self.is_symbol_table(op))
    }

    /// Whether each of its blocks has to end in a terminator.
    pub fn needs_terminators(&self, holder: &Op) -> bool {
        !self.declared(holder, Trait::NoTerminator).unwrap_or_else(|| self.is_symbol_table(holder))
    }

    /// The last op of one of the blocks of `holder`, if it is a terminator.
    pub fn terminator<'a>(&self, holder: &Op, block: &'a Block) -> Option<&'a Op> {
        block.ops.last().filter(|last| {
            self.declared(last, Trait::Terminator).unwrap_or_else(|| {
                let is_bare = last.results.is_empty() && last.symbol().is_none();
                !last.successors.is_empty() || is_bare && self.needs_terminators(holder)
            })
        })
    }

    /// The terminator of a block, if it leaves the region.
    pub fn exit<'a>(&self, holder: &Op, block: &'a Block) -> Option<&'a Op> {
        self.terminator(holder, block).filter(|terminator| terminator.successors.is_empty())
    }
}

impl FromIterator<(Name, Vec<Trait>)> for Traits {
    fn from_iter<I: IntoIterator<Item = (Name, Vec<Trait>)>>(ops: I) -> Self {
        Self(ops.into_iter().collect())
    }
}
