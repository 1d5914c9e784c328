//! What became of a case, and how that is told from the way the target ended.

use std::{borrow::Cow, sync::Arc, time::Duration};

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
    /// The gate did not let it run. The reason stands in place of what it would have printed on stderr.
    Refused,
}

impl Outcome {
    /// Whether the tool crashed or hit a limit.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::Crash { .. } | Self::Timeout | Self::OutOfMemory)
    }
}

/// The number of a basic block, within the [`Coverage`](super::Coverage) of one build.
pub type BlockId = u32;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// Demangled, in full. `None` where no symbol covers the address.
    pub function: Option<Arc<str>>,
    /// The path of the executable or library.
    pub module: Arc<str>,
    /// An address in the faulting or calling instruction, as `addr2line -e MODULE` takes it.
    pub offset: u64,
}

/// What became of a case in the last step that it came to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub outcome: Outcome,
    /// The number of that step, from 0.
    pub step: usize,
    /// What that step read, unless it is the first.
    pub step_input: Option<Vec<u8>>,
    /// All of it.
    pub stdout: Vec<u8>,
    /// A long one has a note in place of its middle.
    pub stderr: String,
    /// The stack of a crash, innermost first.
    pub frames: Vec<Frame>,
    /// The blocks that the case, in any step, was the first to reach.
    pub new_blocks: Vec<BlockId>,
    /// Those that it reached of the blocks given to [`Coverage::watch`](super::Coverage::watch), new or not.
    pub watched_blocks: Vec<BlockId>,
    pub time: Duration,
    /// Whether the program verified and its passes were started. Unknown if a plain run did not finish.
    pub passes_began: Option<bool>,
}

impl Run {
    /// `stdout` as text.
    pub fn printed(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stdout)
    }

    pub(super) fn refused(reason: &anyhow::Error) -> Run {
        Run { outcome: Outcome::Refused, stderr: format!("{reason:#}"), ..Run::default() }
    }

    /// The run of a case that went on from this step to `next`.
    pub(super) fn then(self, next: Run) -> Run {
        Run {
            step: self.step + 1,
            step_input: Some(self.stdout),
            new_blocks: [self.new_blocks, next.new_blocks].concat(),
            watched_blocks: [self.watched_blocks, next.watched_blocks].concat(),
            time: self.time + next.time,
            ..next
        }
    }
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
    /// The outcome of `run`, whose output and `passes_began` are filled in. `has_succeeded` stands in for an
    /// exit status where there is none.
    pub(super) fn outcome(self, run: &Run, has_succeeded: impl FnOnce(&Run) -> bool) -> Outcome {
        let failure = if run.passes_began == Some(true) { Outcome::PassFailed } else { Outcome::Rejected };
        match self {
            Self::TimedOut => Outcome::Timeout,
            Self::Exited(0) => Outcome::Fine,
            Self::Finished if has_succeeded(run) => Outcome::Fine,
            Self::Finished => failure,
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
