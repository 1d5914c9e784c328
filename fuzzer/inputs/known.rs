//! The bugs of earlier campaigns and reports, so that only new ones fail a CI job.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

use super::files::read;
use crate::bugs::{self, Bug, Verdict};
use crate::oracle::{self, Lab, Pace, Signature, crash};
use crate::tool::{Limits, Target};

#[derive(Clone, Debug, Default)]
pub struct Known(FxHashSet<Signature>);

impl Known {
    /// Takes the signatures that the files state, and those that their cases have on `target`, which may name the
    /// same crash otherwise.
    pub fn load(target: &Target, paths: &[PathBuf]) -> Result<Known> {
        let (mut known, mut lab) = (FxHashSet::default(), Lab::new(target, Limits::default(), true));
        for path in paths {
            let loaded = read(target, path)?;
            let is_usable =
                bugs::is_campaign(path) || !loaded.cases.is_empty() || !loaded.mentioned.is_empty();
            ensure!(is_usable, "{} holds no campaign, case or bug report", path.display());
            known.extend(loaded.mentioned);
            lab.at(Pace::Patient, |lab| {
                for input in loaded.cases.into_iter().filter(|input| !input.was_gone) {
                    match input.claim {
                        None => {
                            let failure = oracle::evident_in(&input.case, &lab.run(&input.case)?);
                            known.extend(failure.map(|failure| failure.signature));
                        }
                        // Only a crash can have another name on another build.
                        Some(claim) if claim.signature.kind.is_crash() => {
                            if let Verdict::Happens { renamed } = claim.test_once(lab, &input.case)? {
                                known.insert(renamed.unwrap_or(claim.signature));
                            }
                        }
                        Some(claim) => {
                            known.insert(claim.signature);
                        }
                    }
                }
                anyhow::Ok(())
            })?;
        }
        Ok(Known(known))
    }

    pub fn holds(&self, bug: &Bug) -> bool {
        // A log without a backtrace has no place. That leaves a whole signature only where the message is one of a kind.
        let placeless = |signature: &Signature| Signature { place: String::new(), ..signature.clone() };
        bug.signatures().any(|signature| {
            self.0.contains(signature)
                || crash::has_own_message(signature) && self.0.contains(&placeless(signature))
        })
    }
}
