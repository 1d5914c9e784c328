//! Choosing for each case a checkpoint at which the costly ones among its dialects are already loaded.
//!
//! A checkpoint never has a dialect that the case would not load itself, so passes see the context that they
//! would see in a plain run.

use rustc_hash::FxHashMap;

use super::channel::MAX_CHECKPOINTS;

/// Microseconds to load a dialect and those it needs, measured on 22.1.8. The rest take under 150.
const COSTS: [(&str, u32); 18] = [
    ("transform", 5000),
    ("tosa", 1000),
    ("bufferization", 900),
    ("amdgpu", 900),
    ("spirv", 800),
    ("acc", 750),
    ("rocdl", 750),
    ("tensor", 750),
    ("xevm", 700),
    ("shape", 650),
    ("arm_sme", 650),
    ("nvvm", 600),
    ("linalg", 600),
    ("omp", 600),
    ("arm_sve", 400),
    ("llvm", 350),
    ("gpu", 330),
    ("func", 200),
];
/// A set gets a checkpoint once the lack of one has cost this many microseconds: a guess at a few times
/// what it takes to make one.
const PRICE: u32 = 10_000;

/// A bit for each entry of [`COSTS`].
type Set = u32;

/// Where a case starts.
pub struct Checkpoint {
    pub slot: usize,
    /// MLIR text that loads the slot's dialects.
    pub prologue: String,
}

pub struct Preloads {
    /// Each slot's set, and when it was last used. The first, which is empty, stays.
    slots: Vec<(Set, u64)>,
    losses: FxHashMap<Set, u32>,
    clock: u64,
}

impl Default for Preloads {
    fn default() -> Self {
        Self { slots: vec![(0, 0)], losses: FxHashMap::default(), clock: 0 }
    }
}

impl Preloads {
    pub fn choose(&mut self, case: &str) -> Checkpoint {
        let needed = costly_dialects(case);
        let usable = (0..self.slots.len()).filter(|&slot| self.slots[slot].0 & !needed == 0);
        let mut slot = usable.max_by_key(|&slot| cost(self.slots[slot].0)).unwrap_or(0);
        let loss = self.losses.entry(needed).or_default();
        *loss += cost(needed & !self.slots[slot].0);
        if *loss > PRICE {
            *loss = 0;
            if self.slots.len() < MAX_CHECKPOINTS {
                self.slots.push((needed, 0));
            }
            slot = (1..self.slots.len()).min_by_key(|&slot| self.slots[slot].1).unwrap_or(0);
            self.slots[slot].0 = needed;
        }
        self.clock += 1;
        self.slots[slot].1 = self.clock;
        Checkpoint { slot, prologue: prologue(members(self.slots[slot].0).map(|(name, _)| name)) }
    }
}

/// The parser loads the dialect that an attribute's name refers to.
pub fn prologue<'a>(dialects: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<String> = dialects.map(|dialect| format!("{dialect}.load")).collect();
    format!("#mlirfuzz_dialects = {{{}}}", names.join(", "))
}

fn members(set: Set) -> impl Iterator<Item = (&'static str, u32)> {
    COSTS.into_iter().enumerate().filter(move |(bit, _)| set >> bit & 1 == 1).map(|(_, entry)| entry)
}

fn cost(set: Set) -> u32 {
    members(set).map(|(_, cost)| cost).sum()
}

/// Only ops in generic form that start a line count: nothing else surely loads its dialect.
fn costly_dialects(case: &str) -> Set {
    let bit = |line: &str| {
        let (before, rest) = line.trim_start().split_once('"')?;
        let (name, after) = rest.split_once('"')?;
        let results = before.starts_with('%') && before.ends_with("= ") && !before.contains("//");
        let dialect =
            name.split_once('.').filter(|_| (before.is_empty() || results) && after.starts_with('('))?.0;
        COSTS.iter().position(|&(costly, _)| costly == dialect)
    };
    case.lines().filter_map(bit).fold(0, |set, bit| set | 1 << bit)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_mention_of_a_dialect_does_not_count() {
        let case =
            "// \"tosa.abs\"()\n%0 = \"llvm.add\"(%1) {a = \"spirv.x\"}\n\"gpu.x\",\n%1 // = \"omp.x\"(";
        assert_eq!(members(costly_dialects(case)).collect::<Vec<_>>(), [("llvm", 350)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 8, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn nothing_is_loaded_that_the_case_does_not_name(sets in prop::collection::vec(0..512u32, 2000)) {
            let mut preloads = Preloads::default();
            for set in sets {
                let case: String = members(set).map(|(name, _)| format!("\"{name}.op\"() : () -> ()\n")).collect();
                let chosen = preloads.choose(&case);
                prop_assert!(chosen.slot < MAX_CHECKPOINTS);
                let loaded: Vec<&str> = chosen.prologue.split(['{', ' ', '.']).collect();
                prop_assert!(members(!set).all(|(name, _)| !loaded.contains(&name)));
            }
            prop_assert_eq!(preloads.slots.len(), MAX_CHECKPOINTS);
        }
    }
}
