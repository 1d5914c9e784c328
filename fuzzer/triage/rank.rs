//! Orders bugs by how likely a maintainer is to want them fixed. The weights are judgement, not measurement.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::RegexSet;

use super::Bug;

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

/// Passes that nearly every compiler built on MLIR runs.
const COMMON_PASSES: [&str; 12] = [
    "canonicalize",
    "cse",
    "inline",
    "sccp",
    "symbol-dce",
    "mem2reg",
    "sroa",
    "loop-invariant-code-motion",
    "remove-dead-values",
    "one-shot-bufferize",
    "lower-affine",
    "convert-scf-to-cf",
];

pub(super) fn oddities(program: &str) -> Vec<String> {
    static PATTERNS: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(ODDITIES.map(|(_, pattern)| pattern)).expect("valid patterns"));
    PATTERNS.matches(program).iter().map(|index| ODDITIES[index].0.into()).collect()
}

/// From 0 to 100. Any bug on valid input outranks every bug on invalid input.
pub fn worth(bug: &Bug) -> u32 {
    if bug.gone {
        return 0;
    }
    let is_common = |pass: &str| COMMON_PASSES.contains(&pass) || pass.ends_with("-to-llvm");
    let valid = if bug.verifies { 50 } else { 0 };
    let ordinary = 20u32.saturating_sub(7 * bug.shape.oddities.len() as u32);
    let pipeline = match bug.shape.passes.as_slice() {
        [pass] if is_common(pass) => 16,
        [] | [_] => 10,
        [_, _] => 4,
        _ => 0,
    };
    let small = 8u32.saturating_sub(bug.shape.ops.max(4).ilog2() * 2 - 4);
    let steady = if bug.is_flaky() { 0 } else { 3 };
    let crash = if bug.signature.kind.is_crash() { 2 } else { 0 };
    1 + valid + ordinary + pipeline + small + steady + crash
}

/// Best first.
pub fn sort(bugs: &mut [Bug]) {
    bugs.sort_by_cached_key(|bug| (Reverse(worth(bug)), bug.shape.ops, bug.signature.clone()));
}
