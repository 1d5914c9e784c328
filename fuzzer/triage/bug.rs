//! One bug of a campaign, as its `bug.json` describes it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::crash::symbol::short_name;
use super::plain::Recipe;
use super::text::{one_line, shorten};
use super::{Kind, Signature, rank};
use crate::ir::{self, Program};

pub const REPRO_FILE: &str = "repro.mlir";
pub const LOG_FILE: &str = "stderr.txt";
pub const REPORT_FILE: &str = "report.md";
pub const RECORD_FILE: &str = "bug.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bug {
    #[serde(skip)]
    pub folder: PathBuf,
    pub signature: Signature,
    /// Whether the program parses and verifies, so that a pass is at fault.
    pub verifies: bool,
    pub shape: Shape,
    /// `mlirfuzz --seed N` makes the case that first showed the bug.
    pub seed: Option<u64>,
    /// Whether the reducer has finished with it.
    pub reduced: bool,
    /// The most readable program and flags that were checked to crash; found when it is reduced.
    pub recipe: Option<Recipe>,
    /// How often it recurs, once that has been measured.
    pub rate: Option<Rate>,
    /// Set when a later build of the target no longer shows it.
    pub gone: bool,
    /// The version of the target that last showed it.
    pub version: String,
    /// The fingerprint of that target.
    #[serde(default)]
    pub build: String,
    /// Seconds since 1970.
    pub found_at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rate {
    pub crashes: u32,
    pub runs: u32,
}

/// What a reproducer is made of.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Shape {
    pub passes: Vec<String>,
    pub dialects: BTreeSet<String>,
    pub ops: usize,
    /// The kinds of unusual types, values and settings in it.
    pub oddities: Vec<String>,
}

impl Shape {
    /// Works on the text, since a case may be in custom syntax or not parse at all.
    pub fn of(case_text: &str) -> Shape {
        static OP: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?m)^[ \t]*(?:%[^=\n]*= *)?"?([a-z_0-9]+)\.[A-Za-z_]"#).expect("a valid pattern")
        });
        let (program, pipeline) =
            ir::split_case(case_text).unwrap_or_else(|_| (case_text.into(), Default::default()));
        let dialects: Vec<_> = OP.captures_iter(&program).map(|op| op[1].to_string()).collect();
        let has_options = pipeline.steps.iter().any(|step| !step.options.is_empty());
        let mut oddities = rank::oddities(&program);
        oddities.extend(has_options.then(|| "pass options".into()));
        Shape {
            passes: pipeline.steps.into_iter().map(|step| step.pass).collect(),
            ops: Program::parse(&program).map_or(dialects.len(), |program| program.op_count()),
            dialects: dialects.into_iter().filter(|dialect| dialect != "builtin").collect(),
            oddities,
        }
    }
}

impl Bug {
    /// The case in `repro.mlir`. Once reduced, it may be in custom syntax.
    pub fn repro(&self) -> Result<String> {
        ir::read_text(&self.folder.join(REPRO_FILE))
    }

    pub fn is_flaky(&self) -> bool {
        self.rate.is_some_and(|rate| rate.crashes < rate.runs)
    }

    /// The title of an issue: the pass, the function and what failed.
    pub fn title(&self) -> String {
        let Signature { kind, message, .. } = &self.signature;
        let place = short_name(&self.signature.place);
        let about = |words: &str| if place.is_empty() { String::new() } else { format!(" {words} {place}") };
        let title = match kind {
            Kind::InvalidOutput => format!("--{place} makes invalid IR: {message}"),
            Kind::TextRoundTrip => format!("The custom syntax{} does not parse back: {message}", about("of")),
            Kind::BytecodeRoundTrip => format!("Bytecode does not read back{}: {message}", about("at")),
            Kind::Hang => format!("--{place} hangs on a small program"),
            Kind::OutOfMemory => format!("--{place} runs out of memory on a small program"),
            _ => format!(
                "{} crashes{}: {}",
                self.subject(),
                about("in"),
                shorten(&self.signature.summary(), 120)
            ),
        };
        one_line(&format!("[mlir] {title}"))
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
