//! Deciding which opt tool to use.

use std::{
    env, fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Result, ensure};
use nix::unistd::{AccessFlags, access};

/// Where `scripts/get-mlir-opt` installs, below the user's data folder.
const INSTALLED: &str = "mlirfuzz/mlir-22/mlir/bin/mlir-opt";

/// The error when no tool is named and none is found.
#[derive(Debug)]
pub struct NoTarget;

impl std::fmt::Display for NoTarget {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("found no mlir-opt: name one with --mlir-opt or $MLIR_OPT, or install one with scripts/get-mlir-opt")
    }
}

impl std::error::Error for NoTarget {}

/// The given tool, else `$MLIR_OPT`, else the installed one, else `mlir-opt` or the newest `mlir-opt-NN`.
pub fn locate(given: Option<&Path>) -> Result<PathBuf> {
    let path = match given.map(Path::to_owned).or_else(tool_of_environment) {
        Some(name) if name.components().count() == 1 && !name.exists() => on_path(&name).unwrap_or(name),
        Some(path) => path,
        None => installed_tool().ok_or(NoTarget)?,
    };
    ensure!(path.exists(), "the target {} does not exist", path.display());
    ensure!(
        !path.is_dir(),
        "the target {} is a folder: name the opt tool itself, such as bin/mlir-opt",
        path.display()
    );
    ensure!(is_executable(&path), "the target {} is not executable", path.display());
    // Links are kept: a tool may go by the name that it was called by.
    Ok(path::absolute(path)?)
}

/// What `$MLIR_OPT` names.
pub fn tool_of_environment() -> Option<PathBuf> {
    env::var_os("MLIR_OPT").filter(|name| !name.is_empty()).map(PathBuf::from)
}

/// The tool that is used when none is named.
pub fn installed_tool() -> Option<PathBuf> {
    let installed = dirs::data_dir().map(|data| data.join(INSTALLED)).filter(|path| path.exists());
    installed.or_else(|| on_path(Path::new("mlir-opt"))).or_else(newest_numbered)
}

fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, AccessFlags::X_OK).is_ok()
}

fn path_folders() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

fn on_path(name: &Path) -> Option<PathBuf> {
    path_folders().iter().map(|folder| folder.join(name)).find(|path| is_executable(path))
}

fn newest_numbered() -> Option<PathBuf> {
    let entries = path_folders().into_iter().flat_map(fs::read_dir).flatten().flatten();
    let number =
        |entry: fs::DirEntry| entry.file_name().to_str()?.strip_prefix("mlir-opt-")?.parse::<u32>().ok();
    on_path(Path::new(&format!("mlir-opt-{}", entries.filter_map(number).max()?)))
}
