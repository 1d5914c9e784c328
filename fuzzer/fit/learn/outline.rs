//! A program's ops in a flat list, and the least part of an op that some ops under it need.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, Op, Program, Region, Value};

/// An index into [`Outline::nodes`]. The root is 0.
pub type NodeId = usize;

pub struct Node<'p> {
    pub op: &'p Op,
    pub parent: NodeId,
    /// One past the last op under it.
    end: NodeId,
    /// A guess, since the dialect may be unknown.
    is_terminator: bool,
}

pub struct Outline<'p> {
    pub program: &'p Program,
    /// In pre-order.
    pub nodes: Vec<Node<'p>>,
    definers: FxHashMap<Value, NodeId>,
    symbols: FxHashMap<&'p str, Vec<NodeId>>,
}

impl<'p> Outline<'p> {
    pub fn new(program: &'p Program) -> Self {
        let (definers, symbols) = Default::default();
        let mut outline = Self { program, nodes: Vec::new(), definers, symbols };
        outline.add(&program.root, 0, false);
        outline
    }

    fn add(&mut self, op: &'p Op, parent: NodeId, is_last: bool) {
        let id = self.nodes.len();
        let is_terminator =
            is_last && (!op.successors.is_empty() || op.results.is_empty() && op.symbol().is_none());
        self.nodes.push(Node { op, parent, end: id, is_terminator });
        self.definers.extend(op.results.iter().map(|&result| (result, id)));
        op.symbol().into_iter().for_each(|name| self.symbols.entry(name).or_default().push(id));
        for Block { ops, .. } in op.blocks() {
            ops.iter().zip(1..).for_each(|(child, count)| self.add(child, id, count == ops.len()));
        }
        self.nodes[id].end = self.nodes.len();
    }

    /// The op and all under it.
    pub fn subtree(&self, id: NodeId) -> Range<NodeId> {
        id..self.nodes[id].end
    }

    /// The op, its parent, and so on to the root.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| (id > 0).then(|| self.nodes[id].parent))
    }

    fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let within = move |child: NodeId| (child < self.nodes[id].end).then_some(child);
        std::iter::successors(within(id + 1), move |&child| within(self.nodes[child].end))
    }

    pub fn definer(&self, value: Value) -> Option<NodeId> {
        self.definers.get(&value).copied()
    }

    /// The ops, anywhere, that define a symbol which `op` itself mentions.
    pub fn referents(&self, op: &Op) -> Vec<NodeId> {
        let names = op.attrs().flat_map(|(_, attr)| attr.symbols());
        names.filter_map(|name| self.symbols.get(name)).flatten().copied().collect()
    }

    /// The op `top` with only `wanted` under it, and the terminators, values and symbols that those need.
    /// `None` if that is more than `limit` ops.
    pub fn pruned(&self, top: NodeId, wanted: impl IntoIterator<Item = NodeId>, limit: usize) -> Option<Op> {
        let mut pending: Vec<NodeId> = wanted.into_iter().chain([top]).collect();
        let mut kept = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if !self.subtree(top).contains(&id) || !kept.insert(id) {
                continue;
            } else if kept.len() > limit {
                return None;
            }
            let node = &self.nodes[id];
            pending.push(node.parent);
            pending.extend(node.op.operands.iter().filter_map(|&operand| self.definer(operand)));
            pending.extend(self.referents(node.op));
            if &*node.op.name != "builtin.module" {
                pending.extend(self.children(id).filter(|&child| self.nodes[child].is_terminator));
            }
        }
        Some(self.copy(top, &kept))
    }

    fn copy(&self, id: NodeId, kept: &FxHashSet<NodeId>) -> Op {
        let (op, mut children) = (self.nodes[id].op, self.children(id));
        let mut block = |block: &Block| {
            let ids = children.by_ref().take(block.ops.len()).filter(|child| kept.contains(child));
            Block { arguments: block.arguments.clone(), ops: ids.map(|id| self.copy(id, kept)).collect() }
        };
        let regions =
            op.regions.iter().map(|old| Region { blocks: old.blocks.iter().map(&mut block).collect() });
        Op {
            name: op.name.clone(),
            operands: op.operands.clone(),
            results: op.results.clone(),
            successors: op.successors.clone(),
            properties: op.properties.clone(),
            attributes: op.attributes.clone(),
            regions: regions.collect(),
            location: None,
        }
    }
}
