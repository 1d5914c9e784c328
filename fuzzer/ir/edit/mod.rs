//! The edits that mutators and reductions share, as methods of [`Program`](super::Program) and its parts.
//!
//! An edit that depends on what kind an op is takes the [`Traits`](super::Traits) of the tables. None knows
//! what a dialect's verifier demands. One that removes a definition leaves its uses behind: replace those
//! first, or call [`supply_missing_values`](super::Program::supply_missing_values) after.

mod blocks;
mod function;
mod function_type;
mod missing;
mod nesting;
mod operands;
mod ops;
mod retype;
mod substitute;

pub use self::function_type::FunctionType;
pub use self::operands::OPERAND_SEGMENTS;
