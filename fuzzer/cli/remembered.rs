//! The options that a campaign remembers, and how they meet those of the command line.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::{Parser, ValueEnum};

use super::options::{CaseOptions, LimitOptions, SearchOptions, TargetOptions};
use super::output::note;
use super::trust;
use crate::campaign::{Folder, SavedOptions};
use crate::support::shell;
use crate::tool::{self, Limits, Target};

const TOOL: &str = SavedOptions::TOOL;
const TOOL_ARGS: &str = SavedOptions::TOOL_ARGS;
/// The options that choose passes. A pipeline rules out the others.
const PIPELINE: &str = "pipeline";
const PASS_CHOICES: [&str; 2] = ["passes", "exclude-passes"];

/// All that a campaign remembers.
#[derive(clap::Parser, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct CampaignOptions {
    #[command(flatten)]
    pub search: SearchOptions,
    #[command(flatten)]
    pub target: TargetOptions,
    #[command(flatten)]
    pub limits: LimitOptions,
    #[command(flatten)]
    pub cases: CaseOptions,
}

#[derive(clap::Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Target", about = None, long_about = None)]
pub struct ForgetOption {
    /// Do not use the target and options that a campaign folder has saved
    #[arg(long)]
    forget_options: bool,
}

/// The options of a command that runs the cases of files and campaigns.
#[derive(clap::Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct TriageOptions {
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    pub limits: LimitOptions,
    #[command(flatten)]
    forget: ForgetOption,
}

impl TriageOptions {
    /// The target, and the options in force, for cases of `campaign` or of none.
    pub fn open(&self, campaign: Option<&Path>) -> Result<(Target, Settled)> {
        let given = CampaignOptions {
            target: self.target.clone(),
            limits: self.limits.clone(),
            ..Default::default()
        };
        let settled = given.settle(campaign, self.forget, Purpose::Triage)?;
        Ok((settled.open_target(&note)?, settled))
    }
}

/// What a command does with a campaign.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Fuzzing,
    /// Running its bugs or its corpus.
    Triage,
}

/// The options in force for a campaign.
pub struct Settled {
    pub options: CampaignOptions,
    /// The same, with the tool's path even if nothing named it.
    pub saved_form: SavedOptions,
    /// Those that come from the folder and not from the user.
    inherited: SavedOptions,
    folder: PathBuf,
}

impl CampaignOptions {
    /// Through the parser of the command line, which checks each value.
    pub fn from_saved(saved: &SavedOptions) -> Result<Self> {
        let words = ["mlirfuzz".into()].into_iter().chain(saved.words());
        Self::try_parse_from(words).map_err(|error| {
            let message = error.to_string();
            anyhow!("{}", message.lines().next().unwrap_or_default().trim_start_matches("error: "))
        })
    }

    /// Those that are set, with absolute paths. `$MLIR_OPT` counts as set.
    fn to_saved(&self) -> Result<SavedOptions> {
        fn texts<T: ToString>(values: impl IntoIterator<Item = T>) -> Vec<String> {
            values.into_iter().map(|value| value.to_string()).collect()
        }
        let Self { search, target, limits, cases } = self;
        let named_tool = target.mlir_opt.clone().or_else(tool::tool_of_environment);
        let tool = named_tool.map(|path| path_text(&tool::locate(Some(&path))?)).transpose()?;
        let grammar = cases.tables.grammar.iter().map(|dir| path_text(&std::path::absolute(dir)?));
        let parts = search.without().into_iter().filter_map(|part| part.to_possible_value());
        let all = [
            (TOOL, texts(tool)),
            (TOOL_ARGS, texts(&target.target_arg)),
            ("timeout", texts(limits.timeout.map(humantime::format_duration))),
            ("memory", texts(limits.memory)),
            ("grammar", grammar.collect::<Result<_>>()?),
            ("dialects", texts(&cases.dialects)),
            ("size", texts(cases.size)),
            ("invalid-share", texts(cases.invalid_share)),
            ("mixed-share", texts(cases.mixed_share)),
            ("cast-share", texts(cases.cast_share)),
            (PASS_CHOICES[0], texts(&cases.passes)),
            (PASS_CHOICES[1], texts(&cases.exclude_passes)),
            (PIPELINE, texts(&cases.pipeline)),
            ("without", parts.map(|part| part.get_name().into()).collect()),
        ];
        let set = all.into_iter().filter(|(_, values)| !values.is_empty());
        Ok(SavedOptions(set.map(|(name, values)| (name.into(), values)).collect()))
    }

