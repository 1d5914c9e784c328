//! Constants as attribute text.
//!
//! The two functions lay out literals that are spelled already, since a table may give any text as one.

use std::fmt::{self, Display};

use super::{Constant, Contents};
use crate::ir::{Type, TypeKind};

impl Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ty = &self.ty;
        match &self.contents {
            Contents::Scalar(value) => f.write_str(&spell_typed(ty, &value.to_string())),
            Contents::Splat(value) => f.write_str(&spell_dense(ty, &[value])),
            Contents::List(values) => f.write_str(&spell_dense(ty, values)),
            Contents::Packed(bytes) => f.write_str(&spell_dense(ty, &[bytes])),
            Contents::Sparse(entries) => write!(f, "sparse<{entries}> : {ty}"),
            Contents::Resource(key) => write!(f, "dense_resource<{key}> : {ty}"),
        }
    }
}

/// A literal of a scalar type as an attribute.
pub fn spell_typed(ty: &Type, literal: &str) -> String {
    match ty.kind() {
        _ if matches!(literal, "true" | "false") => literal.into(),
        TypeKind::Complex(part) => {
            let parts: Vec<_> =
                literal.trim_matches(['(', ')']).split(',').map(|text| spell_typed(part, text)).collect();
            format!("[{}]", parts.join(", "))
        }
        _ => format!("{literal} : {ty}"),
    }
}

/// `dense<…>` of `ty` from its elements in row-major order; one element is a splat.
pub fn spell_dense(ty: &Type, elements: &[impl Display]) -> String {
    let dims = if elements.len() > 1 { ty.dims().unwrap_or_default() } else { &[] };
    let write_elements = |f: &mut fmt::Formatter<'_>| {
        f.write_str(&"[".repeat(dims.len()))?;
        for (index, element) in elements.iter().enumerate() {
            if index > 0 {
                let rows = rows_starting_at(index, dims);
                write!(f, "{}, {}", "]".repeat(rows), "[".repeat(rows))?;
            }
            element.fmt(f)?;
        }
        f.write_str(&"]".repeat(dims.len()))
    };
    format!("dense<{}> : {ty}", fmt::from_fn(write_elements))
}

/// How many of the inner lists, one inside the other, start with the element at `index`.
fn rows_starting_at(mut index: usize, dims: &[i64]) -> usize {
    let mut rows = 0;
    for &size in dims.iter().skip(1).rev() {
        let size = size.max(1) as usize;
        if !index.is_multiple_of(size) {
            break;
        }
        index /= size;
        rows += 1;
    }
    rows
}
