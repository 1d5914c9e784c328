//! What people read and run: the text of an issue, the page, and lit tests.

mod distil;
pub mod export;
pub mod html;
pub mod issue;
mod progress;

pub use progress::{Progress, Sample};
