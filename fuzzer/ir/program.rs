//! A whole program, paths to its ops, and use-def queries.

use anyhow::{Result, bail, ensure};

use super::{Block, Op, Region, Traits, Type, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// Always a `builtin.module` with one block.
    pub root: Op,
    /// The type of each value. Entries of removed values stay behind.
    pub types: Vec<Type>,
    /// The entries of `{-# #-}` other than the reproducer.
    pub resources: Option<String>,
}

/// One step down from an op to an op directly inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub region: usize,
    pub block: usize,
    pub op: usize,
}

/// The way from the root to an op. The empty path is the root. Paths sort in pre-order.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OpPath(pub Vec<Position>);

impl OpPath {
    /// The op that holds this one: the empty path for a child of the root, none for the root.
    pub fn parent(&self) -> Option<OpPath> {
        self.0.split_last().map(|(_, above)| OpPath(above.to_vec()))
    }

    pub fn child(&self, position: Position) -> OpPath {
        OpPath([&self.0[..], &[position]].concat())
    }

    /// Where the op is in its parent. Panics for the root.
    pub fn position(&self) -> Position {
        *self.0.last().expect("the root has no position")
    }
}

impl Default for Program {
    fn default() -> Self {
        Self { root: Op::module(Vec::new()), types: Vec::new(), resources: None }
    }
}

fn descend<'a>(root: &'a Op, steps: &[Position]) -> &'a Op {
    steps.iter().fold(root, |op, at| &op.regions[at.region].blocks[at.block].ops[at.op])
}

fn descend_mut<'a>(root: &'a mut Op, steps: &[Position]) -> &'a mut Op {
    steps.iter().fold(root, |op, at| &mut op.regions[at.region].blocks[at.block].ops[at.op])
}

fn collect_paths(op: &Op, path: &OpPath, paths: &mut Vec<OpPath>) {
    for (region, Region { blocks }) in op.regions.iter().enumerate() {
        for (block, Block { ops, .. }) in blocks.iter().enumerate() {
            for (index, child) in ops.iter().enumerate() {
                let path = path.child(Position { region, block, op: index });
                if child.regions.is_empty() {
                    paths.push(path);
                } else {
                    paths.push(path.clone());
                    collect_paths(child, &path, paths);
                }
            }
        }
    }
}

impl Program {
    pub fn new_value(&mut self, ty: Type) -> Value {
        self.types.push(ty);
        Value(self.types.len() as u32 - 1)
    }

    pub fn type_of(&self, value: Value) -> &Type {
        &self.types[value.index()]
    }

    pub fn types_of(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.type_of(value).clone()).collect()
    }

    /// The number of ops, not counting the root.
    pub fn op_count(&self) -> usize {
        let mut count = 0;
        self.root.walk(&mut |_| count += 1);
        count - 1
    }

    /// Every op but the root, in pre-order.
    pub fn paths(&self) -> Vec<OpPath> {
        let mut paths = Vec::new();
        collect_paths(&self.root, &OpPath::default(), &mut paths);
        paths
    }

    /// Those of [`Program::paths`] that are `wanted`.
    pub fn paths_where(&self, wanted: impl Fn(&OpPath, &Op) -> bool) -> Vec<OpPath> {
        let mut paths = self.paths();
        paths.retain(|path| wanted(path, self.op(path)));
        paths
    }

    pub fn op(&self, path: &OpPath) -> &Op {
        descend(&self.root, &path.0)
    }

    pub fn op_mut(&mut self, path: &OpPath) -> &mut Op {
        descend_mut(&mut self.root, &path.0)
    }

    /// The block that holds the op. Panics for the root.
    pub fn block(&self, path: &OpPath) -> &Block {
        let at = path.position();
        &descend(&self.root, &path.0[..path.0.len() - 1]).regions[at.region].blocks[at.block]
    }

    pub fn block_mut(&mut self, path: &OpPath) -> &mut Block {
        let at = path.position();
        &mut descend_mut(&mut self.root, &path.0[..path.0.len() - 1]).regions[at.region].blocks[at.block]
    }

    /// The op that holds the op. Panics for the root.
    pub fn holder(&self, path: &OpPath) -> &Op {
        descend(&self.root, &path.0[..path.0.len() - 1])
    }

    /// Whether the op is the last of its block. Panics for the root.
    pub fn is_last(&self, path: &OpPath) -> bool {
        path.position().op + 1 == self.block(path).ops.len()
    }

    /// Panics for the root.
    pub fn is_terminator(&self, path: &OpPath, traits: &Traits) -> bool {
        self.is_last(path) && traits.terminator(self.holder(path), self.block(path)).is_some()
    }

    pub fn is_any_used(&self, values: &[Value]) -> bool {
        let mut is_used = false;
        self.root.walk(&mut |op| is_used |= op.operands.iter().any(|operand| values.contains(operand)));
        is_used
    }

    /// How often each value is used, indexed like `types`.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.types.len()];
        self.root.walk(&mut |op| op.operands.iter().for_each(|value| counts[value.index()] += 1));
        counts
    }

    /// The values that an op at `path` may use, outermost and earliest first. The last position
    /// may be one past the end of its block.
    pub fn visible_at(&self, path: &OpPath, traits: &Traits) -> Vec<Value> {
        let mut visible = Vec::new();
        let mut holder = Some(&self.root);
        for at in &path.0 {
            let Some(op) = holder else { break };
            if traits.is_isolated(op) {
                visible.clear();
            }
            let region = &op.regions[at.region];
            let mut add = |block: &Block, ops: usize| {
                visible.extend(&block.arguments);
                visible.extend(block.ops.iter().take(ops).flat_map(|op| &op.results));
            };
            for dominator in region.dominators(at.block) {
                add(&region.blocks[dominator], usize::MAX);
            }
            add(&region.blocks[at.block], at.op);
            holder = region.blocks[at.block].ops.get(at.op);
        }
        visible
    }

    /// Checks that each value is defined once, each use is defined, and each successor exists.
    /// Dominance and the rules of dialects are left to MLIR's verifier.
    pub fn validate(&self) -> Result<()> {
        let mut ops = Vec::new();
        self.root.walk(&mut |op| ops.push(op));
        let mut defined = vec![false; self.types.len()];
        for op in &ops {
            for value in op.definitions() {
                match defined.get_mut(value.index()) {
                    None => bail!("{} defines {value:?}, which has no type", op.name),
                    Some(true) => bail!("{} defines {value:?} a second time", op.name),
                    Some(slot) => *slot = true,
                }
            }
        }
        for op in &ops {
            for value in &op.operands {
                ensure!(
                    defined.get(value.index()) == Some(&true),
                    "{} uses the undefined {value:?}",
                    op.name
                );
            }
            for Region { blocks } in &op.regions {
                for inner in blocks.iter().flat_map(|block| &block.ops) {
                    let exist = inner.successors.iter().all(|&target| target < blocks.len());
                    ensure!(exist, "{} branches to a block that does not exist", inner.name);
                }
            }
        }
        Ok(())
    }
}
