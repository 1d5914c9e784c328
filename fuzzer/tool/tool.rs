//! An opt tool that has been found, checked and probed.

use std::{
    env, fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    cache,
    channel::Mode,
    locate::locate,
    outcome::{Ending, Limits, Run},
    plain,
    probe::{Probe, anchor_from, anchor_question},
    process::Launch,
    runner::{Runner, RunnerOptions},
    symbols::Symbolizer,
};
use crate::ir::PassInfo;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TargetInfo {
    /// LLVM's version, such as `22.1.8`; `unknown` if the tool does not say.
    pub version: String,
    /// 0 if the tool does not say.
    pub major: u32,
    pub assertions: bool,
    pub dialects: Vec<String>,
    pub passes: Vec<PassInfo>,
}

/// The error given in place of results that may stem from a half-rebuilt target.
#[derive(Debug)]
pub struct TargetChanged(PathBuf);

impl fmt::Display for TargetChanged {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} or one of its libraries changed while in use", self.0.display())
    }
}

impl std::error::Error for TargetChanged {}

#[derive(Clone)]
pub struct Target {
    launch: Launch,
    probe: Arc<Probe>,
    cache_dir: PathBuf,
    symbolizer: Arc<Symbolizer>,
}

impl Target {
    /// Finds the tool (`path`, else `$MLIR_OPT`, else the installed one, else one on `PATH`) and probes it,
    /// unless that is cached. `extra_args` are passed to every run.
    pub fn open(path: Option<&Path>, extra_args: &[String], progress: &dyn Fn(&str)) -> Result<Self> {
        let path = locate(path)?;
        let root = cache::root();
        let identity = format!("{:?}", (&path, extra_args, env::var_os("LD_LIBRARY_PATH")));
        let entry = root.join(format!("{:016x}.probe", xxh3_64(identity.as_bytes())));
        let with = |probe: Probe| Self {
            launch: Launch {
                path: path.clone(),
                extra_args: extra_args.to_vec(),
                sanitized: probe.sanitized,
            },
            cache_dir: root.join(&probe.fingerprint),
            probe: Arc::new(probe),
            symbolizer: Arc::default(),
        };
        let target = match cache::load(&entry).filter(|probe: &Probe| !probe.is_stale()) {
            Some(probe) => with(probe),
            None => {
                progress(&format!("probing {}", path.display()));
                let mut target = with(Probe::run(&path, extra_args)?);
                progress(&format!("finding where its {} passes run", target.info().passes.len()));
                target.find_anchors()?;
                cache::remove_unused(&root);
                cache::store(&entry, &*target.probe);
                target
            }
        };
        cache::use_folder(&target.cache_dir);
        Ok(target)
    }

    pub fn path(&self) -> &Path {
        &self.launch.path
    }

    /// The arguments that every run gets.
    pub fn extra_args(&self) -> &[String] {
        &self.launch.extra_args
    }

    pub fn info(&self) -> &TargetInfo {
        &self.probe.info
    }

    /// A hash of the tool, its MLIR libraries and the extra arguments.
    pub fn fingerprint(&self) -> &str {
        &self.probe.fingerprint
    }

    /// Whether the tool or a library of it has been written to since it was probed.
    pub fn has_changed(&self) -> bool {
        self.probe.is_stale()
    }

    /// A folder for what is worth remembering of this very build.
    pub fn cache_dir(&self) -> &Path {
        &self.cache_dir
    }

    /// Runs one ordinary process with `input` on stdin, and exactly `args` and the extra arguments.
    ///
    /// Fails with [`TargetChanged`] if the target's files have changed since it was opened.
    pub fn run_plain(&self, input: &[u8], args: &[&str], limits: Limits) -> Result<Run> {
        let run = plain::run(&self.launch, &self.symbolizer, input, args, limits);
        self.ensure_unchanged()?;
        run
    }

    /// Has the target print a program, given as text or bytecode, in generic form.
    pub fn to_generic(&self, input: &[u8]) -> Result<String> {
        self.print(input, &["--mlir-print-op-generic"])
    }

    /// Has the target print a program in its dialects' own syntax.
    pub fn to_custom(&self, input: &[u8]) -> Result<String> {
        self.print(input, &[])
    }

    fn print(&self, input: &[u8], args: &[&str]) -> Result<String> {
        let plain::Finished { run, ending, .. } =
            plain::execute(&self.launch, input, args, Limits::default())?;
        self.ensure_unchanged()?;
        let first_error =
            run.stderr.lines().find(|line| line.contains("error")).or(run.stderr.lines().next());
        match ending {
            Ending::Exited(0) => Ok(run.stdout),
            Ending::TimedOut => bail!("the target timed out reading the program"),
            Ending::Signalled(_) => {
                bail!("the target crashed reading the program: {}", first_error.unwrap_or("a signal"))
            }
            _ => bail!("the target rejects the program: {}", first_error.unwrap_or("no reason given")),
        }
    }

    fn find_anchors(&mut self) -> Result<()> {
        let questions: Vec<String> = self.info().passes.iter().map(anchor_question).collect();
        let questions: Vec<&str> = questions.iter().map(String::as_str).collect();
        let answers = Runner::new(self, RunnerOptions::default())?.run(&questions)?;
        for (pass, answer) in Arc::make_mut(&mut self.probe).info.passes.iter_mut().zip(&answers) {
            pass.anchor = anchor_from(answer);
        }
        Ok(())
    }

    pub(super) fn ensure_unchanged(&self) -> Result<()> {
        ensure!(!self.has_changed(), TargetChanged(self.launch.path.clone()));
        Ok(())
    }

    pub(super) fn launch(&self) -> &Launch {
        &self.launch
    }

    pub(super) fn symbolizer(&self) -> &Symbolizer {
        &self.symbolizer
    }

    pub(super) fn mode(&self) -> Result<Mode> {
        self.probe.mode.clone().map_err(|why| anyhow!(why))
    }

    pub(super) fn holds_mlir(&self, module: &str) -> bool {
        self.probe.mlir_modules.iter().any(|path| path == module)
    }
}
