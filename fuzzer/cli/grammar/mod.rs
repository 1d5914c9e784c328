//! `mlirfuzz grammar`: the commands that make and check dialect tables.

mod check;
mod import;
mod learn;

use anyhow::Result;

use super::output::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write tables from TableGen files
    Import(import::Args),
    /// Write tables from example programs, such as lit tests
    Learn(learn::Args),
    /// Show how the rules fare on a target
    Check(check::Args),
}

pub fn run(command: Command) -> Result<Status> {
    match command {
        Command::Import(args) => import::run(args),
        Command::Learn(args) => learn::run(args),
        Command::Check(args) => check::run(args),
    }
}
