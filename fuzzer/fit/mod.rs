//! The fit layer.
