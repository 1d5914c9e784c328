//! Orders bugs by how likely a maintainer is to want them fixed. The weights are judgement, not measurement.

use std::cmp::Reverse;

use super::bug::Bug;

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

/// From 0 to 100. Any bug on valid input outranks every bug on invalid input.
pub fn worth(bug: &Bug) -> u32 {
    if bug.is_gone() {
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
