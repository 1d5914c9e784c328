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

use mlirfuzz::tool::Target;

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
    command.env("MLIR_OPT", target().path());
    command
}

/// The path in an environment variable that `scripts/test` sets. Without it, reports the test as skipped.
pub fn optional(variable: &str) -> Option<PathBuf> {
    let path = env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
    if path.is_none() {
        let note = format!(
            "skipped {}: ${variable} is not set\n",
            std::thread::current().name().unwrap_or("a test")
        );
        // Unlike `eprintln!`, this is not captured by the test harness.
        std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
    }
    path
}

/// A file or folder under `$MLIRFUZZ_SHARED`. Without it, reports the test as skipped.
pub fn shared(path: &str) -> Option<PathBuf> {
    Some(optional("MLIRFUZZ_SHARED")?.join(path))
}

/// A case from a program in any syntax and the passes inside `builtin.module(..)`.
pub fn case(program: &str, passes: &str) -> String {
    mlirfuzz::ir::join_case(program, &mlirfuzz::ir::Pipeline::parse(passes).unwrap())
}

/// Writes an executable shell script.
pub fn script(path: &Path, body: &str) {
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}
