//! Picks, from all that a campaign runs, the few cases that are worth a check.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Suspicion;
use super::diagnostic::{gist, op_named};
use super::exhaustion::is_modest;
use crate::ir::Case;
use crate::tool::{Outcome, Run};
use crate::triage::text::first_error;

/// The most suspects of one kind that wait.
const WAITING: usize = 64;
/// With this many remembered, all are forgotten, and each kind of suspect gets another chance.
const REMEMBERED: usize = 1 << 18;

pub struct Suspect {
    pub suspicion: Suspicion,
    pub case_text: Arc<str>,
    pub seed: Option<u64>,
}

#[derive(Default)]
pub struct Suspects {
    waiting: [VecDeque<Suspect>; Suspicion::ALL.len()],
    seen: FxHashSet<u64>,
}

impl Suspects {
    /// Takes a case if it is suspect in a way that none was before.
    pub fn offer(&mut self, case: &Case, case_text: &Arc<str>, run: &Run, seed: Option<u64>) {
        let passes = || case.pipeline.steps.iter().map(|step| &step.pass).collect::<Vec<_>>();
        for suspicion in Suspicion::ALL {
            if run.passes_began != Some(true) || self.waiting[suspicion as usize].len() >= WAITING {
                continue;
            }
            let is_new = match (suspicion, run.outcome) {
                (Suspicion::InvalidOutput, Outcome::PassFailed) => {
                    let error = first_error(&run.stderr);
                    !error.contains("failed to legalize")
                        && self.is_new(suspicion, (op_named(&error), gist(&error)))
                }
                (Suspicion::Exhaustion, Outcome::Timeout | Outcome::OutOfMemory) => {
                    is_modest(case_text) && self.is_new(suspicion, passes())
                }
                (Suspicion::Text | Suspicion::Bytecode, _) => self.has_new_form(suspicion, case),
                _ => false,
            };
            if is_new {
                self.waiting[suspicion as usize].push_back(Suspect {
                    suspicion,
                    case_text: case_text.clone(),
                    seed,
                });
            }
        }
    }

    pub fn take(&mut self, suspicion: Suspicion) -> Option<Suspect> {
        self.waiting[suspicion as usize].pop_front()
    }

    /// How an op is written depends mostly on which of its optional parts are there.
    fn has_new_form(&mut self, suspicion: Suspicion, case: &Case) -> bool {
        let mut has_new = false;
        case.program.root.walk(&mut |op| {
            let names: Vec<_> = op.properties.iter().map(|(name, _)| name).collect();
            has_new |=
                self.is_new(suspicion, (&op.name, names, op.operands.len().min(4), op.results.len().min(2)));
        });
        has_new
    }

    fn is_new(&mut self, suspicion: Suspicion, key: impl Hash) -> bool {
        if self.seen.len() >= REMEMBERED {
            self.seen.clear();
        }
        self.seen.insert(FxBuildHasher.hash_one((suspicion, key)))
    }
}
