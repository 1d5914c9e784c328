//! A fuzzer for MLIR opt tools. Each layer uses only those declared before it.

pub mod support;

pub mod ir;

pub mod grammar;

pub mod generate;

pub mod tool;

pub mod fit;

pub mod oracle;

pub mod bugs;

pub mod inputs;

pub mod reduce;

pub mod report;

pub mod campaign;

pub mod cli;
