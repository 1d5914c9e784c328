//! Our implementations of LibAFL's traits for running and judging a case.

pub mod executor;
pub mod feedbacks;
pub mod input;
pub mod knowledge;
pub mod objective;
pub mod observers;

use libafl::Error;
use libafl::corpus::InMemoryCorpus;
use libafl::state::StdState;
use rand_chacha::ChaCha8Rng;

use self::input::CaseInput;
use super::store::corpus::CaseCorpus;

pub type State = StdState<CaseCorpus, CaseInput, ChaCha8Rng, InMemoryCorpus<CaseInput>>;

/// Carries an error through LibAFL.
pub fn to_libafl(error: anyhow::Error) -> Error {
    Error::unknown(format!("{error:#}"))
}

/// The inverse of [`to_libafl`].
pub fn from_libafl(error: Error) -> anyhow::Error {
    match error {
        Error::Unknown(message, _) => anyhow::anyhow!(message),
        error => error.into(),
    }
}

/// Implements LibAFL's `Named`.
macro_rules! named {
    ($type:ty, $name:literal) => {
        impl libafl_bolts::Named for $type {
            fn name(&self) -> &std::borrow::Cow<'static, str> {
                static NAME: std::borrow::Cow<'static, str> = std::borrow::Cow::Borrowed($name);
                &NAME
            }
        }
    };
}
use named;
