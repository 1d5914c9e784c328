//! A worker's LibAFL stages. They take turns in this order: batch, confirmation, reduction, findings, upkeep.

mod backlog;
pub mod batch;
pub mod confirmation;
pub mod context;
pub mod findings;
pub mod reduction;
pub mod upkeep;
pub mod work;
