//! `mlirfuzz grammar import`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::cli::output::{Status, print};
use crate::grammar::import::import;

const EXAMPLES: &str = "\
Example:
  mlirfuzz grammar import ToyOps.td -I llvm-project/mlir/include --out tables

Writes DIALECT.ops for each dialect, replacing an earlier import. Other files, such as DIALECT.rules, are kept.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// TableGen files that define ops, types or attributes
    #[arg(required = true, value_name = "FILE.td")]
    files: Vec<PathBuf>,

    /// Where to look for included files; may be repeated
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    include_dirs: Vec<PathBuf>,

    /// The folder to write the tables to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// The llvm-tblgen to run
    #[arg(long, value_name = "PATH", env = "LLVM_TBLGEN", default_value = "llvm-tblgen")]
    tblgen: PathBuf,
}

pub fn run(args: Args) -> Result<Status> {
    let tables = import(&args.tblgen, &args.files, &args.include_dirs)?;
    std::fs::create_dir_all(&args.out).with_context(|| format!("cannot create {}", args.out.display()))?;
    for table in tables {
        let path = args.out.join(format!("{}.ops", table.dialect));
        std::fs::write(&path, table.text).with_context(|| format!("cannot write {}", path.display()))?;
        print(&format!("{}: {} ops\n", path.display(), table.op_count))?;
    }
    Ok(Status::Done)
}
