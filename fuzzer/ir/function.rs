//! Keeping the type of a `func.func` true to its body.

use super::{Op, OpPath, Program, Type, TypeKind, Value};

impl Program {
    /// Whether the op is a `func.func` whose type may change: nothing refers to it or counts its arguments.
    pub fn is_free_function(&self, op: &Op) -> bool {
        &*op.name == "func.func"
            && op.attr("arg_attrs").or(op.attr("res_attrs")).is_none()
            && op.symbol().is_none_or(|name| !self.root.mentioned_symbols().contains(name))
    }

    /// Sets the function's type from its arguments and its first `func.return`, where it has those.
    pub fn derive_signature(&mut self, function: &OpPath) {
        let op = self.op(function);
        let (Some(entry), Some(old)) =
            (op.blocks().next(), op.attr("function_type").and_then(|ty| ty.as_type()))
        else {
            return;
        };
        let types = |values: &[Value]| values.iter().map(|&value| self.type_of(value).clone()).collect();
        let returning =
            op.blocks().filter_map(|block| block.ops.last()).find(|last| &*last.name == "func.return");
        let results = match (returning, old.kind()) {
            (Some(last), _) => types(&last.operands),
            (None, TypeKind::Function { results, .. }) => results.clone(),
            _ => Vec::new(),
        };
        let new = Type::new(TypeKind::Function { inputs: types(&entry.arguments), results });
        self.op_mut(function).set_property("function_type", &new);
    }
}
