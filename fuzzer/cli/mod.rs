//! The command line: a thin file per command, and the options that they share.

mod completions;
mod dashboard;
mod export;
mod generate;
mod grammar;
mod options;
mod output;
mod reduce;
mod remembered;
mod replay;
mod report;
mod run;
mod seed;
mod trust;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::output::{Status, note};

const EXAMPLES: &str = "\
Examples:
  mlirfuzz --seed 7                       print case 7, run it, and tell its outcome
  mlirfuzz run --out campaign --time 10m  fuzz; the same folder again resumes
  mlirfuzz report campaign                rank what the campaign found

Exit status: 0 done, 1 the case failed, 2 wrong use or a broken set-up.";

/// A grammar-based, coverage-guided fuzzer for MLIR opt tools
#[derive(Parser)]
#[command(name = "mlirfuzz", version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    case: seed::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Fuzz, and save what is found; the same folder again resumes
    Run(Box<run::Args>),
    /// Write cases without running them
    Gen(generate::Args),
    /// Run cases, lit tests, bug reports or campaign folders, and give a verdict on each
    Replay(replay::Args),
    /// Make a failing case small and ordinary, or all that a campaign found
    Reduce(reduce::Args),
    /// Rank what a campaign found, and write its report.html
    Report(report::Args),
    /// Write a campaign's bugs and corpus as lit tests
    Export(export::Args),
    /// Make dialect tables, and see how they fare on a target
    #[command(subcommand)]
    Grammar(grammar::Command),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

fn dispatch(cli: Cli) -> Result<Status> {
    let Some(command) = cli.command else { return seed::run(cli.case) };
    match command {
        Command::Run(args) => run::run(*args),
        Command::Gen(args) => generate::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Reduce(args) => reduce::run(args),
        Command::Report(args) => report::run(args),
        Command::Export(args) => export::run(args),
        Command::Grammar(command) => grammar::run(command),
        Command::Completions(args) => completions::run(args, Cli::command()),
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    match dispatch(Cli::parse()) {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::from(1),
        Err(error) => {
            note(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}
