//! The passes that a target offers, and which of them touch the system.

use serde::{Deserialize, Serialize};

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
        Self::name_touches_system(&self.name)
    }

    pub fn name_touches_system(name: &str) -> bool {
        has_word(name, SYSTEM_PASS_WORDS)
    }
}

impl OptionInfo {
    /// Whether a text option of this name would take a path or a command line.
    pub fn name_touches_system(name: &str) -> bool {
        has_word(name, SYSTEM_OPTION_WORDS)
    }

    /// Whether its value is a path or a command line.
    pub fn touches_system(&self) -> bool {
        self.kind == OptionKind::Text
            && (Self::name_touches_system(&self.name)
                || has_word(
                    &self.summary.to_lowercase().replace([' ', '.', ','], "-"),
                    "path paths filename",
                ))
    }
}
