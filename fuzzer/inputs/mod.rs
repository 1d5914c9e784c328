//! Cases from users' files: cases, lit tests, bug reports, campaign folders, and folders of these.

mod command;
mod files;
mod known;
mod lit;
mod loaded;
pub mod replay;
mod report;
mod seeds;

pub use files::{campaign_around, read, read_beside_campaigns};
pub use known::Known;
pub use lit::SIGNATURE_COMMENT;
pub use loaded::{Input, Loaded, Skipped};
pub use seeds::load;
