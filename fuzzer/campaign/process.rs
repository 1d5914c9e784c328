//! How the processes of a campaign end.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, ensure};
use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::unistd::{Pid, getppid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::message::Message;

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

pub fn exit(result: Result<Ending>) -> ! {
    let ending = result.unwrap_or_else(|error| {
        Message::Error(format!("{error:#}")).send();
        Ending::Failed
    });
    std::process::exit(ending as i32)
}

/// Has the kernel kill this process when its parent ends, even by SIGKILL.
pub fn end_with_parent(parent: Pid) -> Result<()> {
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    ensure!(getppid() == parent, "the campaign has ended");
    Ok(())
}

/// A flag that goes up when the process is asked to end.
pub fn stop_flag() -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}
