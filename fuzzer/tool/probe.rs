//! Asking an opt tool what it is and what it offers.

use std::{
    fs::{self, File},
    io::Read,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use memchr::memmem;
use regex::Regex;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{
    channel::Mode,
    elf::Elf,
    help,
    outcome::{Ending, Limits, Run},
    plain,
    process::Launch,
    server::Server,
    tool::TargetInfo,
};
use crate::ir::{Anchor, PassInfo};

const OLDEST_MLIR: u32 = 19;
/// The text of an assertion that nearly all of MLIR's code includes.
const COMMON_ASSERTION: &[u8] = b"argument of incompatible type!";

/// All that is cached of a target.
#[derive(Clone, Serialize, Deserialize)]
pub struct Probe {
    pub info: TargetInfo,
    pub fingerprint: String,
    pub sanitized: bool,
    /// The best way to serve cases, or why there is none.
    pub mode: Result<Mode, String>,
    /// The executable and the libraries that hold MLIR's code.
    pub mlir_modules: Vec<String>,
    pub stamps: Vec<(PathBuf, Option<Stamp>)>,
}

/// Differs whenever a file has been written or replaced.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    inode: u64,
    size: u64,
    modified: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        Some(Self { inode: file.ino(), size: file.size(), modified: (file.mtime(), file.mtime_nsec()) })
    }
}

impl Probe {
    pub fn is_stale(&self) -> bool {
        self.stamps.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
    }

    /// Learns all but the anchors of passes, for which see [`anchor_question`].
    pub fn run(path: &Path, extra_args: &[String]) -> Result<Self> {
        let mut stamps = vec![(path.to_owned(), Stamp::of(path))];
        // No memory limit until it is known whether the target can bear one.
        let mut launch = Launch { path: path.to_owned(), extra_args: extra_args.to_vec(), sanitized: true };
        let mut info = describe(&launch)?;
        let trial = plain::execute(&launch, b"module {}", &["--run-reproducer"], Limits::default())?;
        ensure!(
            trial.ending == Ending::Exited(0),
            "{} fails on an empty module{}",
            path.display(),
            cause(&trial.run)
        );

        let (mut mlir_modules, mut sanitized) = (Vec::<String>::new(), false);
        for (index, module) in trial.modules.iter().enumerate() {
            let path = Path::new(&*module.path);
            stamps.push((path.to_owned(), Stamp::of(path)));
            let Ok(elf) = Elf::open(&module.path) else { continue };
            let names = elf.section_bytes(".dynstr")?;
            let mentions = |name: &str| memmem::find(&names, name.as_bytes()).is_some();
            sanitized |= ["__asan_init", "__msan_init", "__tsan_init"].into_iter().any(mentions);
            let is_mlir = index == 0 || mentions("N4mlir") || mentions("mlirContextCreate");
            if is_mlir && !mlir_modules.iter().any(|known| **known == *module.path) {
                // A downstream tool may have assertions that its version text does not own to.
                info.assertions = info.assertions
                    || memmem::find(&elf.section_bytes(".rodata")?, COMMON_ASSERTION).is_some();
                mlir_modules.push(module.path.to_string());
            }
        }
        launch.sanitized = sanitized;
        let mode = match trial.modules.is_empty() {
            true => Err("the target does not load the preloaded library".into()),
            false => best_mode(&launch, &info.dialects).map_err(|error| format!("{error:#}")),
        };
        let fingerprint = fingerprint(&launch, &mlir_modules)?;
        Ok(Self { info, fingerprint, sanitized, mode, mlir_modules, stamps })
    }
}

fn describe(launch: &Launch) -> Result<TargetInfo> {
    let ask = |flag| plain::execute(launch, b"", &[flag], Limits::default()).map(|finished| finished.run);
    let name = launch.path.display();
    let about = ask("--version")?;
    let found = Regex::new(r"LLVM version ((\d+)\S*)")?.captures(&about.stdout);
    // A downstream tool may print only a version of its own.
    let (version, major) =
        found.map_or(("unknown".into(), 0), |found| (found[1].into(), found[2].parse().unwrap_or(0)));
    let help = ask("--help")?;
    if !help.stdout.contains("--pass-pipeline") {
        bail!("{name} is not an MLIR opt tool: its --help has no --pass-pipeline{}", cause(&help));
    }
    if (1..OLDEST_MLIR).contains(&major) || !help.stdout.contains("--output-split-marker") {
        bail!("{name} is too old (version {version}): MLIR {OLDEST_MLIR} or later is needed");
    }
    let listing = ask("--show-dialects")?;
    let Some((_, dialects)) = listing.stdout.split_once("Available Dialects:") else {
        bail!("{name} does not list its dialects{}", cause(&listing));
    };
    let dialects =
        dialects.split([',', ' ', '\n']).filter(|name| !name.is_empty()).map(String::from).collect();
    let assertions = about.stdout.contains("with assertions");
    Ok(TargetInfo { version, major, assertions, dialects, passes: help::passes(&help.stdout) })
}

/// The first line that a failed run printed, to end a message with.
fn cause(run: &Run) -> String {
    let line = run.stderr.lines().find(|line| !line.trim().is_empty());
    let printable = |line: &str| line.chars().filter(|c| !c.is_control()).take(300).collect::<String>();
    line.map(|line| format!(" ({})", printable(line))).unwrap_or_default()
}

fn best_mode(launch: &Launch, dialects: &[String]) -> Result<Mode> {
    let attempt =
        |mode| Server::start(launch, mode, &[], Limits::default())?.warm_up(dialects, None).map(|_| mode);
    // A sanitizer's shadow memory is too large to watch.
    if launch.sanitized {
        attempt(Mode::Fork)
    } else {
        attempt(Mode::Snapshot).or_else(|_| attempt(Mode::Fork))
    }
}

/// By content, so that the same build on two machines has the same fingerprint.
fn fingerprint(launch: &Launch, mlir_modules: &[String]) -> Result<String> {
    let mut hash = Xxh3::new();
    let mut buffer = vec![0; 1 << 20];
    for path in [launch.path.as_path()].into_iter().chain(mlir_modules.iter().map(Path::new)) {
        let mut file = File::open(path)?;
        while let size @ 1.. = file.read(&mut buffer)? {
            hash.update(&buffer[..size]);
        }
    }
    hash.update(launch.extra_args.join("\0").as_bytes());
    Ok(format!("{:016x}", hash.digest()))
}

/// A case that schedules `pass` on nested modules, of which it has none. The pass never runs, but the target
/// objects if it could not.
pub fn anchor_question(pass: &PassInfo) -> String {
    let pipeline = format!("builtin.module(builtin.module({}))", pass.name);
    format!(
        "module {{}}\n{{-# external_resources: {{ mlir_reproducer: {{ pipeline: \"{pipeline}\" }} }} #-}}\n"
    )
}

pub fn anchor_from(answer: &Run) -> Anchor {
    match answer.stderr.split_once("' restricted to '").and_then(|(_, rest)| rest.split_once('\'')) {
        Some((op, _)) => Anchor::Op(op.into()),
        None if answer.stderr.contains("unable to schedule pass") => Anchor::Interface,
        None => Anchor::Any,
    }
}
