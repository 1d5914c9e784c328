//! Tests against a real mlir-opt.
