//! Our implementations of LibAFL's traits for running and judging a case.

pub mod executor;
pub mod feedbacks;
pub mod objective;
pub mod observers;
pub mod state;
