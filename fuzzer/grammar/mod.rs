//! The grammar layer.

pub mod import;
