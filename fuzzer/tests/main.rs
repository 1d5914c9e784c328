//! Tests against a real mlir-opt.

mod campaign;
mod common;
mod generate;
mod target;
