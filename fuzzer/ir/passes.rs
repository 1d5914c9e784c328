//! The passes that a target offers, and which of them are safe to run on another's say-so.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::pipeline::is_pass_name_char;
use super::{Pipeline, unquote};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassInfo {
    pub name: String,
    pub summary: String,
    pub anchor: Anchor,
    pub options: Vec<OptionInfo>,
    pub is_pipeline: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Anchor {
    /// Runs on the root module.
    Any,
    Op(String),
    /// Needs some function-like op.
    Interface,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptionInfo {
    pub name: String,
    pub summary: String,
    pub kind: OptionKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OptionKind {
    Flag,
    Int,
    Unsigned,
    Float,
    Choice(Vec<String>),
    Text,
}

// A tool does not say what its passes touch, so these go by the words that MLIR and its
// downstream projects use in names. `gpu-lower-to-*` ends in `gpu-module-to-binary`, and so
// does `sparsifier` once it has a `gpu-triple`.
const SYSTEM_PASS_WORDS: &str = "snapshot to-binary to-cubin to-hsaco gpu-lower-to serialize dump plugin jit \
    archive export-parameters preprocess-executables";
const SYSTEM_OPTION_WORDS: &str = "file files filename filepath path paths dir directory folder cmd command \
    opts toolkit plugin plugins library libraries lib libs l gpu-triple";

fn has_word(name: &str, words: &str) -> bool {
    let name = format!("-{}-", name.replace('_', "-"));
    words.split_whitespace().any(|word| name.contains(&format!("-{word}-")))
}

impl PassInfo {
    /// Whether it writes files, starts programs or loads code, even with no options.
    pub fn touches_system(&self) -> bool {
        has_word(&self.name, SYSTEM_PASS_WORDS)
    }
}

impl OptionInfo {
    /// Whether its value is a path or a command line.
    pub fn touches_system(&self) -> bool {
        self.kind == OptionKind::Text
            && (has_word(&self.name, SYSTEM_OPTION_WORDS)
                || has_word(
                    &self.summary.to_lowercase().replace([' ', '.', ','], "-"),
                    "path paths filename",
                ))
    }
}

/// Options that no pass of the target has are judged by their names.
fn is_system_option(name: &str, passes: &[PassInfo]) -> bool {
    let mut known =
        passes.iter().flat_map(|pass| &pass.options).filter(|option| option.name == name).peekable();
    if known.peek().is_none() {
        has_word(name, SYSTEM_OPTION_WORDS)
    } else {
        known.any(OptionInfo::touches_system)
    }
}

fn check_pass(name: &str) -> Result<()> {
    ensure!(!has_word(name, SYSTEM_PASS_WORDS), "the pass {name} may write files or start programs");
    Ok(())
}

/// A flag that is given without a value looks like the name of a pass.
fn is_only_a_flag(word: &str, passes: &[PassInfo]) -> bool {
    let mut options = passes.iter().flat_map(|pass| &pass.options);
    options.any(|option| option.name == word && option.kind == OptionKind::Flag)
        && passes.iter().all(|pass| pass.name != word)
}

/// Looks at every word, so that pipelines nested in option values are covered too.
fn check_words(text: &str, passes: &[PassInfo]) -> Result<()> {
    let mut rest = text;
    while let Some(start) = rest.find(is_pass_name_char) {
        rest = &rest[start..];
        let (word, after) = rest.split_at(rest.find(|c| !is_pass_name_char(c)).unwrap_or(rest.len()));
        match after.strip_prefix('=') {
            None if is_only_a_flag(word, passes) => {}
            None => check_pass(word)?,
            Some(value) => {
                let is_empty = value.strip_prefix("{}").unwrap_or(value).starts_with([' ', '}']);
                ensure!(
                    is_empty || !is_system_option(word, passes),
                    "the option {word} takes a path or a command"
                );
            }
        }
        rest = after;
    }
    Ok(())
}

impl Pipeline {
    /// The rule for pipelines from files and peers: no pass that touches the system, and no value
    /// for an option that does.
    pub fn check_safe(&self, passes: &[PassInfo]) -> Result<()> {
        check_words(&self.to_string(), passes)
    }

    /// The same rule for the passes that a transform script in `program` names, and their options.
    pub fn check_script_safe(program: &str, passes: &[PassInfo]) -> Result<()> {
        let program = unquote(program);
        if !program.contains("apply_registered_pass") {
            return Ok(());
        }
        let code = program.lines().filter(|line| !line.trim_start().starts_with("//"));
        let words = code.flat_map(|line| line.split(|c| !is_pass_name_char(c) && c != '%' && c != '@'));
        for word in words.filter(|word| word.starts_with(is_pass_name_char)) {
            check_pass(word)?;
            let options = passes.iter().flat_map(|pass| &pass.options);
            let is_path = options.filter(|option| option.name == word).any(OptionInfo::touches_system);
            ensure!(!is_path, "the option {word} takes a path or a command");
        }
        Ok(())
    }
}
