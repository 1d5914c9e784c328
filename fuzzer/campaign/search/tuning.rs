//! The constants of the search. Those without a measurement beside them are guesses.

/// The cases that the target is given at once.
pub const BATCH: usize = 100;

/// A parent is read and parsed once for this many mutants.
pub const MUTANTS_PER_PARENT: usize = 4;
/// A small corpus is not worth a full share of mutants: each batch makes at most this many per entry.
pub const MUTANTS_PER_ENTRY: f64 = 0.25;
/// A larger mutant or continuation is not run.
pub const MAX_CASE_BYTES: usize = 16 << 10;

/// The printed outputs that wait to be continued.
pub const WAITING_OUTPUTS: usize = 256;
/// How often the output of a case that reached new blocks is continued.
pub const CONTINUATIONS_OF_NEW: u8 = 2;
/// The chance that any other output which passes changed is continued.
pub const CHANCE_TO_CONTINUE: f64 = 0.15;

/// The scheduler draws this many entries, and picks one of them by weight.
pub const CONTENDERS: usize = 12;
/// The share of those that is drawn from the newest entries.
pub const NEWEST_SHARE: f64 = 0.3;
pub const NEWEST_ENTRIES: usize = 500;

/// The weight of an entry that reached no new block, and of one that does not verify.
pub const EFFECT_WEIGHT: f64 = 0.4;
pub const REJECTED_WEIGHT: f64 = 0.08;
/// An entry of this size has half the weight of a tiny one.
pub const HALVING_BYTES: f64 = 3000.0;
/// This many fruitless offspring halve an entry's weight.
pub const HALVING_RUNS: f64 = 12.0;
/// What an offspring earns its parent by reaching new blocks or a new bug.
pub const BLOCKS_REWARD: f64 = 0.7;
pub const BUG_REWARD: f64 = 2.0;
/// How many fruitless offspring one counts as that hits a known bug, or a limit.
pub const KNOWN_BUG_COST: f64 = 6.0;
pub const WASTED_COST: f64 = 40.0;

/// The most entries without blocks of their own that the corpus keeps.
pub const MAX_EFFECT_ENTRIES: usize = 8_000;

/// What reduction may spend, as a share of the search's runs.
pub const REDUCTION_SHARE: f64 = 0.12;
/// The most runs that one bug's reduction takes during a campaign.
pub const REDUCTION_RUNS: f64 = 600.0;
