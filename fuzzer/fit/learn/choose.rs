//! Chooses the uses of each op that differ most from one another.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::outline::{NodeId, Outline};
use crate::ir::{Name, Op};

/// An op in one of the programs.
#[derive(Clone, Copy)]
pub struct Use {
    pub program: usize,
    pub node: NodeId,
}

/// Up to `most` uses of each wanted op.
pub fn uses(outlines: &[Outline], is_wanted: impl Fn(&Op) -> bool, most: usize) -> BTreeMap<Name, Vec<Use>> {
    // In the order of a hash, so that no file is favoured.
    let mut forms: BTreeMap<Name, BTreeMap<u64, Use>> = BTreeMap::new();
    for (program, outline) in outlines.iter().enumerate() {
        for node in (1..outline.nodes.len()).filter(|&node| is_wanted(outline.nodes[node].op)) {
            let of_op = forms.entry(outline.nodes[node].op.name.clone()).or_default();
            of_op.entry(xxh3_64(form(outline, node).as_bytes())).or_insert(Use { program, node });
        }
    }
    let spread = |forms: BTreeMap<u64, Use>| {
        let (mut uses, mut counts) = (Vec::from_iter(forms.into_values()), FxHashMap::<_, usize>::default());
        // One use of each kind comes before the second of any.
        uses.sort_by_cached_key(|used| {
            let count = counts.entry(kind(outlines[used.program].nodes[used.node].op)).or_default();
            std::mem::replace(count, *count + 1)
        });
        uses.truncate(most);
        uses
    };
    forms.into_iter().map(|(name, forms)| (name, spread(forms))).collect()
}

/// Which optional slots a use has.
fn kind(op: &Op) -> (usize, usize, Vec<&str>) {
    (
        op.operands.len().min(4),
        op.results.len().min(2),
        op.properties.iter().map(|(name, _)| &**name).collect(),
    )
}

/// What tells one use from another. Sizes and widths do not, since they are varied anyway.
fn form(outline: &Outline, node: NodeId) -> String {
    let op = outline.nodes[node].op;
    let mut form = String::new();
    for &value in op.operands.iter().chain(&op.results) {
        let definer = outline.definer(value).map_or("", |id| &outline.nodes[id].op.name);
        let _ = write!(form, "{definer} {} ", outline.program.type_of(value));
    }
    form.retain(|c| !c.is_ascii_digit());
    op.attrs()
        .filter(|(name, _)| &**name != "sym_name")
        .for_each(|(name, attr)| form.extend([name, attr.as_str()]));
    form.extend(outline.subtree(node).take(8).map(|id| &*outline.nodes[id].op.name));
    form + &outline.nodes[outline.nodes[node].parent].op.name
}
