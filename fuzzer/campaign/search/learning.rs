//! Credits what became of a case to its parent, and to the rules, passes and mutators that made it.

use libafl::Error;
use libafl::executors::ExitKind;
use libafl::feedbacks::{Feedback, StateInitializer};
use libafl::state::HasCorpus;

use crate::campaign::engine::observers::Observers;
use crate::campaign::engine::state::{State, metadata};
use crate::campaign::glue::named;
use crate::campaign::input::{CaseInput, Source};
use crate::campaign::plan::{Part, Plan};
use crate::generate::Lesson;

pub fn learn(plan: &Plan, state: &mut State, input: &CaseInput, lesson: &Lesson) {
    let (Source::Made { origin, parent }, Some(case)) = (&input.source, input.parsed()) else { return };
    if let Some(parent) = parent.and_then(|id| state.corpus_mut().entry_mut(id)) {
        let offspring = &mut parent.offspring;
        offspring.runs = offspring.runs.saturating_add(1);
        offspring.with_blocks += u32::from(lesson.new_blocks > 0);
        offspring.new_bugs += u32::from(lesson.new_bug);
        offspring.known_bugs += u32::from(lesson.known_bug);
        offspring.wasted += u32::from(lesson.wasted);
    }
    if plan.uses(Part::Learning) {
        metadata(state).knowledge.experience.record(case, origin, lesson);
    }
}

/// Learns from every case that is no solution, whichever stage ran it, and keeps none. What a solution teaches is
/// known only once it has been confirmed.
pub struct LearningFeedback<'a>(pub &'a Plan);

named!(LearningFeedback<'_>, "learning");
impl StateInitializer<State> for LearningFeedback<'_> {}

impl<EM> Feedback<EM, CaseInput, Observers, State> for LearningFeedback<'_> {
    fn is_interesting(
        &mut self,
        state: &mut State,
        _: &mut EM,
        input: &CaseInput,
        (seen, (effect, ())): &Observers,
        exit_kind: &ExitKind,
    ) -> Result<bool, Error> {
        let lesson = Lesson {
            verified: seen.verified,
            new_blocks: seen.new_blocks,
            new_bug: false,
            known_bug: *exit_kind == ExitKind::Crash,
            wasted: matches!(exit_kind, ExitKind::Timeout | ExitKind::Oom),
            effects: effect.effects.as_ref(),
        };
        learn(self.0, state, input, &lesson);
        Ok(false)
    }
}
