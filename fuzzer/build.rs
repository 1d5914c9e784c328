//! Builds the library that is preloaded into targets; `tool::process` embeds it.

use std::{env, path::Path};

const SOURCES: &str = "fuzzer/tool/preload";

fn main() {
    // Cargo does not see what `include_dir!` embeds.
    for folder in [SOURCES, "grammars", "corpus/seeds"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let library = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("preload.so");
    let status = cc::Build::new()
        .opt_level(2)
        .debug(false)
        .get_compiler()
        .to_command()
        .args(["-shared", "-std=gnu11", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", "-fvisibility=hidden"])
        // Bound at load: the signal handlers must not enter the dynamic linker.
        .args(["-Wl,-z,now", "-o"])
        .arg(library)
        .args(
            ["watch.c", "serve.c", "snapshot.c", "checkpoint.c", "teardown.c", "coverage.c"]
                .map(|file| Path::new(SOURCES).join(file)),
        )
        .arg("-ldl")
        .status()
        .expect("a C compiler is needed to build mlirfuzz");
    assert!(status.success(), "the preloaded library did not compile");
}
