//! Finding out what a binary is made of, and how it can be run.

use std::{
    fs::{self, File},
    io::Read,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use memchr::memmem;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{
    channel::Mode,
    diagnostic::cause,
    elf::Elf,
    kind::{Inquiry, TargetInfo},
    outcome::{Ending, Limits, Run},
    plain,
    process::Launch,
    server::Server,
};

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

    /// Learns all but what [`ToolKind::complete`](super::ToolKind::complete) adds.
    pub fn run(mut launch: Launch) -> Result<Self> {
        let mut stamps = vec![(launch.path.clone(), Stamp::of(&launch.path))];
        let mut info = launch.kind.describe(&launch)?;
        let (input, flags) = launch.kind.trial();
        let trial = plain::execute(&launch, input.as_bytes(), &flags, Limits::default())?;
        let (name, cause) = (launch.path.display(), cause(&trial.run.stderr));
        ensure!(trial.ending == Ending::Exited(0), "{name} fails on an empty module{cause}");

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

impl Inquiry for Launch {
    fn path(&self) -> &Path {
        &self.path
    }

    fn ask(&self, flag: &str) -> Result<Run> {
        Ok(plain::execute(self, b"", &[flag.into()], Limits::default())?.run)
    }
}

fn best_mode(launch: &Launch, dialects: &[String]) -> Result<Mode> {
    let (_, flags) = launch.kind.trial();
    let attempt =
        |mode| Server::start(launch, mode, &flags, Limits::default())?.warm_up(dialects, None).map(|_| mode);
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
