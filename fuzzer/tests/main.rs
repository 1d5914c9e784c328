//! Tests against a real mlir-opt.

mod bug_store;
mod builds;
mod campaign;
mod common;
mod constants;
mod crashes;
mod edit;
mod export;
mod findings;
mod generate;
mod help;
mod import;
mod layers;
mod learn;
mod own_dialect;
mod parser;
mod reduce;
mod replay;
mod report;
mod safety;
mod signatures;
mod tool;
