//! A tool that crashes, and how its bug is named from what it left behind.

pub mod log;
pub mod stack;
pub mod symbol;

use std::borrow::Cow;

use anyhow::Result;
use nix::sys::signal::Signal;

use self::log::Cause;
use self::stack::Role;
use super::{Check, Failure, Kind, Lab, NO_CRASH, Oracle, Pace, Signature, Test, mention};
use crate::ir::RawCase;
use crate::support::text::shorten;
use crate::tool::{Frame, Outcome, Run, Target, opt};

pub const ASSERTION: Kind = Kind::new("assertion").of_assertions();
pub const UNREACHABLE: Kind = Kind::new("unreachable").of_assertions();
/// `LLVM ERROR`, or an uncaught exception.
pub const FATAL: Kind = Kind::new("fatal");
pub const SIGNAL: Kind = Kind::new("signal").chancy();
pub const STACK_OVERFLOW: Kind = Kind::new("stack-overflow").chancy();
pub const SANITIZER: Kind = Kind::new("sanitizer").chancy().of_sanitizers();

/// Some fatal errors end with status 1, as a diagnostic does.
const NO_FATAL_ERROR: &str = r#"! "$@" 2>&1 | grep "^LLVM ERROR""#;

pub struct Crash;

impl Oracle for Crash {
    fn kinds(&self) -> &'static [Kind] {
        &[ASSERTION, UNREACHABLE, FATAL, SIGNAL, STACK_OVERFLOW, SANITIZER]
    }

    fn evident_in(&self, case: &RawCase, run: &Run) -> Option<Failure> {
        let signature = signature_of_run(run)?;
        let verifies = run.passes_began.or_else(|| stack::input_verified(&frames_of(run, None)));
        Some(Failure { signature, case: case.clone(), run: run.clone(), verifies })
    }

    fn isolate(&self, _: &mut Lab, case: &RawCase) -> Result<Option<RawCase>> {
        Ok(Some(case.clone()))
    }

    fn check(&self, lab: &mut Lab, case: &RawCase) -> Result<Check> {
        Ok(Check::of_run(case, &lab.run(case)?))
    }

    /// A crash counts only in a plain process. That runs the step that crashed, as a maintainer would.
    fn confirm(&self, lab: &mut Lab, seen: Failure) -> Result<Option<Failure>> {
        let mut step = seen.case.steps[seen.run.step].clone();
        step.flags.retain(|flag| flag != opt::PRINT_GENERIC);
        let case = RawCase::new(seen.run.step_input.unwrap_or(seen.case.input), [step]);
        let mut confirmed = lab.at(Pace::Alone, |lab| self.check(lab, &case))?.failure();
        if let Some(same) = confirmed.as_mut().filter(|failure| failure.signature == seen.signature) {
            same.verifies = seen.verifies.or(same.verifies);
        }
        Ok(confirmed)
    }

    fn title(&self, signature: &Signature, subject: &str) -> String {
        format!("{subject} crashes{}: {}", mention("in", signature), shorten(&self.summary(signature), 120))
    }

    fn summary(&self, signature: &Signature) -> String {
        let Signature { kind, message, site, .. } = signature;
        match *kind {
            ASSERTION if site.ends_with('>') && site.starts_with("llvm::") => {
                format!("{} failed", &site["llvm::".len()..])
            }
            ASSERTION => match message.strip_suffix('"').and_then(|text| text.split_once("&& \"")) {
                Some((_, words)) => format!("assertion \"{}\"", words.replace("\" \"", "")),
                None => format!("assertion `{message}`"),
            },
            FATAL => format!("fatal error \"{message}\""),
            SIGNAL | SANITIZER => message.clone(),
            _ => signature.plain_summary(),
        }
    }

    fn test(&self, _: &Target, signature: &Signature, case: RawCase) -> Test {
        let mut guards = vec![NO_CRASH.into()];
        if signature.kind == FATAL {
            guards.push(NO_FATAL_ERROR.into());
        }
        Test { case, guards }
    }
}

/// The signature of a run that crashed.
pub fn signature_of_run(run: &Run) -> Option<Signature> {
    let Outcome::Crash { signal } = run.outcome else { return None };
    let cause = log::cause(&run.stderr);
    let frames = frames_of(run, cause.as_ref());
    let signal = Signal::try_from(signal).map_or("signal", Signal::as_str);
    Some(signature(cause, &frames, signal))
}

/// The signature of the crash that `text` shows, in what a tool printed or in a report quoting it.
pub fn signature_of_log(text: &str) -> Option<Signature> {
    let cause = log::cause(text);
    let frames = log::frames(cause.as_ref().map_or(text, |cause| cause.tail));
    // A log does not name the signal. It is an abort if the trace shows one, else most likely this.
    let aborted = frames.iter().filter_map(|frame| frame.function.as_deref()).any(|name| name == "abort");
    let signal = if aborted { Signal::SIGABRT } else { Signal::SIGSEGV };
    (cause.is_some() || !frames.is_empty()).then(|| signature(cause, &frames, signal.as_str()))
}

fn signature(cause: Option<Cause>, frames: &[Frame], signal: &str) -> Signature {
    let may_be_overflow = cause.as_ref().is_none_or(|cause| cause.message.ends_with("stack-overflow"));
    if may_be_overflow && let Some(place) = stack::recursion(frames) {
        return Signature::new(STACK_OVERFLOW, &place, "");
    }
    let place = stack::place(frames);
    match cause {
        Some(Cause { kind, message, site, .. }) => Signature { kind, place, message, site },
        None => Signature::new(SIGNAL, &place, signal),
    }
}

/// Whether `seen`, which a case gives on one build, is that build's name for `stated`, which the same case gave on
/// another. It is if the check is the same and the places cannot be compared: one is missing or is an address, or
/// the check is in code of its own, which builds inline into different callers.
pub fn is_renamed(stated: &Signature, seen: &Signature) -> bool {
    let is_unnamed = |place: &str| place.is_empty() || stack::is_address(place);
    stated.kind.is_crash()
        && Signature { place: seen.place.clone(), ..stated.clone() } == *seen
        && (is_own_check(stated) || is_unnamed(&stated.place) || is_unnamed(&seen.place))
}

/// Whether the cause of a crash says which bug it is, as a failed cast or a signal does not.
pub fn has_own_message(signature: &Signature) -> bool {
    is_own_check(signature) || matches!(signature.kind, UNREACHABLE | FATAL)
}

fn is_own_check(signature: &Signature) -> bool {
    match signature.kind {
        ASSERTION => stack::role_of(&signature.site) == Role::Own,
        UNREACHABLE => signature.site.ends_with(".cpp"),
        _ => false,
    }
}

/// The backtrace of a run: the one that we took, or else the one that the tool printed.
pub fn frames_of<'a>(run: &'a Run, cause: Option<&Cause>) -> Cow<'a, [Frame]> {
    if run.frames.is_empty() {
        return log::frames(cause.map_or(&run.stderr, |cause| cause.tail)).into();
    }
    Cow::Borrowed(&run.frames)
}
