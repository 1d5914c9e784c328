//! Makes a failing case small and ordinary, and keeps it failing in the same way.
//!
//! Each kind of reduction is a file that proposes edits to a `Shrinker`. None knows what a dialect's
//! verifier demands: an edit that breaks the program loses the failure, and is taken back.

mod ahead;
mod attributes;
mod blocks;
mod carried;
mod constants;
mod functions;
mod goal;
mod hoist;
mod lines;
mod operands;
mod ops;
mod passes;
mod reducer;
mod reprint;
mod returns;
mod saved;
mod shrinker;
mod single;
mod types;
mod values;

pub use self::reducer::Reducer;
pub use self::saved::{reduce_all, reduce_bug};
pub use self::shrinker::Budget;
pub use self::single::reduce_case;
