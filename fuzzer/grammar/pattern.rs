//! Sets of types. A pattern tests a type here; `generate` draws types from it.

use crate::ir::{DYNAMIC, Name, Signedness, Type, TypeKind};
use std::sync::Arc;

/// A set of type classes, one bit each.
pub type Classes = u16;

pub mod class {
    use super::Classes;
    pub const INT: Classes = 1;
    pub const INDEX: Classes = 1 << 1;
    pub const FLOAT: Classes = 1 << 2;
    pub const COMPLEX: Classes = 1 << 3;
    pub const VECTOR: Classes = 1 << 4;
    pub const TENSOR: Classes = 1 << 5;
    pub const MEMREF: Classes = 1 << 6;
    pub const TUPLE: Classes = 1 << 7;
    pub const FUNCTION: Classes = 1 << 8;
    pub const NONE: Classes = 1 << 9;
    pub const DIALECT: Classes = 1 << 10;
    pub const SCALAR: Classes = INT | INDEX | FLOAT;
    pub const SHAPED: Classes = VECTOR | TENSOR | MEMREF;
    pub const ALL: Classes = (1 << 11) - 1;
}

pub fn class_of(ty: &Type) -> Classes {
    match ty.kind() {
        TypeKind::Int { .. } => class::INT,
        TypeKind::Index => class::INDEX,
        TypeKind::Float(_) => class::FLOAT,
        TypeKind::Complex(_) => class::COMPLEX,
        TypeKind::Vector { .. } => class::VECTOR,
        TypeKind::Tensor { .. } => class::TENSOR,
        TypeKind::MemRef { .. } => class::MEMREF,
        TypeKind::Tuple(_) => class::TUPLE,
        TypeKind::Function { .. } => class::FUNCTION,
        TypeKind::None => class::NONE,
        TypeKind::Dialect(_) => class::DIALECT,
    }
}

/// The bit width of an integer or float type.
pub fn width_of(ty: &Type) -> Option<i64> {
    match ty.kind() {
        TypeKind::Int { width, .. } => Some(i64::from(*width)),
        TypeKind::Float(name) if &**name == "tf32" => Some(19),
        TypeKind::Float(name) => name.trim_start_matches(['b', 'f']).split('E').next()?.parse().ok(),
        _ => None,
    }
}

/// What a shaped or complex type holds.
pub fn element_of(ty: &Type) -> Option<&Type> {
    match ty.kind() {
        TypeKind::Complex(element) => Some(element),
        _ => ty.element(),
    }
}

/// The number of elements of a statically shaped type.
pub fn count_of(ty: &Type) -> Option<i64> {
    ty.dims()?.iter().try_fold(1i64, |count, &size| count.checked_mul(size).filter(|_| size != DYNAMIC))
}

/// `!llvm.ptr` for `!llvm.ptr<1>`.
pub fn dialect_type_name(ty: &Type) -> Option<&str> {
    match ty.kind() {
        TypeKind::Dialect(text) => text.split('<').next(),
        _ => None,
    }
}

/// A test of a type's numbers against a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Width,
    Rank,
    MinRank,
    Count,
    /// The first number is the dimension, the others are its sizes.
    Dim,
    Shape,
}

#[derive(Debug)]
pub enum Test {
    Class(Classes),
    Sign(Signedness),
    Ranked,
    Static,
    Scalable,
    Identity,
    Strided,
    Encoded,
    Measure(Measure, Vec<i64>),
    Of(Pattern),
    /// The same container and shape as this type, with any element.
    Like(Type),
    Exact(Type),
    Named(Name),
    Not(Pattern),
    All(Vec<Pattern>),
    OneOf(Vec<Pattern>),
}

#[derive(Clone, Debug)]
pub struct Pattern {
    test: Arc<Test>,
    classes: Classes,
}

impl From<Test> for Pattern {
    fn from(test: Test) -> Self {
        let classes = match &test {
            Test::Class(classes) => *classes,
            Test::Sign(_) => class::INT,
            Test::Measure(Measure::Width, _) => class::INT | class::FLOAT,
            Test::Ranked | Test::Static | Test::Measure(..) => class::SHAPED,
            Test::Scalable => class::VECTOR,
            Test::Identity | Test::Strided => class::MEMREF,
            Test::Encoded => class::TENSOR,
            Test::Of(_) => class::SHAPED | class::COMPLEX,
            Test::Like(other) if other.element().is_none() => class::ALL & !class::SHAPED,
            Test::Like(ty) | Test::Exact(ty) => class_of(ty),
            Test::Named(_) => class::DIALECT,
            Test::Not(inner) => class::ALL & !inner.whole_classes(),
            Test::All(parts) => parts.iter().fold(class::ALL, |all, part| all & part.classes),
            Test::OneOf(parts) => parts.iter().fold(0, |all, part| all | part.classes),
        };
        Self { test: Arc::new(test), classes }
    }
}

