//! The kinds of message that travel over LLMP.

use libafl_bolts::llmp::Tag;

/// A LibAFL event, for every worker on every machine.
pub const EVENT: Tag = Tag(0x4d4c_0001);
/// From a broker to its own workers: save and end.
pub const STOP: Tag = Tag(0x4d4c_0002);
/// From broker to broker: the connection is alive.
pub const HEARTBEAT: Tag = Tag(0x4d4c_0003);
