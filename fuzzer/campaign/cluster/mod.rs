//! Many workers and many machines, on LibAFL's Launcher and LLMP.

mod broker;
pub mod launch;
pub mod link;
mod pages;
mod tags;
