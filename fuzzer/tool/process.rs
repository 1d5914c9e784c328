//! Starting a target: confined, repeatable, and unable to outlive us.

use std::{
    env,
    ffi::OsString,
    fs::File,
    io::{self, PipeWriter, Write},
    os::{
        fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd},
        unix::{fs::FileExt, process::CommandExt},
    },
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    sync::OnceLock,
    time::Duration,
};

use anyhow::{Context, Result};
use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, poll},
    sys::{
        personality::{self, Persona},
        resource::{Resource, getrlimit, setrlimit},
        signal::{Signal, killpg},
    },
    unistd::{Pid, setsid},
};

use super::{
    channel::{Channel, memory_file, path_for_target},
    kind::ToolKind,
    outcome::Limits,
    scratch::Scratch,
};

pub const MAX_FILE_SIZE: u64 = 256 << 20;
/// Linux's default, fixed so that a stack overflow and the address layout do not depend on the shell.
const STACK_SIZE: u64 = 8 << 20;
/// Waits are counted in ticks, so that time spent suspended does not count.
pub const TICK: Duration = Duration::from_millis(250);
/// The libc crate lacks this `fcntl` command.
const F_SETSIG: i32 = 10;

/// How to start a target.
#[derive(Clone)]
pub struct Launch {
    pub kind: &'static dyn ToolKind,
    pub path: PathBuf,
    pub extra_args: Vec<String>,
    /// Sanitizers reserve terabytes, so they are left to enforce the memory limit themselves.
    pub sanitized: bool,
}

/// A running target with whatever it starts. Dropping it ends them all.
pub struct Process {
    child: Child,
    status: Option<ExitStatus>,
    stderr: File,
    _lifeline: PipeWriter,
    pub scratch: Scratch,
}

impl Launch {
    pub fn arguments(&self, flags: &[String]) -> Vec<String> {
        let own = flags.iter().filter(|flag| !self.extra_args.contains(flag));
        self.extra_args.iter().chain(own).cloned().collect()
    }

    pub fn command(&self, flags: &[String], stdin: impl Into<Stdio>, stdout: impl Into<Stdio>) -> Command {
        let mut command = Command::new(&self.path);
        command.args(self.arguments(flags)).stdin(stdin).stdout(stdout);
        command
    }

    pub fn start(&self, mut command: Command, channel: &Channel, limits: Limits) -> Result<Process> {
        let scratch = Scratch::new()?;
        let stderr = memory_file()?;
        let sanitizer_options = format!(
            "abort_on_error=1:symbolize=0:detect_leaks=0:verify_asan_link_order=0:hard_rss_limit_mb={}",
            limits.memory_mb
        );
        command
            .stderr(stderr.try_clone()?)
            .current_dir(scratch.path())
            .env("TMPDIR", scratch.path())
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .env("MLIRFUZZ_CHANNEL", channel.path())
            .env("LD_PRELOAD", with_users_setting("LD_PRELOAD", path_for_target(library()?)))
            .env("ASAN_OPTIONS", with_users_setting("ASAN_OPTIONS", sanitizer_options));
        let (watched_end, lifeline) = io::pipe()?;
        let watched = watched_end.as_raw_fd();
        let memory = if self.sanitized { u64::MAX } else { limits.memory_mb.saturating_mul(1 << 20) };
        // SAFETY: `confine` only makes system calls, which is allowed between fork and exec.
        unsafe { command.pre_exec(move || Ok(confine(watched, memory)?)) };
        let child = command.spawn().with_context(|| format!("cannot start {}", self.path.display()))?;
        Ok(Process { child, status: None, stderr, _lifeline: lifeline, scratch })
    }
}

fn with_users_setting(variable: &str, ours: String) -> OsString {
    let mut value = OsString::from(ours);
    if let Some(theirs) = env::var_os(variable) {
        value.extend([":".into(), theirs]);
    }
    value
}

/// The preloaded library, as a file in memory: `LD_PRELOAD` cannot name a path with spaces.
fn library() -> Result<&'static File> {
    static LIBRARY: OnceLock<File> = OnceLock::new();
    if let Some(file) = LIBRARY.get() {
        return Ok(file);
    }
    let mut file = memory_file()?;
    file.write_all(include_bytes!(concat!(env!("OUT_DIR"), "/preload.so")))?;
    Ok(LIBRARY.get_or_init(|| file))
}

fn confine(lifeline: RawFd, memory: u64) -> nix::Result<()> {
    // In a session of its own, the target gets no Ctrl-C from the terminal.
    let group = setsid()?.as_raw();
    // When our end of the pipe closes, however we die, the kernel sends the whole group SIGKILL.
    for (command, argument) in [
        (libc::F_SETOWN, -group),
        (F_SETSIG, libc::SIGKILL),
        (libc::F_SETFL, libc::O_ASYNC),
        (libc::F_SETFD, 0),
    ] {
        // SAFETY: these commands take an integer and touch no memory.
        Errno::result(unsafe { libc::fcntl(lifeline, command, argument) })?;
    }
    // Some containers forbid this. Runs are then less repeatable, but still right.
    let _ = personality::set(Persona::ADDR_NO_RANDOMIZE);
    for (resource, limit) in [
        (Resource::RLIMIT_CORE, 0),
        (Resource::RLIMIT_DATA, memory),
        (Resource::RLIMIT_FSIZE, MAX_FILE_SIZE),
        (Resource::RLIMIT_STACK, STACK_SIZE),
    ] {
        let (_, hard) = getrlimit(resource)?;
        setrlimit(resource, limit.min(hard), hard)?;
    }
    Ok(())
}

impl Process {
    /// Waits for the target to end by itself; `None` if it has not within `patience`.
    pub fn wait(mut self, patience: Duration) -> Result<(Option<ExitStatus>, String)> {
        // SAFETY: the call takes two integers.
        let descriptor = Errno::result(unsafe { libc::syscall(libc::SYS_pidfd_open, self.child.id(), 0) })
            .context("cannot wait for the target (Linux 5.3 or later is needed)")?;
        // SAFETY: the descriptor is new, and nothing else owns it.
        let descriptor = unsafe { OwnedFd::from_raw_fd(descriptor as RawFd) };
        let (mut waited, mut ended) = (Duration::ZERO, false);
        while !ended && waited < patience {
            ended = readable_within_tick(descriptor.as_fd())?;
            waited += TICK;
        }
        self.end();
        Ok((self.status.filter(|_| ended), String::from_utf8_lossy(&contents(&self.stderr)?).into()))
    }

    fn end(&mut self) {
        if self.status.is_none() {
            // Until it is waited for, the child keeps the group's number from being reused.
            let _ = killpg(Pid::from_raw(self.child.id() as i32), Signal::SIGKILL);
            self.status = self.child.wait().ok();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

pub fn readable_within_tick(descriptor: BorrowedFd) -> Result<bool> {
    loop {
        match poll(&mut [PollFd::new(descriptor, PollFlags::POLLIN)], TICK.as_millis() as u16) {
            Err(Errno::EINTR) => {}
            ready => return Ok(ready? > 0),
        }
    }
}

/// All that a target wrote to `file`.
pub fn contents(file: &File) -> Result<Vec<u8>> {
    let mut bytes = vec![0; file.metadata()?.len() as usize];
    file.read_exact_at(&mut bytes, 0)?;
    Ok(bytes)
}
