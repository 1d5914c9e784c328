//! Writing and reading the command line of an opt tool.

use anyhow::Result;

use crate::ir::{Anchor, CaseText, PassInfo, Pipeline, RawCase, RunSettings, Step, ToolStep};

pub const NAME: &str = "mlir-opt";
pub const RUN_REPRODUCER: &str = "--run-reproducer";
pub const PRINT_GENERIC: &str = "--mlir-print-op-generic";
pub const VERIFY_ROUND_TRIP: &str = "--verify-roundtrip";
pub const VERIFIER_OFF: &str = "--verify-each=false";
/// Keeps a diagnostic from quoting the whole op.
pub const SHORT_DIAGNOSTICS: &str = "--mlir-print-op-on-diagnostic=false";
pub const SPLIT_MARKER: &str = "// -----";

/// Flags that run no pass and name no file, whatever their value.
const HARMLESS: [&str; 9] = [
    "allow-unregistered-dialect",
    "emit-bytecode",
    "mlir-disable-threading",
    "mlir-print-debuginfo",
    "mlir-print-local-scope",
    "mlir-print-op-generic",
    "mlir-print-op-on-diagnostic",
    "run-reproducer",
    "verify-roundtrip",
];

/// Runs a case's own pipeline, with further flags.
pub fn step_with(flags: &[&str]) -> ToolStep {
    ToolStep::new(NAME, &[&[RUN_REPRODUCER], flags].concat())
}

/// Runs a case's own pipeline, and prints the dialects' own syntax: what a maintainer would run.
pub fn custom_step() -> ToolStep {
    step_with(&[])
}

/// Runs a case's own pipeline, and prints the generic form, which [`crate::ir::Program::parse`] reads.
pub fn generic_step() -> ToolStep {
    step_with(&[PRINT_GENERIC])
}

/// The name and the value of `--name=value` or `-name`.
pub fn split_flag(word: &str) -> Option<(&str, Option<&str>)> {
    let flag = word.strip_prefix('-')?.trim_start_matches('-');
    Some(flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))))
}

/// Whether anybody's file may ask for this flag.
pub fn is_harmless(word: &str) -> bool {
    split_flag(word).is_some_and(|(name, _)| HARMLESS.contains(&name))
}

/// What a command line asks of an opt tool.
#[derive(Debug, Default)]
pub struct Flags {
    pub pipeline: Pipeline,
    pub split_marker: Option<String>,
    pub verifier_off: bool,
    /// The words that are none of the above, as they were written.
    pub others: Vec<String>,
}

impl Flags {
    /// Takes in the arguments of one run of the tool.
    pub fn add(&mut self, words: &[String], passes: &[PassInfo]) -> Result<()> {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match split_flag(word) {
                Some(("pass-pipeline" | "p", value)) => {
                    let text = value.or_else(|| words.next().map(String::as_str)).unwrap_or_default();
                    self.pipeline.steps.extend(Pipeline::parse(text)?.steps);
                }
                Some(("split-input-file", marker)) => {
                    self.split_marker = Some(marker.unwrap_or(SPLIT_MARKER).into());
                }
                Some(("verify-each", value)) => {
                    self.verifier_off = matches!(value, Some("0" | "false" | "False" | "FALSE"));
                }
                Some((name, options))
                    if !HARMLESS.contains(&name)
                        && let Some(pass) = passes.iter().find(|pass| pass.name == name) =>
                {
                    self.pipeline.steps.extend(steps_of(pass, options.unwrap_or_default())?);
                }
                _ => self.others.push(word.clone()),
            }
        }
        Ok(())
    }
}

/// The tool nests a pass given as a flag under its anchor by itself; a pipeline has to say so.
fn steps_of(pass: &PassInfo, options: &str) -> Result<Vec<Step>> {
    let anchors = match &pass.anchor {
        Anchor::Op(op) if op != "builtin.module" => vec![op.clone()],
        Anchor::Interface => vec!["func.func".into()],
        _ => Vec::new(),
    };
    let options = options.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(options);
    let steps = Pipeline::parse(&format!("{}{{{options}}}", pass.name))?.steps;
    Ok(steps.into_iter().map(|step| Step { anchors: anchors.clone(), ..step }).collect())
}

/// How a pipeline is written on a command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// A flag for each pass. The tool then chooses where it runs, which may differ from the pipeline.
    PassFlags,
    PipelineFlag,
}

/// The bare program of `case` under `steps`, with flags in place of its reproducer. `None` if the steps do not
/// run the reproducer, or it has a setting that no flag stands for.
pub fn with_flags(case: &CaseText, steps: &[ToolStep], spelling: Spelling) -> Option<RawCase> {
    let RunSettings { verify_each, others, .. } = &case.settings;
    if !others.is_empty() || !steps.first()?.flags.iter().any(|flag| flag == RUN_REPRODUCER) {
        return None;
    }
    let mut steps = steps.to_vec();
    for step in &mut steps {
        step.flags.retain(|flag| flag != RUN_REPRODUCER);
    }
    let flags = &mut steps[0].flags;
    match spelling {
        Spelling::PipelineFlag if !case.pipeline.steps.is_empty() => {
            flags.push(format!("--pass-pipeline={}", case.pipeline));
        }
        _ => flags.extend(case.pipeline.steps.iter().map(pass_flag)),
    }
    if !verify_each {
        flags.push(VERIFIER_OFF.into());
    }
    Some(RawCase::new(format!("{}\n", case.program.trim()), steps))
}

fn pass_flag(step: &Step) -> String {
    match step.options_text() {
        options if options.is_empty() => format!("--{}", step.pass),
        options => format!("--{}={options}", step.pass),
    }
}
