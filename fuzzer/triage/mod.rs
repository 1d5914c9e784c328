//! From failed runs to bugs: signatures, the folders that hold them, reduction, reports and lit tests.

mod bug;
pub(crate) mod crash;
mod distil;
pub mod export;
pub mod findings;
mod folders;
pub mod html;
pub mod inputs;
mod issue;
mod known;
pub mod lab;
pub(crate) mod plain;
mod progress;
pub mod rank;
pub mod replay;
mod store;
pub mod text;

pub use bug::{Bug, Rate, Shape};
pub use crash::signature::{Kind, Signature};
pub use folders::{
    Listing, ensure_campaign, is_campaign, list, remove_partial_files, set_aside, write_atomically,
};
pub use known::Known;
pub use plain::Recipe;
pub use progress::{Progress, Sample};
pub use store::{BugStore, Evidence, Recorded};
