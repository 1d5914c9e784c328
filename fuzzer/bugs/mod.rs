//! The bugs of a campaign: their folders, what each build showed of them, and their worth.

mod bug;
mod evidence;
mod folders;
mod format_1;
mod ledger;
pub mod log;
pub mod rank;
mod shape;
mod store;
mod verdict;

pub use bug::{Bug, Build, RECORD_FILE, REPRO_FILE, Rate, Recipe, Sighting};
pub use folders::{CRASHES, FINDINGS, Listing, ensure_campaign, folder_of, is_campaign, list, read};
pub use ledger::{Ledger, Standing};
pub use shape::Shape;
pub use store::{BugStore, Recorded, ReportWriter};
pub use verdict::{Claim, Verdict};
