//! From what a crashed tool left behind to the identity of its bug.

pub(super) mod log;
pub(super) mod signature;
pub(super) mod stack;
pub(super) mod symbol;
