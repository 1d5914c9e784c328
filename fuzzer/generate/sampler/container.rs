//! Vectors, tensors and memrefs that MLIR allows.

use crate::generate::failure::{Attempt, require};
use crate::grammar::pattern::{Classes, class, class_of};
use crate::ir::{Attr, DYNAMIC, Type, TypeKind};

/// The classes of element that MLIR lets a container hold.
pub(super) fn element_classes(container: Classes) -> Classes {
    match container {
        class::VECTOR => class::SCALAR,
        class::TENSOR => class::SCALAR | class::COMPLEX | class::VECTOR | class::DIALECT,
        class::MEMREF => class::SCALAR | class::COMPLEX | class::VECTOR | class::MEMREF,
        _ => class::INT | class::FLOAT,
    }
}

/// Whether a container may hold `element`. A dialect decides that for its own types, so they pass.
pub fn holds(container: Classes, element: &Type) -> bool {
    let unsure = if container == class::COMPLEX { 0 } else { class::DIALECT };
    class_of(element) & (element_classes(container) | unsure) != 0
}

/// A vector, tensor or memref. `attr` is the encoding or layout; a negative size of a vector is scalable.
pub fn shaped(
    container: Classes,
    dims: Option<Vec<i64>>,
    element: Type,
    attr: Option<Attr>,
    space: Option<Attr>,
) -> Attempt<Type> {
    require(holds(container, &element), "the container cannot hold that element")?;
    let allowed = |&size: &i64| {
        if container == class::VECTOR { size != 0 && size != DYNAMIC } else { size >= 0 || size == DYNAMIC }
    };
    require(dims.iter().flatten().all(allowed), "the container cannot have that size")?;
    Ok(Type::new(match (container, dims) {
        (class::VECTOR, Some(dims)) => TypeKind::Vector {
            scalable: dims.iter().map(|&size| size < 0).collect(),
            dims: dims.iter().map(|size| size.abs()).collect(),
            element,
        },
        (class::TENSOR, dims) => TypeKind::Tensor { dims, element, encoding: attr },
        (class::MEMREF, dims) => TypeKind::MemRef { dims, element, layout: attr, space },
        _ => return Err("a vector, tensor or memref is needed".into()),
    }))
}
