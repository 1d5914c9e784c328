//! What a campaign learns: which dialects, rules, passes and mutators pay, and which passes act on which ops.
//!
//! It counts cases and never looks at a clock, so that a seed repeats a campaign. The constants are guesses.

use super::candidate::{Origin, Way};
use super::effects::Effects;
use crate::ir::{Case, Name};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a case earns, and what it costs beyond its run, which is about 1.
const GAIN_OF_BUG: f32 = 25.0;
const GAIN_OF_BLOCKS: f32 = 1.0;
const COST_OF_KNOWN_BUG: f32 = 2.0;
const COST_OF_WASTE: f32 = 80.0;
/// What once paid soon runs dry, so all scores are halved after this many cases.
const HALF_LIFE: u64 = 30_000;
/// Everything starts as if it had earned this much at the usual rate.
const PRIOR_GAIN: f32 = 25.0;
/// No way falls far below this share, so that it is noticed when it starts to pay.
const LEAST_SHARE: f32 = 0.03;
/// Nothing is ever given up, nor takes over.
const MERITS: (f32, f32) = (0.08, 4.0);

/// The way's share of the cases while all pay alike.
fn usual_share(way: Way) -> f32 {
    match way {
        Way::Seed | Way::NearValid => 0.1,
        Way::Small => 0.15,
        Way::Fresh => 0.25,
        Way::Mutant => 0.28,
        Way::Continuation => 0.12,
    }
}

/// What became of a case.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lesson<'a> {
    pub verified: bool,
    pub new_blocks: u32,
    pub new_bug: bool,
    pub known_bug: bool,
    /// It ran out of time or memory.
    pub wasted: bool,
    /// What its passes changed, if they ran to the end.
    pub effects: Option<&'a Effects>,
}

/// The figures of the cases that one dialect, rule, pass or mutator had a part in.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Score {
    runs: u64,
    verified: u64,
    with_new_blocks: u64,
    new_bugs: u64,
    known_bugs: u64,
    wasted: u64,
    recent_gain: f32,
    recent_cost: f32,
}

impl Score {
    fn add(&mut self, lesson: &Lesson, cost_of_run: f32) {
        let worth = |happened: bool, worth: f32| if happened { worth } else { 0.0 };
        self.runs += 1;
        self.verified += u64::from(lesson.verified);
        self.with_new_blocks += u64::from(lesson.new_blocks > 0);
        self.new_bugs += u64::from(lesson.new_bug);
        self.known_bugs += u64::from(lesson.known_bug);
        self.wasted += u64::from(lesson.wasted);
        self.recent_gain += worth(lesson.new_bug, GAIN_OF_BUG) + worth(lesson.new_blocks > 0, GAIN_OF_BLOCKS);
        self.recent_cost +=
            cost_of_run + worth(lesson.known_bug, COST_OF_KNOWN_BUG) + worth(lesson.wasted, COST_OF_WASTE);
    }

    fn fade(&mut self) {
        self.recent_gain /= 2.0;
        self.recent_cost /= 2.0;
    }
}

/// What has a [`Score`].
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Dialect,
    Rule,
    Pass,
    Mutator,
    Way,
}

type Scores = FxHashMap<Name, Score>;

/// Campaign folders store it field by field, so the order of the fields is part of their format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Experience {
    overall: Score,
    dialects: Scores,
    rules: Scores,
    passes: Scores,
    mutators: Scores,
    ways: Scores,
    /// For each op, the passes that were seen to change it.
    actors: FxHashMap<Name, Vec<Name>>,
}

impl Experience {
    pub fn record(&mut self, case: &Case, origin: &Origin, lesson: &Lesson) {
        // A stand-in for its time, which a seed would not repeat.
        let passes = if lesson.verified { case.pipeline.steps.len() } else { 0 };
        let cost = 0.3 + (case.program.op_count() * (passes + 4)) as f32 / 250.0 + passes as f32 / 15.0;
        self.overall.add(lesson, cost);
        self.score(Subject::Way, origin.way.name()).add(lesson, cost);
        origin.dialects.iter().for_each(|name| self.score(Subject::Dialect, name).add(lesson, cost));
        origin.rules.iter().for_each(|name| self.score(Subject::Rule, name).add(lesson, cost));
        origin.mutators.iter().for_each(|name| self.score(Subject::Mutator, name).add(lesson, cost));
        let steps = if lesson.verified { &case.pipeline.steps[..] } else { &[] };
        steps.iter().for_each(|step| self.score(Subject::Pass, &step.pass).add(lesson, cost));
        if let ([only], Some(effects)) = (steps, lesson.effects) {
            for op in effects.changed_ops() {
                let actors = self.actors.entry(op.clone()).or_default();
                if actors.iter().all(|pass| **pass != only.pass) {
                    actors.push(only.pass.as_str().into());
                }
            }
        }
        if self.overall.runs.is_multiple_of(HALF_LIFE) {
            let Self { dialects, rules, passes, mutators, ways, .. } = self;
            for scores in [dialects, rules, passes, mutators, ways] {
                scores.values_mut().for_each(Score::fade);
            }
            self.overall.fade();
        }
    }

