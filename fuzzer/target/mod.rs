//! The target layer.
