//! Campaigns, on LibAFL.
//!
//! A supervisor owns the campaign folder and the figures. It starts a node, which is one worker, or
//! several around a broker. A node lives for one *shift*: when a worker dies or the target is rebuilt,
//! the supervisor starts the next shift, which resumes from the folder as a new campaign would.

mod cluster;
mod engine;
mod glue;
mod input;
mod journal;
mod message;
mod metrics;
mod node;
mod plan;
mod process;
mod recheck;
mod search;
mod seeds;
mod stages;
mod stats;
mod store;
mod supervisor;
mod worker;

pub use node::run_node;
pub use plan::{NodeOrders, Part, Peers, Plan, Setup};
pub use stats::{Activity, Count, Find, Levels, Stats, Tally};
pub use store::folder::Folder;
pub use store::options::SavedOptions;
pub use supervisor::{Summary, UserInterface, supervise};
