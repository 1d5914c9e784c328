//! Many workers and many machines, on LibAFL's Launcher and LLMP.

mod broker;
pub mod launch;
pub mod link;
mod pages;

use libafl_bolts::llmp::Tag;

/// A LibAFL event, for every worker on every machine.
const EVENT: Tag = Tag(0x4d4c_0001);
/// From a broker to its own workers: save and end.
const STOP: Tag = Tag(0x4d4c_0002);
/// From broker to broker: the connection is alive.
const HEARTBEAT: Tag = Tag(0x4d4c_0003);
