//! `mlirfuzz grammar`: the commands that make and check dialect tables.

mod import;

use anyhow::Result;

use super::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write tables from TableGen files
    Import(import::Args),
}

pub fn run(command: Command) -> Result<Status> {
    match command {
        Command::Import(args) => import::run(args),
    }
}
