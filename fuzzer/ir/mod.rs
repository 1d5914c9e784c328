//! MLIR programs, pipelines and cases, with a parser and a printer for the generic form.
//!
//! Builtin types have structure. Dialect types and all attributes survive as text, so any
//! dialect of any MLIR version can be read, edited and written back. Numbers and elements can be
//! read from that text as typed [`Constant`]s.

mod attr;
mod case;
mod constant;
mod edit;
mod op;
mod parse;
mod passes;
mod pipeline;
mod print;
mod program;
mod raw_case;
mod text;
mod traits;
mod types;

pub use attr::Attr;
pub use case::{BYTECODE_MAGIC, Case, CaseText, RunSettings};
pub use constant::{
    Constant, Contents, Float, FloatFormat, Int, IntFormat, Packed, Scalar, spell_dense, spell_typed,
};
pub use edit::{FunctionType, OPERAND_SEGMENTS};
pub use op::{Block, Op, Region, Value};
pub use parse::{MAX_EXPANSION, MAX_NESTING};
pub use passes::{Anchor, OptionInfo, OptionKind, PassInfo};
pub use pipeline::{Pipeline, Step, is_pass_name_char};
pub use program::{OpPath, Position, Program};
pub use raw_case::{RawCase, ToolStep};
pub use text::{MAX_TEXT_BYTES, clean_text, quote, read_bytes, read_text, split_top_level, text_of, unquote};
pub use traits::{Trait, Traits};
pub use types::{DYNAMIC, Signedness, Type, TypeKind};

/// An op name, attribute name or keyword. Cheap to clone.
pub type Name = std::sync::Arc<str>;
