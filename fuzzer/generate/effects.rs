//! What passes did to a program, as told by comparing it with their output.

use crate::grammar::pattern::{class_of, dialect_type_name, width_of};
use crate::ir::{Case, DYNAMIC, Name, Op, Program, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The ops that a case's pipeline changed.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    changed_ops: Vec<Name>,
    features: Vec<u64>,
}

impl Effects {
    /// `output` is what the target printed for `case`.
    pub fn of(case: &Case, output: &Program) -> Self {
        let pass = if let [only] = &case.pipeline.steps[..] { &*only.pass } else { "" };
        let changed = changed_ops(&case.program, output);
        Self {
            changed_ops: changed.iter().map(|op| op.name.clone()).collect(),
            features: changed.iter().map(|op| hash((pass, fingerprint_of(&case.program, op)))).collect(),
        }
    }

    /// A hash for each op and kind of type that was changed; with the pass, if only one can have done it.
    pub fn features(&self) -> &[u64] {
        &self.features
    }

    pub(super) fn changed_ops(&self) -> &[Name] {
        &self.changed_ops
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The same for types that passes are likely to treat alike.
fn kind_of(ty: &Type) -> u64 {
    let element = ty.element().unwrap_or(ty);
    let is_usual_width = width_of(element).map(|width| matches!(width, 8 | 16 | 32 | 64));
    let shape = ty.dims().map(|dims| (dims.len().min(2), dims.contains(&DYNAMIC), dims.contains(&0)));
    hash((class_of(ty), class_of(element), dialect_type_name(element), is_usual_width, shape))
}

/// An op's name, with the kind of its first result or else operand.
fn fingerprint_of(program: &Program, op: &Op) -> u64 {
    let ty = op.results.first().or(op.operands.first()).map(|&value| program.type_of(value));
    hash((&op.name, ty.map(kind_of)))
}

/// The ops of `input` of whose name and kind of type `output` has fewer. Any pass may drop a dead op, so those
/// do not count.
fn changed_ops<'a>(input: &'a Program, output: &Program) -> Vec<&'a Op> {
    let mut left: FxHashMap<u64, u32> = FxHashMap::default();
    output.root.walk(&mut |op| *left.entry(fingerprint_of(output, op)).or_default() += 1);
    let mut ops = Vec::new();
    input.root.walk(&mut |op| ops.push(op));
    let mut is_live = vec![false; input.types.len()];
    let mut changed = Vec::new();
    // Backward, so that users come before what they use.
    for op in ops.into_iter().rev() {
        if op.results.is_empty() || op.results.iter().any(|result| is_live[result.index()]) {
            op.operands.iter().for_each(|operand| is_live[operand.index()] = true);
            match left.get_mut(&fingerprint_of(input, op)) {
                Some(count @ 1..) => *count -= 1,
                _ => changed.push(op),
            }
        }
    }
    changed
}
