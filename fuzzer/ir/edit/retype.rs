//! Giving other types to chosen values.

use crate::ir::{Op, Program, Traits, Type, TypeKind, Value};

impl Program {
    /// Gives each value its new type. Constants are converted, or else become placeholders, and a function whose
    /// type followed from its body still has such a type.
    pub fn retype_values(&mut self, changes: &[(Value, Type)], traits: &Traits) {
        let in_step = self.paths_where(|_, op| {
            traits.is_function(op) && self.implied_function_type(op, traits) == op.function_type()
        });
        for (value, ty) in changes {
            self.types[value.index()] = ty.clone();
        }
        self.root.walk_mut(&mut |op| {
            if let ([], [result]) = (&op.operands[..], &op.results[..])
                && let Some((_, ty)) = changes.iter().find(|(value, _)| value == result)
            {
                retype_constant(op, ty);
            }
        });
        for function in &in_step {
            self.derive_function_type(function, traits);
        }
    }
}

fn retype_constant(op: &mut Op, ty: &Type) {
    let Some(old) = op.attr("value").filter(|value| value.constant_type().is_some()) else { return };
    // Complex numbers have a constant op of their own.
    match old.retyped(ty).filter(|_| !matches!(ty.kind(), TypeKind::Complex(_))) {
        Some(new) => op.set_property("value", new),
        None => *op = Op::placeholder(op.results.clone()),
    }
}
