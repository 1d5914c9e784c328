//! Holds the tables against a target: which rules it accepts, and what it can teach from examples.

mod cached;
pub mod learn;
mod trial;
mod verifier;

pub use cached::generator_for;
pub use trial::{Trial, Trials};
pub use verifier::{Verdict, Verifier};
