//! Small things that every implementation of a LibAFL trait needs.

use libafl::Error;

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
pub(super) use named;
