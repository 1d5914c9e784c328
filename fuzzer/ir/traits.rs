//! What the tables say of ops, as far as editing a program needs it.

use rustc_hash::FxHashMap;

use super::Name;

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

/// The traits of each declared op.
#[derive(Clone, Debug, Default)]
pub struct Traits(FxHashMap<Name, Vec<Trait>>);

impl Traits {
    /// `None` for an op that no table declares.
    pub fn of(&self, op: &str) -> Option<&[Trait]> {
        self.0.get(op).map(Vec::as_slice)
    }
}

impl FromIterator<(Name, Vec<Trait>)> for Traits {
    fn from_iter<I: IntoIterator<Item = (Name, Vec<Trait>)>>(ops: I) -> Self {
        Self(ops.into_iter().collect())
    }
}
