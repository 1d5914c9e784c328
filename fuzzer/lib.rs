//! A fuzzer for MLIR opt tools. Each layer uses only those declared before it.

pub mod ir;

pub mod grammar;

pub mod generate;

pub mod tool;

pub mod fit;

pub mod triage;

pub mod reduce;

pub mod campaign;

pub mod cli;
