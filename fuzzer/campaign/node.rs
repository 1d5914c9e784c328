//! The process that fuzzes for one shift.

use std::time::Instant;

use anyhow::{Result, ensure};
use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::unistd::{Pid, getppid};

use super::cluster::launch::launch;
use super::cluster::link::Link;
use super::message::{Message, note};
use super::plan::{Peers, Setup, Shift};
use super::{seeds, worker};

/// How a worker or a node ended, from best to worst. The number is its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Done = 0,
    /// It needs a new shift, as when the target was rebuilt.
    Renew = 10,
    /// It was killed, or it panicked.
    Died = 11,
    /// It met an error, and has sent the message.
    Failed = 12,
}

impl Ending {
    pub fn of_code(code: Option<i32>) -> Self {
        let endings = [Ending::Done, Ending::Renew, Ending::Failed];
        endings.into_iter().find(|&ending| Some(ending as i32) == code).unwrap_or(Ending::Died)
    }
}

/// Fuzzes for one shift as the child of [`super::supervise`], to which it speaks on stdout, and exits.
pub fn run_node(shift: Shift, prepare: impl FnOnce() -> Result<Setup>) -> ! {
    let deadline = shift.time.map(|time| Instant::now() + time);
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        note(&format!("mlirfuzz itself has a bug at {place}: {}", panic.payload_as_str().unwrap_or("panic")));
    }));
    let run = || {
        end_with_parent(Pid::from_raw(shift.supervisor))?;
        // Started as /proc/self/exe, it would be listed as "exe".
        prctl::set_name(c"mlirfuzz")?;
        let setup = prepare()?;
        let seeds = seeds::load(&setup)?;
        let work = |link| worker::work(&setup, shift, deadline, seeds, link);
        match (setup.plan.jobs, setup.plan.peers) {
            (1, Peers::None) => work(Link::alone()),
            _ => launch(&setup.plan, work),
        }
    };
    exit(run())
}

pub(super) fn exit(result: Result<Ending>) -> ! {
    let ending = result.unwrap_or_else(|error| {
        Message::Error(format!("{error:#}")).send();
        Ending::Failed
    });
    std::process::exit(ending as i32)
}

/// Has the kernel kill this process when its parent ends, even by SIGKILL.
pub(super) fn end_with_parent(parent: Pid) -> Result<()> {
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    ensure!(getppid() == parent, "the campaign has ended");
    Ok(())
}
