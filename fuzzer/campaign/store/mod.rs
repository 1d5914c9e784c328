//! What a campaign keeps on disk.

pub mod checkpoint;
pub mod corpus;
pub mod entry;
pub mod folder;
pub mod knowledge;
pub mod options;
pub mod shared_coverage;
