//! `mlirfuzz completions`.

use anyhow::Result;
use clap_complete::Shell;

use super::output::{Status, print};

const EXAMPLES: &str = "\
Examples:
  mlirfuzz completions bash > ~/.local/share/bash-completion/completions/mlirfuzz
  mlirfuzz completions fish > ~/.config/fish/completions/mlirfuzz.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "mlirfuzz", &mut script);
    print(&String::from_utf8(script)?)?;
    Ok(Status::Done)
}
