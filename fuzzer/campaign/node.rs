//! The process that fuzzes for one orders.

use std::time::Instant;

use anyhow::Result;
use nix::sys::prctl;
use nix::unistd::Pid;

use super::cluster::launch::launch;
use super::cluster::link::Link;
use super::message::note;
use super::plan::{NodeOrders, Peers, Setup};
use super::process::{end_with_parent, exit};
use super::{seeds, worker};

/// Fuzzes for one shift as the child of [`super::supervise`], to which it speaks on stdout, and exits.
pub fn run_node(orders: NodeOrders, prepare: impl FnOnce() -> Result<Setup>) -> ! {
    let deadline = orders.time.map(|time| Instant::now() + time);
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        note(&format!("mlirfuzz itself has a bug at {place}: {}", panic.payload_as_str().unwrap_or("panic")));
    }));
    let run = || {
        end_with_parent(Pid::from_raw(orders.supervisor))?;
        // Started as /proc/self/exe, it would be listed as "exe".
        prctl::set_name(c"mlirfuzz")?;
        let setup = prepare()?;
        let seeds = seeds::load(&setup)?;
        let work = |link| worker::work(&setup, orders, deadline, seeds, link);
        match (setup.plan.jobs, setup.plan.peers) {
            (1, Peers::None) => work(Link::alone()),
            _ => launch(&setup.plan, work),
        }
    };
    exit(run())
}
