//! What a bug's case is made of, for filters and the rank.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Regex, RegexSet};
use serde::{Deserialize, Serialize};

use crate::ir::{CaseText, Program};

/// What front ends seldom produce.
const ODDITIES: [(&str, &str); 8] = [
    (
        "odd integer width",
        r"(?:[ <(x])[su]?i(?:[0235679]|1[0-57-9]|[2457-9][0-9]|3[013-9]|6[0-35-9]|[0-9]{3,})(?-u:\b)",
    ),
    ("signed or unsigned integer", r"[ <(x][su]i[0-9]"),
    ("rare float", r"[ <(x](?:f[468]E|f80|f128|tf32)"),
    ("empty shape", r"[<x]0x(?:[0-9?]+x|[a-z!])"),
    ("unranked shape", r"<\*x"),
    ("huge number", r"[ <\[x(-][0-9]{10,}"),
    ("poison or elided constant", r"poison|dense_resource|sparse<"),
    ("unrealized cast", r"unrealized_conversion_cast"),
];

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
        let CaseText { program, pipeline, .. } =
            CaseText::parse(case_text).unwrap_or_else(|_| CaseText::bare(case_text));
        let dialects: Vec<_> = OP.captures_iter(&program).map(|op| op[1].to_string()).collect();
        let has_options = pipeline.steps.iter().any(|step| !step.options.is_empty());
        let mut oddities = oddities(&program);
        oddities.extend(has_options.then(|| "pass options".into()));
        Shape {
            passes: pipeline.steps.into_iter().map(|step| step.pass).collect(),
            ops: Program::parse(&program).map_or(dialects.len(), |program| program.op_count()),
            dialects: dialects.into_iter().filter(|dialect| dialect != "builtin").collect(),
            oddities,
        }
    }
}

fn oddities(program: &str) -> Vec<String> {
    static PATTERNS: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(ODDITIES.map(|(_, pattern)| pattern)).expect("valid patterns"));
    PATTERNS.matches(program).iter().map(|index| ODDITIES[index].0.into()).collect()
}
