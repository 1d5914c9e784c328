//! Constants of builtin types: numbers, booleans, and the elements of vectors and tensors.
//!
//! [`Constant::parse`] reads attribute text, `Display` writes it so that MLIR reads the same value back, and
//! [`Constant::convert`] gives it another type.

mod float;
mod int;
mod packed;
mod print;
mod scalar;

use std::sync::Arc;

pub use self::float::{Float, FloatFormat};
pub use self::int::{Int, IntFormat};
pub use self::packed::Packed;
pub use self::print::{spell_dense, spell_typed};
pub use self::scalar::Scalar;
use super::{Attr, Name, Type, TypeKind};

/// A hex string with more elements than this converts to a splat: as a list it would be many times as long.
const MAX_UNPACKED: u64 = 4096;

/// A value with its type. The two always agree.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub(super) ty: Type,
    pub(super) contents: Contents,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// A number, a boolean, or a complex number as `[re : f32, im : f32]`.
    Scalar(Scalar),
    /// One element that stands for all, however many the type has.
    Splat(Scalar),
    /// Every element, in row-major order. One element alone is a splat.
    List(Vec<Scalar>),
    /// `dense<"0x…">`.
    Packed(Packed),
    /// What is between the brackets of `sparse<…>`, unread.
    Sparse(Arc<str>),
    /// The key of `dense_resource<…>`.
    Resource(Name),
}

impl Constant {
    /// `value` as a constant of a scalar type, or as a splat of a vector or tensor of fixed size.
    pub fn filled(value: &Scalar, ty: &Type) -> Option<Constant> {
        let contents = match ty.element() {
            None => Contents::Scalar(value.convert(ty)?),
            Some(element) if holds_constants(ty) => Contents::Splat(value.convert(element)?),
            Some(_) => return None,
        };
        Some(Constant { ty: ty.clone(), contents })
    }

    /// `None` unless there is a value for each element of `ty`, and each converts to the element type.
    pub fn from_elements(values: impl IntoIterator<Item = Scalar>, ty: &Type) -> Option<Constant> {
        let element = ty.element()?;
        let values: Vec<Scalar> =
            values.into_iter().map(|value| value.convert(element)).collect::<Option<_>>()?;
        let is_whole = ty.element_count()? == values.len() as u64 && Scalar::from_i64(0, element).is_some();
        is_whole.then(|| Constant { ty: ty.clone(), contents: Contents::listing(values) })
    }

    pub fn ty(&self) -> &Type {
        &self.ty
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// The element at a row-major index; a scalar is element 0. `None` past the end, and for sparse and
    /// resource contents.
    pub fn element(&self, index: u64) -> Option<Scalar> {
        let is_inside = || self.ty.element_count().is_none_or(|count| index < count);
        match &self.contents {
            Contents::Scalar(value) => (index == 0).then(|| value.clone()),
            Contents::Splat(value) => is_inside().then(|| value.clone()),
            Contents::List(values) => values.get(usize::try_from(index).ok()?).cloned(),
            Contents::Packed(packed) if is_inside() => packed.element(index, self.ty.element()?),
            Contents::Packed(_) | Contents::Sparse(_) | Contents::Resource(_) => None,
        }
    }

    /// This constant as one of type `new`, each number as by [`Scalar::convert`]. The elements stay if the
    /// shape does; otherwise the first fills the new shape, or zero if none is known. A resource keeps its key.
    pub fn convert(&self, new: &Type) -> Option<Constant> {
        if *new == self.ty {
            return Some(self.clone());
        }
        let is_scalable = matches!(new.kind(), TypeKind::Vector { scalable, .. } if scalable.contains(&true));
        let keeps_shape = holds_constants(new) && !is_scalable && new.dims() == self.ty.dims();
        let is_short = self.ty.element_count().is_some_and(|count| count <= MAX_UNPACKED);
        match &self.contents {
            Contents::Resource(_) if holds_constants(new) => {
                Some(Constant { ty: new.clone(), ..self.clone() })
            }
            Contents::List(values) if keeps_shape => Constant::from_elements(values.iter().cloned(), new),
            Contents::Packed(_) if keeps_shape && is_short => {
                Constant::from_elements((0..).map_while(|index| self.element(index)), new)
            }
            Contents::Splat(value) => Constant::filled(value, new),
            _ => Constant::filled(&self.element(0).unwrap_or(Scalar::from(0)), new),
        }
    }
}

impl Contents {
    pub(super) fn listing(mut values: Vec<Scalar>) -> Contents {
        if values.len() == 1 { Contents::Splat(values.remove(0)) } else { Contents::List(values) }
    }
}

/// MLIR reads elements of a memref type too, but no op gives a memref that way.
fn holds_constants(ty: &Type) -> bool {
    !matches!(ty.kind(), TypeKind::MemRef { .. }) && ty.has_fixed_shape()
}

impl Attr {
    /// The type of a number, a boolean or an elements attribute, without reading its value.
    pub fn constant_type(&self) -> Option<Type> {
        match self.split_type() {
            ("true" | "false", None) => Some(Type::int(1)),
            (value, _) if value.starts_with(['"', '#']) => None,
            (_, ty) => Type::parse(ty?).ok(),
        }
    }

    /// This constant as one of type `new`: see [`Constant::convert`]. What cannot be read counts as zero.
    pub fn retyped(&self, new: &Type) -> Option<Attr> {
        let converted = match Constant::parse(self.as_str()) {
            Ok(constant) => constant.convert(new)?,
            Err(_) => Constant::filled(&Scalar::from(0), new)?,
        };
        Some(Attr::from(&converted))
    }
}

impl From<&Constant> for Attr {
    fn from(constant: &Constant) -> Self {
        constant.to_string().into()
    }
}
