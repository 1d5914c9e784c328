//! The parser for MLIR's generic form. It takes linear time and bounded stack on any input.
//!
//! It checks syntax and names only. The types written at uses are not compared with those at
//! definitions, and the locations of block arguments are dropped.

mod aliases;
mod constants;
mod cursor;
mod ops;
mod types;

/// How deeply regions, builtin types, lists of elements or pipelines may nest.
pub const MAX_NESTING: usize = 200;

/// How many bytes the aliases of one program may expand to.
pub const MAX_EXPANSION: usize = 128 << 20;
