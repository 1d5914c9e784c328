//! Whether a case still shows the bug that it is said to show. Rechecks, `replay` and `--known` all ask this.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::ir::RawCase;
use crate::oracle::{Check, Doubt, Lab, Signature, crash};
use crate::tool::Target;
use crate::tool::opt::{is_harmless, split_flag};

/// Runs that must all crash for a crash to pass as steady, and runs that give the rate of one that is not.
pub(super) const STEADY_RUNS: u32 = 5;
pub(super) const FLAKY_RUNS: u32 = 20;

/// What one build shows of a bug.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Verdict {
    Happens {
        /// The signature that the bug has on this build, if that is not the one that it was stated with.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        renamed: Option<Signature>,
    },
    HappensDifferently {
        signature: Signature,
    },
    DoesNotHappen {
        /// The diagnostic of a pass that declines the case.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        declined: Option<String>,
    },
    CannotBeTold {
        doubt: Doubt,
    },
}

impl Verdict {
    pub fn happens(&self) -> bool {
        matches!(self, Verdict::Happens { .. })
    }
}

/// What a folder or a file says that its case does, and what is known of where it did so.
#[derive(Clone, Debug)]
pub struct Claim {
    pub signature: Signature,
    /// The fingerprint of the build that gave it that signature.
    pub build: Option<String>,
    pub had_assertions: bool,
    pub target_args: Vec<String>,
    pub is_flaky: bool,
}

impl From<Signature> for Claim {
    fn from(signature: Signature) -> Claim {
        // Many fatal errors come from checks that only such builds make.
        let had_assertions = signature.kind.needs_assertions || signature.kind == crash::FATAL;
        Claim { signature, build: None, had_assertions, target_args: Vec::new(), is_flaky: false }
    }
}

impl Claim {
    /// Runs the case at the lab's pace. One that may fail by chance gets several runs before it is said not to.
    pub fn test(&self, lab: &mut Lab, case: &RawCase) -> Result<Verdict> {
        let kind = self.signature.kind;
        let tries = match (self.is_flaky, kind.is_chancy) {
            (true, _) => FLAKY_RUNS,
            (false, true) => STEADY_RUNS,
            (false, false) => 1,
        };
        let mut verdict = self.test_once(lab, case)?;
        for _ in 1..tries {
            if matches!(verdict, Verdict::Happens { .. } | Verdict::CannotBeTold { .. }) {
                break;
            }
            match self.test_once(lab, case)? {
                Verdict::DoesNotHappen { .. } => {}
                another => verdict = another,
            }
        }
        Ok(verdict)
    }

    pub fn test_once(&self, lab: &mut Lab, case: &RawCase) -> Result<Verdict> {
        let is_same_build = self.build.as_deref() == Some(lab.target.fingerprint());
        Ok(match self.signature.kind.oracle().check(lab, case)? {
            Check::Fails(failure) if failure.signature == self.signature => {
                Verdict::Happens { renamed: None }
            }
            Check::Fails(failure)
                if !is_same_build && crash::is_renamed(&self.signature, &failure.signature) =>
            {
                Verdict::Happens { renamed: Some(failure.signature) }
            }
            Check::Fails(failure) => Verdict::HappensDifferently { signature: failure.signature },
            Check::Passes { declined } => match self.blind_spot(lab.target) {
                Some(reason) => Verdict::CannotBeTold { doubt: Doubt::Because(reason) },
                None => Verdict::DoesNotHappen { declined },
            },
            Check::Unclear(doubt) => Verdict::CannotBeTold { doubt },
        })
    }

    /// Why this target would not show the bug even if it had it.
    fn blind_spot(&self, target: &Target) -> Option<String> {
        let kind = self.signature.kind;
        let is_missing = |word: &&String| {
            !is_harmless(word)
                && flag_name(word).is_some()
                && target.opt().extra_args().iter().all(|given| flag_name(given) != flag_name(word))
        };
        if kind.is_crash() && self.had_assertions && !target.info().assertions {
            Some("this build has no assertions".into())
        } else if kind.needs_sanitizer && !target.opt().is_sanitized() {
            Some("this build has no sanitizer".into())
        } else {
            self.target_args
                .iter()
                .find(is_missing)
                .map(|flag| format!("it was found with --target-arg={flag}"))
        }
    }
}

fn flag_name(word: &str) -> Option<&str> {
    split_flag(word).map(|(name, _)| name)
}