    fn score(&mut self, subject: Subject, name: &str) -> &mut Score {
        let scores = match subject {
            Subject::Dialect => &mut self.dialects,
            Subject::Rule => &mut self.rules,
            Subject::Pass => &mut self.passes,
            Subject::Mutator => &mut self.mutators,
            Subject::Way => &mut self.ways,
        };
        if !scores.contains_key(name) {
            scores.insert(name.into(), Score::default());
        }
        scores.get_mut(name).expect("it was just inserted")
    }

    /// The figures, for `stats.json`.
    pub fn summary(&self) -> serde_json::Value {
        serde_json::json!({
            "passes_acting_on": BTreeMap::from_iter(&self.actors),
            "dialects": BTreeMap::from_iter(&self.dialects),
            "rules": BTreeMap::from_iter(&self.rules),
            "passes": BTreeMap::from_iter(&self.passes),
            "mutators": BTreeMap::from_iter(&self.mutators),
            "ways": BTreeMap::from_iter(&self.ways),
        })
    }

    /// The share of all cases that should be made in this way.
    pub fn share(&self, way: Way) -> f64 {
        let weight = |way: Way| usual_share(way) * self.merit(Subject::Way, way.name()).powi(3);
        f64::from((weight(way) / Way::ALL.map(weight).iter().sum::<f32>()).max(LEAST_SHARE))
    }

    /// How well it has paid of late, where 1 is the average.
    pub(super) fn merit(&self, subject: Subject, name: &str) -> f32 {
        let scores = match subject {
            Subject::Dialect => &self.dialects,
            Subject::Rule => &self.rules,
            Subject::Pass => &self.passes,
            Subject::Mutator => &self.mutators,
            Subject::Way => &self.ways,
        };
        let Some(score) = scores.get(name) else { return 1.0 };
        let usual_rate = (self.overall.recent_gain + 1.0) / (self.overall.recent_cost + 1.0);
        ((score.recent_gain + PRIOR_GAIN) / (score.recent_cost * usual_rate + PRIOR_GAIN))
            .clamp(MERITS.0, MERITS.1)
    }

    /// The chance of keeping it once it is drawn.
    pub(super) fn keeps(&self, subject: Subject, name: &str) -> f64 {
        f64::from(self.merit(subject, name)) / 1.5
    }

    pub(super) fn weigh_dialect(&self, name: &str, weight: u32) -> u32 {
        // The tables' weights are opinions, and count for less than what is measured.
        ((weight as f32).sqrt() * self.merit(Subject::Dialect, name).powi(2) * 100.0).ceil() as u32
    }

    pub(super) fn passes_acting_on(&self, op: &str) -> &[Name] {
        self.actors.get(op).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_form_is_a_score_five_maps_of_scores_and_the_actors() {
        type StoredScore = ([u64; 6], [f32; 2]);
        let score = |runs: u64| -> StoredScore { ([runs, 2, 3, 4, 5, 6], [7.0, 8.0]) };
        let scores = [10, 11, 12, 13, 14].map(|runs| BTreeMap::from([("name", score(runs))]));
        let stored =
            postcard::to_stdvec(&(score(1), scores, BTreeMap::from([("op", vec!["pass"])]))).unwrap();
        let experience: Experience = postcard::from_bytes(&stored).unwrap();
        let summary = experience.summary();
        for (subject, runs) in ["dialects", "rules", "passes", "mutators", "ways"].into_iter().zip(10..) {
            assert_eq!(summary[subject]["name"]["runs"], runs);
        }
        assert_eq!(summary["passes_acting_on"]["op"][0], "pass");
        assert_eq!(postcard::to_stdvec(&experience).unwrap(), stored);
    }
}
