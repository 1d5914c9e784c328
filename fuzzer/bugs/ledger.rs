//! What one process remembers of signatures, so that a known failure costs a look-up. It touches no file.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::bug::Bug;
use crate::oracle::{Failure, Signature};

/// Confirmations spent on a signature that does not confirm, or whose sample does not improve.
const MAX_ATTEMPTS: u32 = 8;

/// What a failure is to a campaign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It may be new, or a better sample of a known bug.
    WorthConfirming,
    Known,
    /// Its signature has failed to confirm, and is not due for another attempt.
    Doubted,
}

#[derive(Default)]
struct Entry {
    folder: Option<PathBuf>,
    /// `None` until a folder holds a case that shows the bug, then whether that case verifies.
    sample_verifies: Option<bool>,
    sightings: u64,
    attempts: u32,
}

impl Entry {
    fn is_as_good_as(&self, verifies: Option<bool>) -> bool {
        self.sample_verifies.is_some_and(|saved| saved || verifies == Some(false))
    }
}

#[derive(Default)]
pub struct Ledger(Mutex<FxHashMap<Signature, Entry>>);

impl Ledger {
    /// Counts a sighting. A signature is worth confirming on its 1st, 2nd, 4th and so on.
    pub fn offer(&self, failure: &Failure) -> Standing {
        let mut entries = self.entries();
        let entry = entries.entry(failure.signature.clone()).or_default();
        if entry.is_as_good_as(failure.verifies) {
            return Standing::Known;
        }
        entry.sightings += 1;
        if entry.attempts < MAX_ATTEMPTS && entry.sightings.is_power_of_two() {
            entry.attempts += 1;
            Standing::WorthConfirming
        } else if entry.sample_verifies.is_some() {
            Standing::Known
        } else {
            Standing::Doubted
        }
    }

    /// Whether a folder holds a sample that this failure could not improve on.
    pub(super) fn has_as_good(&self, failure: &Failure) -> bool {
        self.entries().get(&failure.signature).is_some_and(|entry| entry.is_as_good_as(failure.verifies))
    }

    pub(super) fn folder(&self, signature: &Signature) -> Option<PathBuf> {
        self.entries().get(signature)?.folder.clone()
    }

    /// Files a bug under every signature that a build has given it.
    pub(super) fn remember(&self, bug: &Bug) {
        let mut entries = self.entries();
        for signature in bug.signatures() {
            let entry = entries.entry(signature.clone()).or_default();
            if *signature == bug.signature || entry.folder.as_ref().is_none_or(|folder| *folder == bug.folder)
            {
                entry.folder = Some(bug.folder.clone());
                entry.sample_verifies = bug.still_happens().then_some(bug.verifies);
            }
        }
    }

    fn entries(&self) -> MutexGuard<'_, FxHashMap<Signature, Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
