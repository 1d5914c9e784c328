//! How a rule, a sampler or a mutator gives up.

use crate::grammar::{Grammar, Place};

/// Why a rule gave up. That is routine: the builder undoes its work and chooses again.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub reason: &'static str,
    pub place: Option<Place>,
    /// Whether something was of the wrong sort. A rule that only ever ends so is reported to its author.
    pub is_type_error: bool,
}

pub type Attempt<T> = Result<T, Failure>;

impl From<&'static str> for Failure {
    fn from(reason: &'static str) -> Self {
        Self { reason, place: None, is_type_error: false }
    }
}

impl Failure {
    /// Names the innermost statement; for a type error, the innermost in a user's table.
    #[cold]
    pub fn at(self, place: Place, grammar: &Grammar) -> Self {
        let inner = self.place.filter(|&inner| !(self.is_type_error && grammar.is_shipped(inner)));
        Self { place: inner.or(Some(place)), ..self }
    }
}

pub fn require(condition: bool, reason: &'static str) -> Attempt<()> {
    if condition { Ok(()) } else { Err(reason.into()) }
}
