//! What the tests share: real targets, the binary, and the material outside the repository.

// Each test module uses a different part.
#![allow(dead_code)]

use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use mlirfuzz::ir::{CaseText, Pipeline, RawCase};
use mlirfuzz::tool::{Target, opt};

pub const OPT_21: &str = "MLIRFUZZ_TEST_OPT_21";
pub const DEBIAN_19: &str = "MLIRFUZZ_TEST_DEBIAN_19";
pub const DEBIAN_22: &str = "MLIRFUZZ_TEST_DEBIAN_22";

/// The main target, 22.1.8 with assertions: `$MLIR_OPT`, or what `scripts/get-mlir-opt` installed.
pub fn target() -> &'static Target {
    static TARGET: OnceLock<Target> = OnceLock::new();
    TARGET.get_or_init(|| Target::open(None, &[], &|_| {}).expect("run the tests with scripts/test"))
}

pub fn open(path: &Path) -> Target {
    Target::open(Some(path), &[], &|_| {}).unwrap()
}

/// The `mlirfuzz` binary, aimed at the main target.
pub fn mlirfuzz() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mlirfuzz"));
    // What the tests run is not to count as run by the user.
    command.env("MLIR_OPT", target().path()).env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

/// The path in an environment variable that `scripts/test` sets. A test that may lack it is marked as ignored
/// unless the matching feature of the package is on.
pub fn needed(variable: &str) -> PathBuf {
    let path = env::var_os(variable).filter(|path| !path.is_empty());
    path.unwrap_or_else(|| panic!("${variable} is not set: run the tests with scripts/test")).into()
}

/// A file or folder under `$MLIRFUZZ_SHARED`.
pub fn shared(path: &str) -> PathBuf {
    needed("MLIRFUZZ_SHARED").join(path)
}

/// A case from a program in any syntax and the passes inside `builtin.module(..)`.
pub fn case(program: &str, passes: &str) -> String {
    CaseText::new(program, Pipeline::parse(passes).unwrap()).to_string()
}

/// A case as a maintainer would run it.
pub fn raw(case_text: &str) -> RawCase {
    RawCase::new(case_text, [opt::custom_step()])
}

/// Writes an executable shell script.
pub fn script(path: &Path, body: &str) {
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}
