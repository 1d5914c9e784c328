//! Tests against a real mlir-opt.

mod campaign;
mod common;
mod generate;
mod import;
mod learn;
mod own_dialect;
mod parser;
mod target;
