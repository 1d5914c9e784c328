//! What a reduced case must still do.

use anyhow::Result;

use crate::ir::{RawCase, ToolStep};
use crate::oracle::crash::log::source_line;
use crate::oracle::{Lab, Signature};

pub struct Goal {
    signature: Signature,
    steps: Vec<ToolStep>,
    /// Once a case has verified, all later ones must.
    verifies: bool,
    /// The file and line of the failed check. A signature has none, but within one build they keep a
    /// reduction from sliding to a twin of the check.
    line: Option<String>,
}

impl Goal {
    /// To fail with this signature under these steps.
    pub fn new(signature: &Signature, steps: &[ToolStep]) -> Self {
        Self { signature: signature.clone(), steps: steps.to_vec(), verifies: false, line: None }
    }

    pub fn is_met(&mut self, lab: &mut Lab, input: &str) -> Result<bool> {
        let check = self.signature.kind.oracle().check(lab, &RawCase::new(input, self.steps.clone()))?;
        let Some(failure) = check.failure().filter(|failure| failure.signature == self.signature) else {
            return Ok(false);
        };
        let verifies = failure.verifies.unwrap_or(self.verifies);
        let line = source_line(&failure.run.stderr);
        let is_met = verifies >= self.verifies && self.line.get_or_insert_with(|| line.into()) == line;
        self.verifies |= is_met && verifies;
        Ok(is_met)
    }
}
