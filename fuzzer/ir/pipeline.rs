//! Pass pipelines, in the syntax of `--pass-pipeline`.

use std::fmt;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::MAX_NESTING;

/// The value of `name=`, which MLIR tells from a bare `name`.
const BLANK: &str = " ";

/// One pass and where it runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    /// The ops it is nested under, below the root module.
    pub anchors: Vec<String>,
    pub pass: String,
    /// Values are as written, with any braces or quotes. A bare flag has an empty one, and `name=` has a blank.
    pub options: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pipeline {
    pub steps: Vec<Step>,
}

/// The offset of the first character outside braces and quotes that satisfies `stop`.
fn find_unnested(text: &str, stop: impl Fn(char) -> bool) -> Option<usize> {
    let (mut depth, mut quote) = (0_usize, None);
    for (at, c) in text.char_indices() {
        match c {
            _ if quote.is_some() => quote = quote.filter(|open| *open != c),
            _ if depth == 0 && stop(c) => return Some(at),
            '"' | '\'' => quote = Some(c),
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

pub fn is_pass_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.')
}

impl Step {
    /// A pass on the root module, with no options.
    pub fn new(pass: impl Into<String>) -> Self {
        Self { pass: pass.into(), ..Self::default() }
    }

    /// Parses `a=1 b={x y} c`: what stands between a pass's braces, or after `--pass=`.
    pub fn parse_options(text: &str) -> Vec<(String, String)> {
        let mut options = Vec::new();
        let mut rest = text.trim();
        while !rest.is_empty() {
            let (option, after) =
                rest.split_at(find_unnested(rest, char::is_whitespace).unwrap_or(rest.len()));
            let (name, value) = find_unnested(option, |c| c == '=')
                .map_or((option, ""), |at| (&option[..at], &option[at + 1..]));
            let value = if value.is_empty() && name.len() < option.len() { BLANK } else { value };
            options.push((name.to_owned(), value.to_owned()));
            rest = after.trim_start();
        }
        options
    }

    /// The inverse of [`Step::parse_options`].
    pub fn options_text(&self) -> String {
        let spell = |(name, value): &(String, String)| match find_unnested(value, char::is_whitespace) {
            _ if value.is_empty() => name.clone(),
            _ if value == BLANK => format!("{name}="),
            Some(_) => format!("{name}={{{value}}}"),
            None => format!("{name}={value}"),
        };
        self.options.iter().map(spell).collect::<Vec<_>>().join(" ")
    }
}

impl Pipeline {
    /// Parses `builtin.module(cse, func.func(canonicalize{top-down=false}))`, or the list alone.
    pub fn parse(text: &str) -> Result<Pipeline> {
        let mut steps = Vec::new();
        let mut anchors: Vec<String> = Vec::new();
        let mut top_level_items = 0;
        let mut rest = text.trim();
        while !rest.is_empty() {
            if let Some(after) = rest.strip_prefix(')') {
                ensure!(anchors.pop().is_some(), "the pipeline has a `)` too many");
                rest = after;
            } else {
                top_level_items += usize::from(anchors.is_empty());
                let (name, after) = rest.split_at(rest.find(|c| !is_pass_name_char(c)).unwrap_or(rest.len()));
                ensure!(!name.is_empty(), "expected a pass name in the pipeline at {:?}", excerpt(rest));
                rest = after.trim_start();
                if let Some(inside) = rest.strip_prefix('(') {
                    ensure!(anchors.len() < MAX_NESTING, "the pipeline is nested over {MAX_NESTING} deep");
                    anchors.push(name.to_owned());
                    rest = inside.trim_start();
                    continue;
                }
                let mut options = Vec::new();
                if let Some(inside) = rest.strip_prefix('{') {
                    let Some(end) = find_unnested(inside, |c| c == '}') else {
                        bail!("the options of {name} lack their closing `}}`");
                    };
                    options = Step::parse_options(&inside[..end]);
                    rest = &inside[end + 1..];
                }
                ensure!(steps.len() < MAX_STEPS, "the pipeline has over {MAX_STEPS} passes");
                steps.push(Step { anchors: anchors.clone(), pass: name.to_owned(), options });
            }
            rest = rest.trim_start();
            match rest.strip_prefix(',') {
                Some(after) => rest = after.trim_start(),
                None if rest.is_empty() || rest.starts_with(')') => {}
                None => bail!("expected `,` or `)` in the pipeline at {:?}", excerpt(rest)),
            }
        }
        ensure!(anchors.is_empty(), "the pipeline lacks a closing `)`");
        let is_root = |anchor: &String| anchor == "builtin.module" || anchor == "any";
        for step in &mut steps {
            if top_level_items == 1 && step.anchors.first().is_some_and(is_root) {
                step.anchors.remove(0);
            }
        }
        Ok(Pipeline { steps })
    }
}

const MAX_STEPS: usize = 10_000;

fn excerpt(text: &str) -> String {
    text.chars().take(20).collect()
}

/// The pass and its options, without the anchors.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.pass)?;
        if self.options.is_empty() { Ok(()) } else { write!(f, "{{{}}}", self.options_text()) }
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("builtin.module(")?;
        let mut open: &[String] = &[];
        for (index, step) in self.steps.iter().enumerate() {
            let shared = open.iter().zip(&step.anchors).take_while(|(a, b)| a == b).count();
            open[shared..].iter().try_for_each(|_| f.write_str(")"))?;
            f.write_str(if index == 0 { "" } else { "," })?;
            step.anchors[shared..].iter().try_for_each(|anchor| write!(f, "{anchor}("))?;
            write!(f, "{step}")?;
            open = &step.anchors;
        }
        (0..=open.len()).try_for_each(|_| f.write_str(")"))
    }
}
