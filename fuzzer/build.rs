//! Builds the library that is preloaded into targets; `tool::process` embeds it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{env, fs, path::Path};

const SOURCES: &str = "fuzzer/tool/preload";

/// The code that makes the instances of rules and judges them, with the versions of the crates that it draws by.
const FIT_CODE: [&str; 5] = ["fuzzer/ir", "fuzzer/grammar", "fuzzer/generate", "fuzzer/fit", "Cargo.lock"];

/// Names the cached fits of this build, so that it uses none that other code has made.
fn hash_fit_code() {
    let mut hasher = DefaultHasher::new();
    for path in FIT_CODE {
        println!("cargo::rerun-if-changed={path}");
        for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().flatten() {
            fs::read(entry.path()).ok().hash(&mut hasher);
        }
    }
    println!("cargo::rustc-env=FIT_CODE_HASH={:016x}", hasher.finish());
}

fn main() {
    hash_fit_code();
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
