//! What a reduced case must still do.

use anyhow::Result;

use crate::triage::Signature;
use crate::triage::crash::log;
use crate::triage::findings;
use crate::triage::lab::{Lab, Mode};
use crate::triage::plain::verified_before;

pub struct Goal {
    signature: Signature,
    /// Once a case has verified, all later ones must.
    verifies: bool,
    /// The file and line of the failed check. A signature has none, but within one build they keep a
    /// reduction from sliding to a twin of the check.
    line: Option<String>,
}

impl Goal {
    pub fn new(signature: &Signature) -> Self {
        Self { signature: signature.clone(), verifies: false, line: None }
    }

    pub fn is_met(&mut self, lab: &mut Lab, case_text: &str) -> Result<bool> {
        if !self.signature.kind.is_crash() {
            return Ok(findings::evidence(lab, case_text, &self.signature)?.is_some());
        }
        let (run, signature) = lab.run_and_sign(Mode::Custom, case_text)?;
        if signature.as_ref() != Some(&self.signature) {
            return Ok(false);
        }
        let verifies = verified_before(&run).unwrap_or(self.verifies);
        let line = log::source_line(&run.stderr);
        let is_met = verifies >= self.verifies && self.line.get_or_insert_with(|| line.into()) == line;
        self.verifies |= is_met && verifies;
        Ok(is_met)
    }
}