    /// These options over those that `campaign` has saved. Tells the user what is taken over and what changes.
    pub fn settle(&self, campaign: Option<&Path>, forget: ForgetOption, purpose: Purpose) -> Result<Settled> {
        let given = self.to_saved()?;
        let folder = campaign.unwrap_or(Path::new(""));
        let saved = match campaign.map(|dir| load(dir, forget)) {
            Some(saved) => saved?,
            None => SavedOptions::default(),
        };
        let is_overridden = |name: &str| {
            let has = |name: &str| given.0.contains_key(name);
            forget.forget_options
                || has(name)
                || name == PIPELINE && PASS_CHOICES.into_iter().any(has)
                || PASS_CHOICES.contains(&name) && has(PIPELINE)
        };
        let inherited = saved.only(|name| !is_overridden(name));
        let mut saved_form = SavedOptions(inherited.0.clone().into_iter().chain(given.0).collect());
        let mut options = Self::from_saved(&saved_form)?;
        if purpose == Purpose::Triage {
            // A search's limit is no more than a case usually needs.
            options.limits.timeout = self.limits.timeout.or(options.limits.timeout.filter(is_patient));
        }
        if options.target.mlir_opt.is_none() {
            let installed = tool::locate(None)?;
            saved_form.0.insert(TOOL.into(), vec![path_text(&installed)?]);
            options.target.mlir_opt = Some(installed);
        }
        let settled = Settled { options, saved_form, inherited, folder: folder.into() };
        let is_installed = settled.options.target.mlir_opt == tool::installed_tool();
        settled.ensure_run_before(|name| name == TOOL && !is_installed || name == TOOL_ARGS)?;
        settled.announce(&saved, purpose);
        Ok(settled)
    }
}

fn is_patient(time: &Duration) -> bool {
    *time > Limits::default().time
}

fn path_text(path: &Path) -> Result<String> {
    Ok(path.to_str().with_context(|| format!("{} is not UTF-8, and cannot be saved", path.display()))?.into())
}

fn load(dir: &Path, forget: ForgetOption) -> Result<SavedOptions> {
    let folder = Folder::at(dir);
    folder.check_format()?;
    let checked = SavedOptions::load(&folder).and_then(|saved| {
        CampaignOptions::from_saved(&saved)
            .with_context(|| format!("{} has saved a wrong option", dir.display()))?;
        Ok(saved)
    });
    match checked {
        Err(_) if forget.forget_options => Ok(SavedOptions::default()),
        Err(error) => bail!("{error:#}; mend its options.json, or add --forget-options"),
        saved => saved,
    }
}

impl Settled {
    /// Opens the target, and lets through its gate the passes that the options name.
    pub fn open_target(&self, progress: &dyn Fn(&str)) -> Result<Target> {
        let target = self.options.target.open_with(progress)?;
        let permits = self.options.cases.permits()?;
        if target.is_widened_by(&permits) {
            let is_permit = |name: &str| name == PIPELINE || name == PASS_CHOICES[0];
            self.ensure_run_before(is_permit)?;
            trust::record(&self.saved_form.only(is_permit));
        }
        Ok(target.permitting(permits))
    }

    /// A folder may come from someone else, so what it would have us run must be something that this user has run.
    fn ensure_run_before(&self, is_at_stake: impl Fn(&str) -> bool) -> Result<()> {
        let unknown =
            self.inherited.only(|name| is_at_stake(name) && !trust::is_recorded(&self.inherited, name));
        if !unknown.0.is_empty() {
            bail!(
                "{} has saved what you have not run before:\n  {}\nIf you trust that, add it to this command. \
                 Otherwise name your own, or add --forget-options.",
                self.folder.display(),
                shell::command(unknown.words())
            );
        }
        Ok(())
    }

    fn announce(&self, saved: &SavedOptions, purpose: Purpose) {
        let matters = |name: &str| purpose == Purpose::Fuzzing || SavedOptions::is_of_target(name);
        let inherited = self.inherited.only(matters);
        if !inherited.0.is_empty() {
            note(&format!("as {} has saved: {}", self.folder.display(), shell::command(inherited.words())));
        }
        let differs = |name: &str| matters(name) && saved.0.get(name) != self.saved_form.0.get(name);
        let [before, now] = [saved, &self.saved_form].map(|options| match options.only(differs).words() {
            words if words.is_empty() => "nothing".into(),
            words => shell::command(words),
        });
        if !saved.0.is_empty() && before != now {
            note(&format!("options changed: {now}, in place of {before}"));
        }
    }

    /// The `--timeout` that the campaign was fuzzed with.
    pub fn search_time(&self) -> Option<Duration> {
        CampaignOptions::from_saved(&self.inherited).ok()?.limits.timeout
    }

    /// What a further command on the campaign needs, in this shell, to get this target: `$MLIR_OPT` would override
    /// the saved tool, and nothing saved is run that could not be recorded as run.
    pub fn options_for_this_shell(&self) -> Vec<String> {
        let is_overridden =
            tool::tool_of_environment().is_some() && self.options.target.mlir_opt != tool::locate(None).ok();
        let is_needed = |name: &str| {
            name == TOOL && is_overridden
                || SavedOptions::is_of_target(name) && !trust::is_recorded(&self.saved_form, name)
        };
        self.saved_form.only(is_needed).words()
    }

    /// The options with which `mlirfuzz --seed N` makes the same cases, in any folder and any environment.
    pub fn seed_options(&self) -> Vec<String> {
        let is_needed = |name: &str| match name {
            TOOL | "without" => false,
            "timeout" => self.options.limits.timeout.as_ref().is_some_and(is_patient),
            _ => true,
        };
        let mut words = self.saved_form.only(is_needed).words();
        let tool = &self.options.target.mlir_opt;
        if *tool != tool::installed_tool() || *tool != tool::locate(None).ok() {
            words.extend(self.saved_form.only(|name| name == TOOL).words());
        }
        words
    }
}
