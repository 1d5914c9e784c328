//! Keeps a value alive in the plainest way: a `func.func` returns it.

use super::functions::is_free;
use super::ops::paths_where;
use super::shrinker::Shrinker;
use crate::ir::{Case, Op, OpPath, Type, TypeKind};

fn is_return(op: &Op) -> bool {
    op.name.to_lowercase().contains(".return") && op.regions.is_empty()
}

/// Turns another dialect's function into a `func.func`, if it holds ops that are not of its dialect.
pub fn make_functions_plain(shrinker: &mut Shrinker<Case>) {
    let foreign = |case: &Case| {
        let referenced = case.program.root.mentioned_symbols();
        paths_where(&case.program, |_, op| {
            let is_mixed =
                op.blocks().flat_map(|block| &block.ops).any(|inner| inner.dialect() != op.dialect());
            op.dialect() != "func" && is_free(op, &referenced) && is_mixed
        })
    };
    shrinker.each(foreign, |case, path| {
        let function = case.program.op_mut(path);
        function.name = "func.func".into();
        function.properties.retain(|(name, _)| &**name == "sym_name");
        function.attributes.retain(|(name, _)| &**name == "sym_name");
        function.set_property(
            "function_type",
            &Type::new(TypeKind::Function { inputs: Vec::new(), results: Vec::new() }),
        );
        for last in
            function.blocks_mut().filter_map(|block| block.ops.last_mut()).filter(|last| is_return(last))
        {
            *last = Op { operands: last.operands.clone(), ..Op::new("func.return") };
        }
        case.program.derive_signature(path);
    });
}

/// Returns an op's results at once, in place of all the ops that follow it.
pub fn return_early(shrinker: &mut Shrinker<Case>) {
    let followed = |case: &Case| {
        let (program, uses) = (&case.program, case.program.use_counts());
        paths_where(program, |path: &OpPath, op| {
            let ops = &program.block(path).ops;
            let function = path.parent().map(|function| program.op(&function));
            !(op.operands.is_empty() && op.regions.is_empty())
                && op.results.iter().any(|result| uses[result.index()] > 0)
                && path.position().op + 2 < ops.len()
                && function.is_some_and(|function| {
                    function.blocks().count() == 1 && program.is_free_function(function)
                })
        })
    };
    shrinker.each(followed, |case, path| {
        let operands = case.program.op(path).results.clone();
        let ops = &mut case.program.block_mut(path).ops;
        ops.truncate(path.position().op + 1);
        ops.push(Op { operands, ..Op::new("func.return") });
        case.program.derive_signature(&path.parent().unwrap_or_default());
    });
}
