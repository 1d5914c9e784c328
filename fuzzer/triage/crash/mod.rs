//! From what a crashed tool left behind to the identity of its bug.

pub(crate) mod log;
pub(crate) mod signature;
pub(crate) mod stack;
pub(crate) mod symbol;
