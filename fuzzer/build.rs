//! Builds the library that is preloaded into targets, which `tool::process` embeds, and the assertions by which
//! `tool::channel` checks that it lays out their shared memory alike.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SOURCES: &str = "fuzzer/tool/preload";

/// The code that makes the instances of rules and judges them, with the versions of the crates that it draws by.
const FIT_CODE: [&str; 6] =
    ["fuzzer/ir", "fuzzer/grammar", "fuzzer/generate", "fuzzer/tool", "fuzzer/fit", "Cargo.lock"];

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
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let library = ["watch.c", "serve.c", "snapshot.c", "checkpoint.c", "teardown.c", "coverage.c"];
    // Bound at load: the signal handlers must not enter the dynamic linker.
    compile(&library, &["-shared", "-fvisibility=hidden", "-Wl,-z,now", "-ldl"], &out.join("preload.so"));
    compile(&["layout.c"], &[], &out.join("layout"));
    let assertions = Command::new(out.join("layout")).output().expect("what was just built runs");
    assert!(assertions.status.success(), "the layout of the shared memory could not be printed");
    fs::write(out.join("layout.rs"), assertions.stdout).expect("OUT_DIR is writable");
}

fn compile(files: &[&str], flags: &[&str], output: &Path) {
    let status = cc::Build::new()
        .opt_level(2)
        .debug(false)
        .get_compiler()
        .to_command()
        .args(["-std=gnu11", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", "-o"])
        .arg(output)
        .args(files.iter().map(|file| Path::new(SOURCES).join(file)))
        .args(flags)
        .status()
        .expect("a C compiler is needed to build mlirfuzz");
    assert!(status.success(), "{} did not compile", output.display());
}
