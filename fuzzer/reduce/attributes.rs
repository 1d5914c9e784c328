//! Drops locations, resources, attributes and optional properties.

use super::shrinker::Shrinker;
use crate::ir::{Attr, Case, Name, OPERAND_SEGMENTS, Op, OpPath};

/// Properties that are not worth a run, since no op does without them.
const REQUIRED: [&str; 6] = ["sym_name", "function_type", OPERAND_SEGMENTS, "value", "callee", "predicate"];

pub fn drop_attributes(shrinker: &mut Shrinker<Case>) {
    shrinker.attempt(|case| case.program.root.walk_mut(&mut |op| op.location = None));
    shrinker.attempt(|case| case.program.resources = None);
    let remove = |case: &mut Case, (path, name): &(OpPath, Name)| case.program.op_mut(path).remove_attr(name);
    shrinker.in_chunks(
        |case| entries(case, |op| &op.attributes),
        |case, chunk| chunk.iter().for_each(|entry| remove(case, entry)),
    );
    shrinker.each(|case| entries(case, |op| &op.properties), remove);
}

fn entries(case: &Case, list: fn(&Op) -> &[(Name, Attr)]) -> Vec<(OpPath, Name)> {
    let mut entries = Vec::new();
    for path in [OpPath::default()].into_iter().chain(case.program.paths()) {
        let names = list(case.program.op(&path)).iter().map(|(name, _)| name);
        let optional = names.filter(|name| !REQUIRED.contains(&&***name));
        entries.extend(optional.map(|name| (path.clone(), name.clone())));
    }
    entries
}
