//! Block coverage by dialect, pass and function, kept in `coverage.json` since it takes seconds to make.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::oracle::crash::stack::{Role, role_of};
use crate::oracle::crash::symbol::{bare_name, short_name};
use crate::support::files::write_atomically;
use crate::tool::{Coverage, FunctionCoverage, Target};

const FILE: &str = "coverage.json";

/// A name, its blocks hit and in all, and indices into the dialects and the passes.
type Row = (String, u32, u32, Option<usize>, Option<usize>);

#[derive(Serialize)]
struct Groups {
    dialects: Vec<String>,
    passes: Vec<String>,
    functions: Vec<Row>,
}

/// Saves what `report.html` shows of `coverage`. It takes seconds, so call it seldom.
pub fn save_coverage(dir: &Path, target: &Target, coverage: &Coverage) -> Result<()> {
    let groups = group(&coverage.by_function(), &target.info().dialects);
    write_atomically(&dir.join(FILE), &serde_json::to_vec(&groups)?)
}

/// What was last saved; `null` if that is nothing, or damaged.
pub(super) fn saved_json(dir: &Path) -> String {
    let saved = std::fs::read_to_string(dir.join(FILE)).ok();
    saved.filter(|json| serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok()).unwrap_or("null".into())
}

fn group(functions: &[FunctionCoverage], dialects: &[String]) -> Groups {
    let mut passes_by_source: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    type Sum = (u32, u32, Option<usize>);
    let mut sums: BTreeMap<(String, Option<&str>), Sum> = BTreeMap::new();
    let namespaces: Vec<_> = dialects.iter().map(|dialect| dialect.replace('_', "")).collect();
    for function in functions {
        let name = bare_name(&function.name);
        if name.is_empty() || name.starts_with('_') || role_of(&name) == Role::Plumbing {
            continue;
        }
        let source = function.source.as_deref();
        if let (Some(class), Some(source)) = (name.strip_suffix("::runOnOperation"), source) {
            passes_by_source.entry(source).or_default().insert(short_name(class).into());
        }
        let sum = sums.entry((label(&name, &function.name), source)).or_default();
        *sum = (
            sum.0 + function.hit,
            sum.1 + function.blocks.len() as u32,
            sum.2.or(dialect_of(&function.name, &namespaces)),
        );
    }
    let pass_of = |source: &str| passes_by_source.keys().position(|other| *other == source);
    let rows = sums.into_iter().map(|((name, source), (hit, total, dialect))| {
        (
            name,
            hit,
            total,
            dialect,
            source.filter(|source| passes_by_source.contains_key(source)).and_then(pass_of),
        )
    });
    let mut groups = Groups { functions: rows.collect(), dialects: dialects.into(), passes: Vec::new() };
    for (source, classes) in passes_by_source {
        groups.passes.push(format!("{} ({source})", Vec::from_iter(classes).join(", ")));
    }
    groups
}

/// Instances of a template are summed, except those of a pattern, which are told apart by their op.
fn label(name: &str, symbol: &str) -> String {
    let op = symbol.split_once("::matchAndRewrite(").filter(|_| name.ends_with("::matchAndRewrite"));
    match op.and_then(|(_, parameters)| parameters.split([',', ')']).next()) {
        Some(op) => format!("{}({})", short_name(name), short_name(op)),
        None => short_name(name).into(),
    }
}

/// The first namespace under `mlir::` that is spelled like a dialect, case and underscores aside.
fn dialect_of(symbol: &str, namespaces: &[String]) -> Option<usize> {
    symbol.split("mlir::").skip(1).find_map(|rest| {
        let namespace = rest.split_once("::")?.0.replace('_', "");
        namespaces.iter().position(|dialect| dialect.eq_ignore_ascii_case(&namespace))
    })
}
