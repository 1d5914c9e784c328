//! Keeps a value alive in the plainest way: a `func.func` returns it.

use super::shrinker::Shrinker;
use crate::ir::{Case, FunctionType, Op};

/// Turns another dialect's function into a `func.func`, if it holds ops that are not of its dialect.
pub fn make_functions_plain(shrinker: &mut Shrinker<Case>) {
    let traits = shrinker.traits;
    let foreign = |case: &Case| {
        let referenced = case.program.root.mentioned_symbols();
        case.program.paths_where(|_, op| {
            let is_mixed =
                op.blocks().flat_map(|block| &block.ops).any(|inner| inner.dialect() != op.dialect());
            op.dialect() != "func" && op.is_free_function(&referenced, traits) && is_mixed
        })
    };
    shrinker.each(foreign, |case, path| {
        let function = case.program.op_mut(path);
        let most_operands = function.exits_mut(traits).iter().map(|exit| exit.operands.len()).max();
        for exit in function.exits_mut(traits) {
            // An exit that gives less than the others is no return, as `llvm.unreachable` is not.
            if Some(exit.operands.len()) == most_operands {
                *exit = Op { operands: exit.operands.clone(), ..Op::new("func.return") };
            }
        }
        function.name = "func.func".into();
        function.properties.retain(|(name, _)| &**name == "sym_name");
        function.attributes.retain(|(name, _)| &**name == "sym_name");
        function.set_function_type(&FunctionType::builtin(Vec::new(), Vec::new()));
        case.program.derive_function_type(path, traits);
    });
}

/// Returns an op's results at once, in place of all the ops that follow it.
pub fn return_early(shrinker: &mut Shrinker<Case>) {
    let traits = shrinker.traits;
    let followed = |case: &Case| {
        let (program, uses) = (&case.program, case.program.use_counts());
        program.paths_where(|path, op| {
            let ops = &program.block(path).ops;
            let function = program.holder(path);
            !(op.operands.is_empty() && op.regions.is_empty())
                && op.results.iter().any(|result| uses[result.index()] > 0)
                && path.position().op + 2 < ops.len()
                && function.blocks().count() == 1
                && program.is_open_function(function, traits)
        })
    };
    shrinker.each(followed, |case, path| {
        let operands = case.program.op(path).results.clone();
        let ops = &mut case.program.block_mut(path).ops;
        ops.truncate(path.position().op + 1);
        ops.push(Op { operands, ..Op::new("func.return") });
        case.program.derive_function_type(&path.parent().unwrap_or_default(), traits);
    });
}
