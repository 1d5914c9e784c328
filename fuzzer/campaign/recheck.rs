//! Runs a campaign's bugs on a build that has not had them yet, and tells what it shows of them.

use anyhow::Result;

use crate::bugs::{BugStore, Verdict};
use crate::oracle::{Lab, Pace};
use crate::support::text::count;
use crate::tool::{Limits, Target};

/// Each verdict is saved at once, so the next start goes on where an interrupted check ended.
pub fn recheck(
    store: &BugStore,
    target: &Target,
    limits: Limits,
    note: &dyn Fn(&str),
    is_interrupted: &dyn Fn() -> bool,
) -> Result<()> {
    let bugs = store.unchecked(target)?;
    if bugs.is_empty() {
        return Ok(());
    }
    note(&format!("checking {} on this build", count(bugs.len(), "bug")));
    let (mut same, mut different, mut absent, mut untold) = (0, 0, 0, 0);
    let mut newly_gone = Vec::new();
    Lab::new(target, limits, true).at(Pace::Patient, |lab| {
        for mut bug in bugs.into_iter().take_while(|_| !is_interrupted()) {
            let was_gone = bug.is_gone();
            match store.recheck(lab, &mut bug)? {
                Verdict::Happens { .. } => same += 1,
                Verdict::HappensDifferently { .. } => different += 1,
                Verdict::DoesNotHappen { .. } => absent += 1,
                Verdict::CannotBeTold { .. } => untold += 1,
            }
            if bug.is_gone() && !was_gone {
                newly_gone.push(bug.folder);
            }
        }
        anyhow::Ok(())
    })?;
    note(&format!(
        "still there: {same}; happen differently: {different}; gone: {absent}; cannot be told: {untold}"
    ));
    for folder in newly_gone {
        note(&format!("  gone: {}", folder.display()));
    }
    Ok(())
}
