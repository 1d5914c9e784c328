//! One binary that has been checked and probed.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, ensure};

use super::{
    cache,
    kind::{TargetInfo, without_version},
    probe::Probe,
    process::Launch,
    symbols::Symbolizer,
};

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
pub struct Tool {
    pub(super) launch: Launch,
    pub(super) probe: Arc<Probe>,
    pub(super) symbolizer: Arc<Symbolizer>,
    cache_dir: PathBuf,
}

impl Tool {
    pub(super) fn new(launch: Launch, probe: Probe) -> Self {
        Self {
            launch: Launch { sanitized: probe.sanitized, ..launch },
            cache_dir: cache::root().join(&probe.fingerprint),
            probe: Arc::new(probe),
            symbolizer: Arc::default(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.launch.path
    }

    /// The name that steps and lit suites know it by: no version, and nothing that a shell would act on.
    pub fn bare_name(&self) -> &str {
        let name =
            without_version(self.path().file_name().and_then(|name| name.to_str()).unwrap_or_default());
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if is_plain && self.launch.kind.answers_to(name) { name } else { self.launch.kind.usual_name() }
    }

    /// The arguments that the user gave for every run.
    pub fn extra_args(&self) -> &[String] {
        &self.launch.extra_args
    }

    pub fn info(&self) -> &TargetInfo {
        &self.probe.info
    }

    pub fn is_sanitized(&self) -> bool {
        self.probe.sanitized
    }

    /// A hash of the tool, its MLIR libraries and the extra arguments.
    pub fn fingerprint(&self) -> &str {
        &self.probe.fingerprint
    }

    /// A folder for what is worth remembering of this very build.
    pub fn cache_dir(&self) -> &Path {
        &self.cache_dir
    }

    pub(super) fn ensure_unchanged(&self) -> Result<()> {
        ensure!(!self.probe.is_stale(), TargetChanged(self.launch.path.clone()));
        Ok(())
    }

    pub(super) fn holds_mlir(&self, module: &str) -> bool {
        self.probe.mlir_modules.iter().any(|path| path == module)
    }
}
