//! What every layer needs, and that knows nothing of MLIR.

pub mod files;
pub mod shell;
pub mod text;
