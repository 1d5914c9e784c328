//! The identity of a bug.

use std::borrow::Cow;
use std::fmt;

use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::log::{self, Cause};
use super::stack::{self, Role};
use super::symbol::short_name;
use crate::tool::{Frame, Outcome, Run};

const FOLDER_WORDS_CHARS: usize = 80;

/// How the tool failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Assertion,
    Unreachable,
    /// `LLVM ERROR`, or an uncaught exception.
    Fatal,
    Signal,
    StackOverflow,
    Sanitizer,
    /// A pass turned valid IR into invalid IR.
    InvalidOutput,
    /// Printed text does not read back.
    TextRoundTrip,
    /// Written bytecode does not read back.
    BytecodeRoundTrip,
    Hang,
    OutOfMemory,
}

impl Kind {
    pub const ALL: [Kind; 11] = [
        Kind::Assertion,
        Kind::Unreachable,
        Kind::Fatal,
        Kind::Signal,
        Kind::StackOverflow,
        Kind::Sanitizer,
        Kind::InvalidOutput,
        Kind::TextRoundTrip,
        Kind::BytecodeRoundTrip,
        Kind::Hang,
        Kind::OutOfMemory,
    ];

    /// Crashes go under `crashes/`, the rest under `findings/`.
    pub fn is_crash(self) -> bool {
        self < Kind::InvalidOutput
    }

    pub fn name(self) -> &'static str {
        match self {
            Kind::Assertion => "assertion",
            Kind::Unreachable => "unreachable",
            Kind::Fatal => "fatal",
            Kind::Signal => "signal",
            Kind::StackOverflow => "stack-overflow",
            Kind::Sanitizer => "sanitizer",
            Kind::InvalidOutput => "invalid-output",
            Kind::TextRoundTrip => "text-round-trip",
            Kind::BytecodeRoundTrip => "bytecode-round-trip",
            Kind::Hang => "hang",
            Kind::OutOfMemory => "out-of-memory",
        }
    }
}

/// What failed and in whose code. It holds no path, line number, pass or template argument, and an
/// address only where the tool has no symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Signature {
    pub kind: Kind,
    /// The first function on the stack that is not shared plumbing; for a finding, the pass or op at fault.
    pub place: String,
    /// The asserted condition, the error message or the signal.
    pub message: String,
    /// The function that holds the assertion, or the file that holds the `llvm_unreachable`.
    pub site: String,
}

impl Signature {
    /// The signature of a run that crashed.
    pub fn of_run(run: &Run) -> Option<Signature> {
        let Outcome::Crash { signal } = run.outcome else { return None };
        let cause = log::cause(&run.stderr);
        let frames = frames_of(run, cause.as_ref());
        let signal = Signal::try_from(signal).map_or("signal", Signal::as_str);
        Some(Signature::new(cause, &frames, signal))
    }

    /// The signature of the crash that `text` shows, in what a tool printed or in a report quoting it.
    pub fn of_log(text: &str) -> Option<Signature> {
        let cause = log::cause(text);
        let frames = log::frames(cause.as_ref().map_or(text, |cause| cause.tail));
        // A log does not name the signal. It is an abort if the trace shows one, else most likely this.
        let aborted = frames.iter().filter_map(|frame| frame.function.as_deref()).any(|name| name == "abort");
        let signal = if aborted { Signal::SIGABRT } else { Signal::SIGSEGV };
        (cause.is_some() || !frames.is_empty()).then(|| Signature::new(cause, &frames, signal.as_str()))
    }

    /// The signature of a failure that is no crash. `message` must be free of the input's particulars.
    pub fn of_finding(kind: Kind, place: &str, message: &str) -> Signature {
        Signature { kind, place: place.into(), message: message.into(), site: String::new() }
    }

    fn new(cause: Option<Cause>, frames: &[Frame], signal: &str) -> Signature {
        let may_be_overflow = cause.as_ref().is_none_or(|cause| cause.message.ends_with("stack-overflow"));
        if may_be_overflow && let Some(place) = stack::recursion(frames) {
            return Signature {
                kind: Kind::StackOverflow,
                place,
                message: String::new(),
                site: String::new(),
            };
        }
        let place = stack::place(frames);
        match cause {
            Some(Cause { kind, message, site, .. }) => Signature { kind, place, message, site },
            None => Signature { kind: Kind::Signal, place, message: signal.into(), site: String::new() },
        }
    }

    /// Whether two signatures, perhaps of different builds, show one bug. Builds inline differently, so
    /// a check outside the plumbing is enough by itself, as is any cause when a log has no trace.
    pub fn is_same_bug(&self, other: &Signature) -> bool {
        let same_cause = (self.kind, &self.message, &self.site) == (other.kind, &other.message, &other.site);
        let speaks_for_itself = || match self.kind {
            Kind::Assertion => stack::role_of(&self.site) == Role::Own,
            Kind::Unreachable if self.site.ends_with(".cpp") => true,
            Kind::Unreachable | Kind::Fatal => self.place.is_empty() || other.place.is_empty(),
            _ => false,
        };
        same_cause && (self.place == other.place || speaks_for_itself())
    }

    /// What went wrong, without the place.
    pub fn summary(&self) -> String {
        let message = &self.message;
        match self.kind {
            Kind::Assertion if self.site.ends_with('>') && self.site.starts_with("llvm::") => {
                format!("{} failed", &self.site["llvm::".len()..])
            }
            Kind::Assertion => match message.strip_suffix('"').and_then(|text| text.split_once("&& \"")) {
                Some((_, words)) => format!("assertion \"{}\"", words.replace("\" \"", "")),
                None => format!("assertion `{message}`"),
            },
            Kind::Unreachable if !message.is_empty() => format!("unreachable \"{message}\""),
            Kind::Fatal => format!("fatal error \"{message}\""),
            Kind::Signal | Kind::Sanitizer => message.clone(),
            kind if message.is_empty() => kind.name().replace('-', " "),
            kind => format!("{} \"{message}\"", kind.name().replace('-', " ")),
        }
    }

    /// A readable name that is safe in any file system and shell, and differs for each signature.
    pub fn folder_name(&self) -> String {
        let text = format!("{} {}", short_name(&self.place), self.summary());
        let words =
            text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let mut name = words.collect::<Vec<_>>().join("-");
        if name.len() > FOLDER_WORDS_CHARS {
            name.truncate(name[..FOLDER_WORDS_CHARS].rfind('-').unwrap_or(FOLDER_WORDS_CHARS));
        }
        let identity = [self.kind.name(), &self.place, &self.message, &self.site].join("\n");
        format!("{name}-{:08x}", xxh3_64(identity.as_bytes()) as u32)
    }
}

/// The backtrace of a run: the one that we took, or else the one that the tool printed.
pub fn frames_of<'a>(run: &'a Run, cause: Option<&Cause>) -> Cow<'a, [Frame]> {
    if run.frames.is_empty() {
        return log::frames(cause.map_or(&run.stderr, |cause| cause.tail)).into();
    }
    Cow::Borrowed(&run.frames)
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&crate::triage::text::one_line(&self.summary()))?;
        match short_name(&self.place) {
            "" => Ok(()),
            place => write!(out, " in {}", crate::triage::text::one_line(place)),
        }
    }
}
