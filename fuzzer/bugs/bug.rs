//! One bug of a campaign, as its `bug.json` describes it.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::log;
use super::shape::Shape;
use super::verdict::{Claim, Verdict};
use crate::ir::{self, RawCase, ToolStep};
use crate::oracle::{Failure, Signature, crash};
use crate::support::text::one_line;
use crate::tool::{Frame, Opt, Target, ToolKind, opt};

pub const REPRO_FILE: &str = "repro.mlir";
pub const LOG_FILE: &str = "stderr.txt";
pub const REPORT_FILE: &str = "report.md";
pub const RECORD_FILE: &str = "bug.json";
/// Past this, builds that showed the same as both their neighbours are forgotten.
const MAX_BUILDS: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bug {
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(skip)]
    pub(super) is_of_older_format: bool,
    /// As the first build gave it.
    pub signature: Signature,
    /// The name of the file in its folder that the first step reads.
    pub input: String,
    /// Whole, with `target_args`.
    pub steps: Vec<ToolStep>,
    /// The `--target-arg` flags with which its case was saved.
    pub target_args: Vec<String>,
    /// Whether the program parses and verifies, so that a pass is at fault.
    pub verifies: bool,
    pub shape: Shape,
    /// The number of the case that first showed the bug.
    pub seed: Option<u64>,
    /// The options with which `mlirfuzz --seed` makes that case, if it can.
    pub seed_options: Option<Vec<String>>,
    /// Whether the reducer has finished with it.
    pub reduced: bool,
    /// The most readable program and flags that were checked to show it; found when it is reduced.
    pub recipe: Option<Recipe>,
    /// How often it recurs, once that has been measured.
    pub rate: Option<Rate>,
    /// Seconds since 1970.
    pub found_at: u64,
    /// What each build showed of it, the latest last.
    pub builds: Vec<Sighting>,
    /// Of the crash in `stderr.txt`: innermost first, up to the pass manager or parser.
    pub stack: Vec<Frame>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sighting {
    #[serde(flatten)]
    pub build: Build,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Build {
    pub fingerprint: String,
    pub version: String,
    pub assertions: bool,
}

/// A case for people.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    pub program: String,
    pub steps: Vec<ToolStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rate {
    pub crashes: u32,
    pub runs: u32,
}

impl Build {
    pub fn of(target: &Target) -> Build {
        let info = target.info();
        Build {
            fingerprint: target.fingerprint().into(),
            version: info.version.clone(),
            assertions: info.assertions,
        }
    }
}

/// A step with the user's arguments in front, if it is one of the tool that gets those.
pub(super) fn with_args(mut step: ToolStep, target_args: &[String]) -> ToolStep {
    if Opt.answers_to(&step.tool) {
        step.flags.retain(|flag| !target_args.contains(flag));
        step.flags.splice(..0, target_args.iter().cloned());
    }
    step
}

impl Bug {
    /// Its input under its steps. Of the arguments that it was saved with, only the harmless ones come along:
    /// the target that runs it has the user's own.
    pub fn case(&self) -> Result<RawCase> {
        let path = self.folder.join(&self.input);
        let input =
            if self.input == REPRO_FILE { ir::read_text(&path)?.into() } else { ir::read_bytes(&path)? };
        let mut steps = self.steps.clone();
        for step in &mut steps {
            if let Some(own) = step.flags.strip_prefix(&self.target_args[..]) {
                step.flags = self.harmless_args().chain(own.iter().cloned()).collect();
            }
        }
        Ok(RawCase::new(input, steps))
    }

    /// Its recipe as a case, if it has one.
    pub fn readable_case(&self) -> Option<RawCase> {
        let Recipe { program, steps } = self.recipe.clone()?;
        let harmless: Vec<String> = self.harmless_args().collect();
        Some(RawCase::new(program, Vec::from_iter(steps.into_iter().map(|step| with_args(step, &harmless)))))
    }

    fn harmless_args(&self) -> impl Iterator<Item = String> {
        self.target_args.iter().filter(|word| opt::is_harmless(word)).cloned()
    }

    /// Makes a confirmed failure the bug's sample.
    pub(super) fn set_sample(&mut self, target: &Target, failure: &Failure, verifies: bool) -> Result<()> {
        self.target_args = target.opt().extra_args().to_vec();
        self.steps.clear();
        for step in &failure.case.steps {
            let named = ToolStep { tool: target.tool(step)?.bare_name().into(), flags: step.flags.clone() };
            self.steps.push(with_args(named, &self.target_args));
        }
        (self.verifies, self.shape, self.recipe) = (verifies, Shape::of(&failure.case.text()), None);
        self.stack = log::stack(&crash::frames_of(&failure.run, None));
        let renamed = Some(failure.signature.clone()).filter(|now| *now != self.signature);
        self.add_sighting(Sighting { build: Build::of(target), verdict: Verdict::Happens { renamed } });
        Ok(())
    }

    pub(super) fn add_sighting(&mut self, sighting: Sighting) {
        // That a bug was gone on a build that nobody recorded stands only until a known build has had it.
        let is_hearsay = |old: &Sighting| old.build.fingerprint.is_empty() && !old.verdict.happens();
        self.builds.retain(|old| old.build.fingerprint != sighting.build.fingerprint && !is_hearsay(old));
        self.builds.push(sighting);
        let is_alike = |one: &Sighting, other: &Sighting| {
            std::mem::discriminant(&one.verdict) == std::mem::discriminant(&other.verdict)
        };
        let is_flat = |three: &[Sighting]| three.windows(2).all(|pair| is_alike(&pair[0], &pair[1]));
        if self.builds.len() > MAX_BUILDS
            && let Some(at) = self.builds.windows(3).position(is_flat)
        {
            self.builds.remove(at + 1);
        }
    }

    pub fn sighting_on(&self, target: &Target) -> Option<&Sighting> {
        self.builds.iter().find(|seen| seen.build.fingerprint == target.fingerprint())
    }

    /// The latest build on which it happened.
    pub fn last_shown(&self) -> Option<&Sighting> {
        self.builds.iter().rfind(|seen| seen.verdict.happens())
    }

    /// Its signature, and those that other builds gave it.
    pub fn signatures(&self) -> impl Iterator<Item = &Signature> {
        [&self.signature].into_iter().chain(self.builds.iter().filter_map(Sighting::renamed))
    }

    /// The signature that it has on this build, as far as is known.
    pub fn signature_on(&self, target: &Target) -> &Signature {
        self.sighting_on(target).and_then(Sighting::renamed).unwrap_or(&self.signature)
    }

    /// What its case should do on this build.
    pub fn claim(&self, target: &Target) -> Claim {
        let shown = self.sighting_on(target).filter(|seen| seen.verdict.happens());
        Claim {
            signature: self.signature_on(target).clone(),
            build: shown.map(|seen| seen.build.fingerprint.clone()),
            had_assertions: self.builds.iter().all(|seen| !seen.verdict.happens() || seen.build.assertions),
            target_args: self.target_args.clone(),
            is_flaky: self.is_flaky(),
        }
    }

    /// What the latest build showed.
    pub fn verdict(&self) -> Option<&Verdict> {
        self.builds.last().map(|seen| &seen.verdict)
    }

    pub fn still_happens(&self) -> bool {
        self.verdict().is_some_and(Verdict::happens)
    }

    /// Whether it does not happen on the latest build that could tell.
    pub fn is_gone(&self) -> bool {
        let mut verdicts = self.builds.iter().map(|seen| &seen.verdict);
        let latest = verdicts.rfind(|verdict| !matches!(verdict, Verdict::CannotBeTold { .. }));
        matches!(latest, Some(Verdict::DoesNotHappen { .. }))
    }

    /// A few words for lists, unless it still happens.
    pub fn standing(&self) -> Option<&'static str> {
        match self.verdict()? {
            _ if self.is_gone() => Some("gone"),
            Verdict::HappensDifferently { .. } => Some("happens differently"),
            Verdict::CannotBeTold { .. } => Some("cannot be told"),
            Verdict::Happens { .. } | Verdict::DoesNotHappen { .. } => None,
        }
    }

    pub fn is_flaky(&self) -> bool {
        self.rate.is_some_and(|rate| rate.crashes < rate.runs)
    }

    /// A paragraph for its report, or nothing.
    pub fn flaky_note(&self) -> String {
        let note = |rate: Rate| {
            format!("The failure is flaky: it recurred in {} of {} runs.\n\n", rate.crashes, rate.runs)
        };
        self.rate.filter(|_| self.is_flaky()).map(note).unwrap_or_default()
    }

    /// The title of an issue: the pass, the function and what failed.
    pub fn title(&self) -> String {
        one_line(&format!("[mlir] {}", self.signature.kind.oracle().title(&self.signature, &self.subject())))
    }

    fn subject(&self) -> String {
        match self.shape.passes.as_slice() {
            _ if !self.verifies => "Reading the input".into(),
            [] => "Printing valid input".into(),
            passes if passes.len() <= 3 => format!("--{}", passes.join(" --")),
            passes => format!("A pipeline of {} passes", passes.len()),
        }
    }
}

impl Sighting {
    fn renamed(&self) -> Option<&Signature> {
        match &self.verdict {
            Verdict::Happens { renamed } => renamed.as_ref(),
            _ => None,
        }
    }
}
