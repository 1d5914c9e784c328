//! The search that all reductions share: try an edit, and keep it if the failure stays.

use anyhow::Result;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::goal::Goal;
use crate::ir::{Case, Pipeline, Traits};
use crate::oracle::Lab;

pub struct Reduced {
    pub case_text: String,
    /// False if the budget ended first.
    pub finished: bool,
}

/// When a reduction stops short.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    /// In the unit of [`Lab::spent`].
    pub runs: f64,
    pub is_interrupted: &'a dyn Fn() -> bool,
}

impl Budget<'_> {
    pub fn of(runs: f64) -> Self {
        Self { runs, is_interrupted: &|| false }
    }
}

/// A case in a form that can be edited.
pub trait Subject: Clone {
    fn pipeline(&self) -> &Pipeline;
    fn pipeline_mut(&mut self) -> &mut Pipeline;
    /// Repairs what an edit has left, and gives the text to run, unless it is beyond repair.
    fn finish_edit(&mut self, traits: &Traits) -> Option<String>;
}

impl Subject for Case {
    fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    fn pipeline_mut(&mut self) -> &mut Pipeline {
        &mut self.pipeline
    }

    fn finish_edit(&mut self, traits: &Traits) -> Option<String> {
        self.program.supply_missing_values(traits);
        self.program.validate().is_ok().then(|| self.to_string())
    }
}

/// Candidates run one at a time: a run costs the same alone as in a batch, and each answer decides what
/// is worth trying next.
pub struct Shrinker<'a, 'lab, S> {
    /// The smallest case so far.
    pub best: S,
    pub traits: &'a Traits,
    text: String,
    lab: &'a mut Lab<'lab>,
    goal: &'a mut Goal,
    tried: FxHashSet<u64>,
    steps: usize,
    budget: Budget<'a>,
    spent_before: f64,
    error: Option<anyhow::Error>,
}

impl<'a, 'lab, S: Subject> Shrinker<'a, 'lab, S> {
    pub fn new(
        lab: &'a mut Lab<'lab>,
        traits: &'a Traits,
        goal: &'a mut Goal,
        mut best: S,
        budget: Budget<'a>,
    ) -> Self {
        let text = best.finish_edit(traits).unwrap_or_default();
        let tried = FxHashSet::from_iter([xxh3_64(text.as_bytes())]);
        Self {
            best,
            traits,
            text,
            spent_before: lab.spent(),
            lab,
            goal,
            tried,
            steps: 0,
            budget,
            error: None,
        }
    }

    /// Keeps the edit if the case still fails. An edit that changes nothing costs no run.
    pub fn attempt(&mut self, edit: impl FnOnce(&mut S)) -> bool {
        if self.must_stop() {
            return false;
        }
        let mut candidate = self.best.clone();
        edit(&mut candidate);
        let Some(text) = candidate.finish_edit(self.traits) else { return false };
        if !self.tried.insert(xxh3_64(text.as_bytes())) {
            return false;
        }
        let is_met = self.goal.is_met(self.lab, &text).map_err(|error| self.error = Some(error)) == Ok(true);
        if is_met {
            (self.best, self.text) = (candidate, text);
            self.steps += 1;
        }
        is_met
    }

    /// Tries `edit` on all of `items` at once, then on halves, and so on down to each alone.
    pub fn in_chunks<T>(&mut self, items: impl Fn(&S) -> Vec<T>, edit: impl Fn(&mut S, &[T])) {
        let mut size = items(&self.best).len();
        while size > 0 {
            let left = self.sweep(size, &items, &edit);
            size = if size == 1 { 0 } else { size.min(left).div_ceil(2) };
        }
    }

    /// Tries `edit` on each of `items` alone.
    pub fn each<T>(&mut self, items: impl Fn(&S) -> Vec<T>, edit: impl Fn(&mut S, &T)) {
        self.sweep(1, &items, &|subject, chunk| edit(subject, &chunk[0]));
    }

    /// Goes from the last item to the first, so that users go before what they use. Tells how many are left.
    fn sweep<T>(&mut self, size: usize, items: &dyn Fn(&S) -> Vec<T>, edit: &dyn Fn(&mut S, &[T])) -> usize {
        let mut current = items(&self.best);
        let mut end = current.len();
        while end > 0 && !self.must_stop() {
            let start = end.saturating_sub(size);
            if self.attempt(|subject| edit(subject, &current[start..end])) {
                current = items(&self.best);
            }
            end = start.min(current.len());
        }
        current.len()
    }

    /// Repeats `round` for as long as it gets anywhere.
    pub fn repeat(&mut self, round: impl Fn(&mut Self)) {
        loop {
            let before = self.steps;
            round(self);
            if self.steps == before {
                return;
            }
        }
    }

    /// Runs something other than a candidate.
    pub fn experiment<T>(&mut self, work: impl FnOnce(&mut Lab, &S) -> Result<Option<T>>) -> Option<T> {
        if self.must_stop() {
            return None;
        }
        work(self.lab, &self.best).map_err(|error| self.error = Some(error)).ok()?
    }

    fn must_stop(&self) -> bool {
        self.error.is_some()
            || self.lab.spent() - self.spent_before >= self.budget.runs
            || (self.budget.is_interrupted)()
    }

    pub fn finish(self) -> Result<Reduced> {
        let finished = !self.must_stop();
        self.error.map_or(Ok(Reduced { case_text: self.text, finished }), Err)
    }
}
