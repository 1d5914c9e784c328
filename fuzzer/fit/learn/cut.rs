//! Cuts a small program around one op out of a large one.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::{NodeId, Outline};
use crate::ir::{Attr, Block, Op, Program, Region, Type, TypeKind, Value};

/// An op with no more ops under it than this keeps them all.
const WHOLE_OPS: usize = 24;
const MAX_OPS: usize = 96;
const MAX_BYTES: usize = 16 << 10;
/// Folds and verifiers seldom look further back.
const FEED_DEPTH: usize = 2;

/// How much comes along with the op. Only the verifier knows how much it needs.
#[derive(Clone, Copy)]
pub struct Extent {
    /// The outermost op that is kept around it.
    top: NodeId,
    /// Whether operands come from the ops that defined them. If not, only constants stay.
    is_fed: bool,
    /// Whether nothing under `top` is left out.
    is_whole: bool,
    /// Whether `top` stands in a function, whose arguments are its other operands.
    in_function: bool,
}

impl Outline<'_> {
    /// The extents to try in turn, from the smallest.
    pub fn extents(&self, id: NodeId, is_fed: bool, has_functions: bool) -> Vec<Extent> {
        let mut extents = Vec::new();
        for top in self.lineage(id).filter(|&top| self.nodes[top].op.successors.is_empty()) {
            let op = self.nodes[top].op;
            let in_function = has_functions && op.symbol().is_none() && !is_module(op);
            let first = Extent { top, is_fed, is_whole: false, in_function };
            extents.push(first);
            extents.extend((!op.operands.is_empty()).then_some(Extent { is_fed: !is_fed, ..first }));
            extents.extend((!op.regions.is_empty()).then_some(Extent { is_whole: true, ..first }));
            let is_at_top = in_function && is_module(self.nodes[self.nodes[top].parent].op);
            extents.extend(is_at_top.then_some(Extent { in_function: false, ..first }));
        }
        extents
    }

    /// `None` if the program would be too large, or would lack a value.
    pub fn cut(&self, id: NodeId, extent: Extent) -> Option<Program> {
        let wanted = if extent.is_whole { self.subtree(extent.top) } else { self.body(id) };
        let mut ops = self.fed(extent, self.pruned(extent.top, wanted, MAX_OPS)?)?;
        let mut symbols = self.symbols_for(extent.top, &ops)?;
        let inputs = Op::module(ops.clone()).free_values();
        if extent.in_function {
            symbols.push(self.function(inputs, ops));
        } else {
            let cast = |input| Op { results: vec![input], ..Op::new("builtin.unrealized_conversion_cast") };
            symbols.extend(inputs.into_iter().map(cast));
            symbols.append(&mut ops);
        }
        let program =
            Program { root: Op::module(symbols), types: self.program.types.clone(), resources: None };
        let text = Some(&program).filter(|program| program.op_count() <= MAX_OPS)?.to_string();
        // Reading it back drops the types of all that was left out.
        Program::parse(Some(&text).filter(|text| text.len() <= MAX_BYTES)?).ok()
    }

    fn body(&self, id: NodeId) -> std::ops::Range<NodeId> {
        Some(self.subtree(id)).filter(|all| all.len() <= WHOLE_OPS).unwrap_or(id..id + 1)
    }

    /// The ops that feed `main`, then `main`.
    fn fed(&self, extent: Extent, main: Op) -> Option<Vec<Op>> {
        let (mut feeders, mut wanted) = (BTreeMap::new(), main.free_values());
        for depth in 0..=FEED_DEPTH {
            for id in std::mem::take(&mut wanted).into_iter().filter_map(|value| self.definer(value)) {
                let op = self.nodes[id].op;
                let is_constant = op.operands.is_empty() && op.regions.is_empty() && op.attrs().count() > 0;
                let is_due = is_constant || extent.is_fed && depth < FEED_DEPTH;
                if is_due && op.successors.is_empty() && !self.subtree(id).contains(&extent.top) {
                    let feeder = self.pruned(id, self.body(id), MAX_OPS)?;
                    wanted.extend(feeder.free_values());
                    feeders.insert(id, feeder);
                }
            }
        }
        Some(feeders.into_values().chain([main]).collect())
    }

    /// The ops of the module around `top` that hold the symbols which `ops` need.
    fn symbols_for(&self, top: NodeId, ops: &[Op]) -> Option<Vec<Op>> {
        let module = self.lineage(top).skip(1).find(|&id| is_module(self.nodes[id].op)).unwrap_or(0);
        let holder = |id| self.lineage(id).find(|&id| id > 0 && self.nodes[id].parent == module);
        let (mut wanted, mut holders) = (BTreeSet::new(), Vec::new());
        loop {
            let mut found = BTreeSet::new();
            ops.iter().chain(&holders).for_each(|op| op.walk(&mut |op| found.extend(self.referents(op))));
            found.retain(|id| !self.subtree(top).contains(id));
            if found.is_subset(&wanted) {
                return Some(holders);
            }
            wanted.extend(found);
            let ids: BTreeSet<NodeId> = wanted.iter().filter_map(|&id| holder(id)).collect();
            let pruned = |id| self.pruned(id, wanted.iter().copied(), MAX_OPS);
            holders = Some(ids)
                .filter(|ids| ids.len() <= MAX_OPS)?
                .into_iter()
                .map(pruned)
                .collect::<Option<_>>()?;
        }
    }

    fn function(&self, arguments: Vec<Value>, mut ops: Vec<Op>) -> Op {
        let inputs = arguments.iter().map(|&value| self.program.type_of(value).clone()).collect();
        ops.push(Op::new("func.return"));
        let body = Region { blocks: vec![Block { arguments, ops }] };
        let mut function = Op { regions: vec![body], ..Op::new("func.func") };
        function
            .set_property("function_type", &Type::new(TypeKind::Function { inputs, results: Vec::new() }));
        function.set_property("sym_name", Attr::string("_example"));
        function
    }
}

fn is_module(op: &Op) -> bool {
    &*op.name == "builtin.module"
}
