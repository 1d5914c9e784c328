//! The generate layer.
