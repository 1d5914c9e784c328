//! Holds the tables against a target: which rules it accepts.

mod cached;
mod trial;
mod verifier;

pub use cached::generator_for;
pub use trial::{Trial, Trials};
pub use verifier::{Verdict, Verifier};
