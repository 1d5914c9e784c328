//! Ops, regions, blocks and values.

use rustc_hash::FxHashSet;

use super::{Attr, Name};

/// An SSA value: an index into [`Program::types`](super::Program::types).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Op {
    pub name: Name,
    pub operands: Vec<Value>,
    pub results: Vec<Value>,
    /// Indices of blocks in the region that holds this op.
    pub successors: Vec<usize>,
    /// Properties that are not a dictionary are one entry with an empty name.
    pub properties: Vec<(Name, Attr)>,
    pub attributes: Vec<(Name, Attr)>,
    pub regions: Vec<Region>,
    /// The whole of `loc(...)`.
    pub location: Option<Attr>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub arguments: Vec<Value>,
    pub ops: Vec<Op>,
}

impl Op {
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// A `builtin.module` around `ops`.
    pub fn module(ops: Vec<Op>) -> Self {
        let body = Region { blocks: vec![Block { arguments: Vec::new(), ops }] };
        Self { regions: vec![body], ..Self::new("builtin.module") }
    }

    pub fn dialect(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(dialect, _)| dialect)
    }

    /// The properties, then the attributes.
    pub fn attrs(&self) -> impl Iterator<Item = &(Name, Attr)> {
        self.properties.iter().chain(&self.attributes)
    }

    pub fn attrs_mut(&mut self) -> impl Iterator<Item = &mut (Name, Attr)> {
        self.properties.iter_mut().chain(&mut self.attributes)
    }

    /// The property or attribute of that name.
    pub fn attr(&self, name: &str) -> Option<&Attr> {
        self.attrs().find(|(key, _)| &**key == name).map(|(_, attr)| attr)
    }

    /// Overwrites the property or attribute of that name, or else adds a property.
    pub fn set_property(&mut self, name: impl Into<Name>, attr: impl Into<Attr>) {
        let (name, attr) = (name.into(), attr.into());
        if let Some(entry) = self.attrs_mut().find(|(key, _)| *key == name) {
            entry.1 = attr;
            return;
        }
        self.properties.push((name, attr));
    }

    /// Sets a discardable attribute, in place of any property or attribute of that name.
    pub fn set_attribute(&mut self, name: Name, attr: Attr) {
        self.remove_attr(&name);
        self.attributes.push((name, attr));
    }

    /// Removes the property or attribute of that name.
    pub fn remove_attr(&mut self, name: &str) {
        self.properties.retain(|(key, _)| &**key != name);
        self.attributes.retain(|(key, _)| &**key != name);
    }

    /// The symbol that this op defines.
    pub fn symbol(&self) -> Option<&str> {
        self.attr("sym_name")?.as_string()
    }

    /// The names of the symbols that it, or any op under it, refers to.
    pub fn mentioned_symbols(&self) -> FxHashSet<String> {
        let mut names = FxHashSet::default();
        self.walk(&mut |op| names.extend(op.attrs().flat_map(|(_, attr)| attr.symbols()).map(String::from)));
        names
    }

    /// The blocks of all its regions.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.regions.iter().flat_map(|region| &region.blocks)
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        self.regions.iter_mut().flat_map(|region| &mut region.blocks)
    }

    /// Visits this op, then those under it, in the order they are printed.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Op)) {
        visit(self);
        for block in self.blocks() {
            block.ops.iter().for_each(|op| op.walk(visit));
        }
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Op)) {
        visit(self);
        for block in self.blocks_mut() {
            block.ops.iter_mut().for_each(|op| op.walk_mut(visit));
        }
    }

    /// Its results and the arguments of its own blocks.
    pub fn definitions(&self) -> impl Iterator<Item = Value> {
        self.results.iter().chain(self.blocks().flat_map(|block| &block.arguments)).copied()
    }

    /// The values used in or under this op and defined outside it, once each, in order of use.
    pub fn free_values(&self) -> Vec<Value> {
        let mut seen = FxHashSet::default();
        self.walk(&mut |op| seen.extend(op.definitions()));
        let mut free = Vec::new();
        self.walk(&mut |op| free.extend(op.operands.iter().filter(|value| seen.insert(**value))));
        free
    }
}

impl Region {
    /// Which blocks a path from the entry reaches, without entering the block `avoid`.
    pub fn reachable(&self, avoid: Option<usize>) -> Vec<bool> {
        let mut reached = vec![false; self.blocks.len()];
        let mut pending = vec![0];
        while let Some(index) = pending.pop() {
            if Some(index) != avoid && reached.get(index) == Some(&false) {
                reached[index] = true;
                pending.extend(self.blocks[index].ops.last().iter().flat_map(|op| &op.successors));
            }
        }
        reached
    }

    /// The other blocks that lie on every path from the entry to `block`. For an unreachable
    /// block that is the entry alone.
    pub fn dominators(&self, block: usize) -> Vec<usize> {
        if block == 0 {
            return Vec::new();
        }
        let mut dominators = vec![0];
        if self.reachable(None)[block] {
            let others = (1..self.blocks.len()).filter(|&other| other != block);
            dominators.extend(others.filter(|&other| !self.reachable(Some(other))[block]));
        }
        dominators
    }
}
