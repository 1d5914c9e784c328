//! What became of a case, and how that is told from the way the target ended.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

/// What one case may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// CPU time, not counting the target's start.
    pub time: Duration,
    pub memory_mb: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(10), memory_mb: 2048 }
    }
}

impl Limits {
    /// How long to wait for a target that is stuck without using the CPU.
    pub(super) fn patience(&self) -> Duration {
        self.time.saturating_mul(4).saturating_add(Duration::from_secs(10))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Outcome {
    #[default]
    Fine,
    /// The program did not parse or verify, or the pipeline did not parse.
    Rejected,
    PassFailed,
    /// `signal` is 0 for an `LLVM ERROR` that ended in `exit`.
    Crash {
        signal: i32,
    },
    Timeout,
    OutOfMemory,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// Demangled, in full. `None` where no symbol covers the address.
    pub function: Option<Arc<str>>,
    /// The path of the executable or library.
    pub module: Arc<str>,
    /// An address in the faulting or calling instruction, as `addr2line -e MODULE` takes it.
    pub offset: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub outcome: Outcome,
    /// Empty if a [`Runner`](super::Runner)'s case printed more than 4 MB.
    pub stdout: String,
    pub stderr: String,
    /// The stack of a crash, innermost first.
    pub frames: Vec<Frame>,
    pub new_blocks: u32,
    pub time: Duration,
    /// Whether the program verified and its passes were started. Unknown if a plain run did not finish.
    pub passes_began: Option<bool>,
}

/// Makes the target print its pipeline, which it does between verifying the program and running the passes.
pub(super) const ANNOUNCE_PASSES: &str = "--dump-pass-pipeline";

/// Removes what [`ANNOUNCE_PASSES`] printed, and tells whether it was there.
pub(super) fn take_announcement(stderr: &mut String) -> bool {
    let at_line_start = |&at: &usize| at == 0 || stderr.as_bytes()[at - 1] == b'\n';
    let Some(start) = stderr.match_indices("Pass Manager with ").map(|(at, _)| at).find(at_line_start) else {
        return false;
    };
    let end = stderr[start..].find(")\n\n").map_or(stderr.len(), |at| start + at + 3);
    stderr.replace_range(start..end, "");
    true
}

/// How the target stopped working on a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// It went on to the next chunk of its input, which it does after a failure too.
    Finished,
    Exited(i32),
    Signalled(i32),
    TimedOut,
}

const OUT_OF_MEMORY: [&str; 6] = [
    "LLVM ERROR: out of memory",
    "instance of 'std::bad_alloc'",
    "Sanitizer: hard rss limit exhausted",
    "Sanitizer: allocation-size-too-big",
    "Sanitizer: out-of-memory",
    "failed to map segment from shared object",
];

impl Ending {
    /// The outcome of `run`, whose output and `passes_began` are filled in.
    pub(super) fn outcome(self, run: &Run) -> Outcome {
        let failure = if run.passes_began == Some(true) { Outcome::PassFailed } else { Outcome::Rejected };
        match self {
            Self::TimedOut => Outcome::Timeout,
            Self::Exited(0) => Outcome::Fine,
            // A pass may print and then fail, or emit an error and succeed; a printed module ends in a blank line.
            Self::Finished if run.stdout.ends_with("\n\n") => Outcome::Fine,
            Self::Finished if run.stdout.is_empty() || run.stderr.contains("error: ") => failure,
            Self::Finished => Outcome::Fine,
            // The kernel's answers to a lack of memory and to endless output.
            Self::Signalled(libc::SIGKILL | libc::SIGXFSZ) => Outcome::OutOfMemory,
            _ if OUT_OF_MEMORY.iter().any(|text| run.stderr.contains(text)) => Outcome::OutOfMemory,
            Self::Signalled(signal) => Outcome::Crash { signal },
            _ if run.stderr.lines().any(|line| line.starts_with("LLVM ERROR: ")) => {
                Outcome::Crash { signal: 0 }
            }
            Self::Exited(_) => failure,
        }
    }
}

/// The target's output as text.
pub(super) fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
