//! The ir layer.
