//! Types: the builtin ones with structure, all others as text.

use std::fmt;
use std::sync::Arc;

use super::{Attr, Name};

/// The size of a `?` dimension.
pub const DYNAMIC: i64 = i64::MIN;

/// Cheap to clone.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Type(Arc<TypeKind>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

/// `dims` of `None` means unranked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Int {
        width: u32,
        signedness: Signedness,
    },
    Index,
    Float(Name),
    None,
    Complex(Type),
    Tuple(Vec<Type>),
    Vector {
        dims: Vec<i64>,
        scalable: Vec<bool>,
        element: Type,
    },
    Tensor {
        dims: Option<Vec<i64>>,
        element: Type,
        encoding: Option<Attr>,
    },
    MemRef {
        dims: Option<Vec<i64>>,
        element: Type,
        layout: Option<Attr>,
        space: Option<Attr>,
    },
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    /// The whole text, with its `!`.
    Dialect(Name),
}

impl Type {
    pub fn new(kind: TypeKind) -> Self {
        Self(Arc::new(kind))
    }

    /// A signless integer.
    pub fn int(width: u32) -> Self {
        Self::new(TypeKind::Int { width, signedness: Signedness::Signless })
    }

    pub fn index() -> Self {
        Self::new(TypeKind::Index)
    }

    pub fn kind(&self) -> &TypeKind {
        &self.0
    }

    /// The element of a vector, tensor or memref.
    pub fn element(&self) -> Option<&Type> {
        match self.kind() {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The sizes of a vector, ranked tensor or ranked memref.
    pub fn dims(&self) -> Option<&[i64]> {
        match self.kind() {
            TypeKind::Vector { dims, .. } => Some(dims),
            TypeKind::Tensor { dims, .. } | TypeKind::MemRef { dims, .. } => dims.as_deref(),
            _ => None,
        }
    }

    /// Whether it is a container whose sizes are all known.
    pub fn has_fixed_shape(&self) -> bool {
        self.dims().is_some_and(|dims| dims.iter().all(|&size| size >= 0))
    }

    /// The product of the sizes of a fixed shape, unless that overflows.
    pub fn element_count(&self) -> Option<u64> {
        let dims = self.dims().filter(|_| self.has_fixed_shape())?;
        if dims.contains(&0) {
            return Some(0);
        }
        dims.iter().try_fold(1_u64, |count, &size| count.checked_mul(size as u64))
    }

    /// The same container around another element. A type that is no container gives `new`.
    pub fn with_element(&self, new: Type) -> Type {
        if self.element().is_some() { self.map_children(|_| new.clone()) } else { new }
    }

    /// The same kind of type, with each type directly inside it mapped.
    pub fn map_children(&self, mut map: impl FnMut(&Type) -> Type) -> Type {
        let mut kind = self.kind().clone();
        let replace = |child: &mut Type| *child = map(child);
        match &mut kind {
            TypeKind::Complex(element)
            | TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. } => std::iter::once(element).for_each(replace),
            TypeKind::Tuple(members) => members.iter_mut().for_each(replace),
            TypeKind::Function { inputs, results } => inputs.iter_mut().chain(results).for_each(replace),
            _ => return self.clone(),
        }
        Type::new(kind)
    }

    /// Visits this type, then the builtin types' members, elements, inputs and results.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Type)) {
        visit(self);
        match self.kind() {
            TypeKind::Complex(element) => element.walk(visit),
            TypeKind::Tuple(members) => members.iter().for_each(|member| member.walk(visit)),
            TypeKind::Function { inputs, results } => {
                inputs.iter().chain(results).for_each(|ty| ty.walk(visit))
            }
            _ => self.element().into_iter().for_each(|element| element.walk(visit)),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
