//! The shape that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// Each file of the library, as its module's path and its code before any tests.
fn modules() -> Vec<(Vec<String>, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzzer");
    let mut modules = Vec::new();
    for entry in walkdir::WalkDir::new(&root).min_depth(2).into_iter().flatten() {
        let Some(path) = entry.path().strip_prefix(&root).unwrap().to_str().unwrap().strip_suffix(".rs")
        else {
            continue;
        };
        let path: Vec<String> = path.trim_end_matches("/mod").split('/').map(String::from).collect();
        let text = fs::read_to_string(entry.path()).unwrap();
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        if !["tests", "benches"].contains(&&*path[0]) {
            modules.push((path, code));
        }
    }
    modules
}

/// The paths within the crate that a module names, down to its first list of names.
fn uses(module: &[String], code: &str) -> Vec<Vec<String>> {
    let pattern = Regex::new(r"\b((?:crate::|(?:super::)+)(?:\w+::)*)(\w+|\{[^;]*\})").unwrap();
    let mut paths = Vec::new();
    for found in pattern.captures_iter(code) {
        let mut start = module.to_vec();
        for part in found[1].trim_end_matches("::").split("::") {
            match part {
                "crate" => start.clear(),
                "super" => start.truncate(start.len() - 1),
                name => start.push(name.into()),
            }
        }
        for item in
            mlirfuzz::ir::split_top_level(found[2].trim_start_matches('{').trim_end_matches('}'), b',')
        {
            paths.push([&start[..], &[item.split("::").next().unwrap().into()]].concat());
        }
    }
    paths
}

#[test]
fn each_layer_uses_only_those_before_it() {
    let declared = include_str!("../lib.rs").lines().filter_map(|line| line.strip_prefix("pub mod "));
    let layers: Vec<&str> = declared.map(|name| name.trim_end_matches(';')).collect();
    let rank = |name: &str| layers.iter().position(|layer| *layer == name).expect(name);
    for (module, code) in modules() {
        for used in uses(&module, &code) {
            assert!(rank(&used[0]) <= rank(&module[0]), "{module:?} uses {used:?}");
        }
        assert!(!code.contains("libafl") || module[0] == "campaign", "{module:?} uses LibAFL");
        assert!(!code.contains("unsafe ") || module[0] == "tool", "{module:?} has unsafe code");
    }
}

#[test]
fn the_parts_of_campaign_and_generate_form_no_cycle() {
    for layer in ["campaign", "generate"] {
        let mut edges: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        let modules = modules();
        let inside = || modules.iter().filter(|(module, _)| module[0] == layer && module.len() > 1);
        for (module, code) in inside() {
            let is_other_part =
                |used: &Vec<String>| used.len() > 1 && used[0] == layer && used[1] != module[1];
            let used = uses(module, code).into_iter().filter(is_other_part);
            edges.entry(module[1].clone()).or_default().extend(used.map(|used| used[1].clone()));
        }
        // A name that is no part comes from the layer's `mod.rs`, which uses every part, and so is never freed.
        while let Some(free) = edges.iter().find(|(_, used)| used.is_empty()).map(|(part, _)| part.clone()) {
            edges.remove(&free);
            for used in edges.values_mut() {
                used.remove(&free);
            }
        }
        assert!(inside().count() > 10 && edges.is_empty(), "a cycle in {layer}: {edges:#?}");
    }
}
