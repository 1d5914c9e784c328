//! How much a corpus entry deserves to be mutated.

use super::tuning::*;
use crate::campaign::store::entry::{Entry, Kind};

/// Depends on counts alone, never on timings, so that a seed repeats a campaign.
pub fn weight(entry: &Entry) -> f64 {
    let novelty = match entry.kind {
        Kind::Fatal => return 0.0,
        Kind::Effect => EFFECT_WEIGHT,
        Kind::Blocks => 1.0 + f64::from(entry.new_blocks.max(1).ilog2()) / 4.0,
    };
    let validity = if entry.verifies { 1.0 } else { REJECTED_WEIGHT };
    let smallness = HALVING_BYTES / (HALVING_BYTES + f64::from(entry.bytes));
    let offspring = &entry.offspring;
    let earned =
        1.0 + BLOCKS_REWARD * f64::from(offspring.with_blocks) + BUG_REWARD * f64::from(offspring.new_bugs);
    let spent = f64::from(offspring.runs)
        + KNOWN_BUG_COST * f64::from(offspring.known_bugs)
        + WASTED_COST * f64::from(offspring.wasted);
    novelty * validity * smallness * earned * HALVING_RUNS / (HALVING_RUNS + spent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_pays_gains_weight_and_what_costs_loses_it() {
        let with = |change: fn(&mut Entry)| {
            let mut entry = Entry::unknown(Kind::Blocks, 0, 1000);
            change(&mut entry);
            weight(&entry)
        };
        let plain = with(|_| {});
        assert!(with(|entry| entry.offspring.new_bugs = 1) > plain);
        assert!(with(|entry| entry.offspring.with_blocks = 1) > plain);
        assert!(with(|entry| entry.offspring.runs = 10) < plain);
        assert!(with(|entry| entry.offspring.known_bugs = 1) < plain);
        assert!(with(|entry| entry.offspring.wasted = 1) < plain);
        assert!(with(|entry| entry.bytes = 9000) < plain);
        assert!(with(|entry| entry.verifies = false) < plain);
        assert_eq!(with(|entry| entry.kind = Kind::Fatal), 0.0);
    }
}
