//! The search policy: which cases to try next, and what to make of their results.

pub mod learning;
pub mod mixer;
pub mod producers;
pub mod scheduler;
pub mod tuning;
pub mod weight;