impl Pattern {
    /// The pattern that a capitalised word of the table language stands for.
    pub fn named(word: &str) -> Option<Self> {
        Some(Self::from(match word {
            "Any" => Test::Class(class::ALL),
            "Int" => Test::Class(class::INT),
            "Index" => Test::Class(class::INDEX),
            "Float" => Test::Class(class::FLOAT),
            "Scalar" => Test::Class(class::SCALAR),
            "Complex" => Test::Class(class::COMPLEX),
            "Vector" => Test::Class(class::VECTOR),
            "Tensor" => Test::Class(class::TENSOR),
            "MemRef" => Test::Class(class::MEMREF),
            "Shaped" => Test::Class(class::SHAPED),
            "Tuple" => Test::Class(class::TUPLE),
            "Function" => Test::Class(class::FUNCTION),
            "Signless" => Test::Sign(Signedness::Signless),
            "Signed" => Test::Sign(Signedness::Signed),
            "Unsigned" => Test::Sign(Signedness::Unsigned),
            "Ranked" => Test::Ranked,
            "Static" => Test::Static,
            "Scalable" => Test::Scalable,
            "Identity" => Test::Identity,
            "Strided" => Test::Strided,
            "Encoded" => Test::Encoded,
            _ => return None,
        }))
    }

    pub fn any() -> Self {
        Test::Class(class::ALL).into()
    }

    pub fn test(&self) -> &Test {
        &self.test
    }

    /// The classes that may hold a match.
    pub fn classes(&self) -> Classes {
        self.classes
    }

    /// The classes of which every type matches.
    fn whole_classes(&self) -> Classes {
        match self.test() {
            Test::Class(classes) => *classes,
            Test::OneOf(parts) => parts.iter().fold(0, |all, part| all | part.whole_classes()),
            _ => 0,
        }
    }

    pub fn and(self, other: Self) -> Self {
        match (self.test(), other.test()) {
            (Test::Class(class::ALL), _) => other,
            (_, Test::Class(class::ALL)) => self,
            _ => Test::All(vec![self, other]).into(),
        }
    }

    /// Unions are flattened, so that drawing from one treats its members alike.
    pub fn or(self, other: Self) -> Self {
        let members = |pattern: Self| match pattern.test() {
            Test::OneOf(parts) => parts.clone(),
            _ => vec![pattern],
        };
        let mut parts = members(self);
        parts.extend(members(other));
        Test::OneOf(parts).into()
    }

    /// The dialect types that this pattern asks for by name.
    pub fn type_names(&self, found: &mut Vec<Name>) {
        match self.test() {
            Test::Named(name) => found.push(name.clone()),
            Test::Exact(ty) => found.extend(dialect_type_name(ty).map(Name::from)),
            Test::All(parts) | Test::OneOf(parts) => parts.iter().for_each(|part| part.type_names(found)),
            _ => {}
        }
    }

    pub fn matches(&self, ty: &Type) -> bool {
        if self.classes & class_of(ty) == 0 {
            return false;
        }
        match (self.test(), ty.kind()) {
            (Test::Class(_), _) => true,
            (Test::Sign(wanted), TypeKind::Int { signedness, .. }) => wanted == signedness,
            (Test::Ranked, _) => ty.dims().is_some(),
            (Test::Static, _) => ty.dims().is_some_and(|dims| !dims.contains(&DYNAMIC)),
            (Test::Scalable, TypeKind::Vector { scalable, .. }) => scalable.contains(&true),
            (Test::Identity, TypeKind::MemRef { layout, .. }) => layout.is_none(),
            (Test::Strided, TypeKind::MemRef { dims, layout, .. }) => {
                dims.is_some() && layout.as_ref().is_none_or(|layout| layout.as_str().starts_with("strided"))
            }
            (Test::Encoded, TypeKind::Tensor { encoding, .. }) => encoding.is_some(),
            (Test::Measure(measure, numbers), _) => measure.holds(numbers, ty).unwrap_or(false),
            (Test::Of(inner), _) => element_of(ty).is_some_and(|element| inner.matches(element)),
            (Test::Like(other), _) => {
                ty.element().is_none_or(|element| other.with_element(element.clone()) == *ty)
            }
            (Test::Exact(other), _) => other == ty,
            (Test::Named(name), _) => dialect_type_name(ty) == Some(name),
            (Test::Not(inner), _) => !inner.matches(ty),
            (Test::All(parts), _) => parts.iter().all(|part| part.matches(ty)),
            (Test::OneOf(parts), _) => parts.iter().any(|part| part.matches(ty)),
            _ => false,
        }
    }
}

impl Measure {
    fn holds(self, numbers: &[i64], ty: &Type) -> Option<bool> {
        Some(match self {
            Self::Width => numbers.contains(&width_of(ty)?),
            Self::Rank => numbers.contains(&(ty.dims()?.len() as i64)),
            Self::MinRank => ty.dims()?.len() as i64 >= *numbers.first()?,
            Self::Count => numbers.contains(&count_of(ty)?),
            Self::Shape => ty.dims()? == numbers,
            Self::Dim => {
                let (dims, (&at, sizes)) = (ty.dims()?, numbers.split_first()?);
                sizes.contains(&dims[position(at, dims.len())?])
            }
        })
    }
}

/// Where index `at` falls in a list of `length` items; a negative one counts from the end.
pub fn position(at: i64, length: usize) -> Option<usize> {
    usize::try_from(if at < 0 { at + length as i64 } else { at }).ok().filter(|&at| at < length)
}
