//! A case as tools see it: bytes, and the tool runs that they go through.

use serde::{Deserialize, Serialize};

/// The first step reads `input` on stdin, and each of the others the output of the one before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RawCase {
    pub input: Vec<u8>,
    pub steps: Vec<ToolStep>,
}

/// One run of a tool. It is stored as the words of its command.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Vec<String>", try_from = "Vec<String>")]
pub struct ToolStep {
    /// A bare name, such as `mlir-opt`. It says which of a target's tools is meant, and is never run as it is.
    pub tool: String,
    pub flags: Vec<String>,
}

impl RawCase {
    pub fn new(input: impl Into<Vec<u8>>, steps: impl Into<Vec<ToolStep>>) -> Self {
        Self { input: input.into(), steps: steps.into() }
    }

    /// Another input under the same steps.
    pub fn with_input(&self, input: impl Into<Vec<u8>>) -> Self {
        Self::new(input, self.steps.clone())
    }

    /// The input, for showing it.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.input)
    }
}

impl ToolStep {
    pub fn new(tool: &str, flags: &[&str]) -> Self {
        Self { tool: tool.into(), flags: flags.iter().map(|&flag| flag.into()).collect() }
    }
}

impl From<ToolStep> for Vec<String> {
    fn from(step: ToolStep) -> Self {
        [step.tool].into_iter().chain(step.flags).collect()
    }
}

impl TryFrom<Vec<String>> for ToolStep {
    type Error = &'static str;

    fn try_from(words: Vec<String>) -> Result<Self, Self::Error> {
        let mut words = words.into_iter();
        Ok(Self { tool: words.next().ok_or("a step names no tool")?, flags: words.collect() })
    }
}
