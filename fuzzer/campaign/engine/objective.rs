//! Which cases are solutions: crashes that no folder holds yet.

use anyhow::Result;
use libafl::Error;
use libafl::corpus::Testcase;
use libafl::executors::ExitKind;
use libafl::feedbacks::{Feedback, StateInitializer};

use super::input::CaseInput;
use super::knowledge::notebook;
use super::observers::Observers;
use super::{State, named, to_libafl};
use crate::campaign::message::Message;
use crate::campaign::stats::Count;
use crate::tool::Target;
use crate::triage::{BugStore, Recorded, Signature};

/// Confirms a new crash and saves it at once.
pub struct CrashObjective<'a> {
    pub target: &'a Target,
    pub bugs: &'a BugStore,
}

/// Tells the supervisor of a new bug, and queues it for reduction.
pub fn announce(state: &mut State, recorded: &Recorded) {
    let notebook = notebook(state);
    match recorded {
        Recorded::New(bug) => {
            let title = bug.title().trim_start_matches("[mlir] ").to_owned();
            if bug.signature.kind.is_crash() { Message::Crash(title) } else { Message::Finding(title) }
                .send();
            notebook.unreduced.push_back(bug.signature.clone());
        }
        Recorded::Unconfirmed => notebook.tally.add(Count::Unconfirmed, 1),
        Recorded::Known | Recorded::Improved => {}
    }
}

named!(CrashObjective<'_>, "crashes");
impl StateInitializer<State> for CrashObjective<'_> {}

impl<EM> Feedback<EM, CaseInput, Observers, State> for CrashObjective<'_> {
    fn is_interesting(
        &mut self,
        state: &mut State,
        _: &mut EM,
        input: &CaseInput,
        (seen, _): &Observers,
        exit_kind: &ExitKind,
    ) -> Result<bool, Error> {
        let (ExitKind::Crash, Some(run)) = (exit_kind, &seen.run) else { return Ok(false) };
        let recorded = self.bugs.record(self.target, &input.text, run, input.seed()).map_err(to_libafl)?;
        announce(state, &recorded);
        let notebook = notebook(state);
        if matches!(recorded, Recorded::Improved) {
            notebook.unreduced.extend(Signature::of_run(run));
        }
        notebook.verdict.new_bug = matches!(recorded, Recorded::New(_) | Recorded::Improved);
        notebook.verdict.known_bug = !notebook.verdict.new_bug;
        Ok(notebook.verdict.new_bug)
    }

    /// The bug's folder holds the case, so memory need not.
    fn append_metadata(
        &mut self,
        _: &mut State,
        _: &mut EM,
        _: &Observers,
        testcase: &mut Testcase<CaseInput>,
    ) -> Result<(), Error> {
        *testcase.input_mut() = None;
        Ok(())
    }
}
