//! One number of any builtin type.

use std::fmt;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

use super::{Float, FloatFormat, Int, IntFormat};
use crate::ir::{Signedness, Type, TypeKind};

/// Prints as a literal without its type, as it stands inside `dense<…>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// Of an integer type, `i1` too, or of `index`.
    Int(Int),
    Float(Float),
    /// The real and the imaginary part.
    Complex(Box<[Scalar; 2]>),
}

impl Scalar {
    /// `number` as a value of `ty`: see [`Scalar::convert`].
    pub fn from_i64(number: i64, ty: &Type) -> Option<Scalar> {
        Scalar::from(number).convert(ty)
    }

    /// The nearest that `ty` has, if that is a scalar type. Integers wrap, and `true` is 1. Floats round by
    /// way of `f64`; as integers they lose their fraction, and infinities and NaNs are 0. A real number
    /// becomes both parts of a complex one, and a complex number gives its real part.
    pub fn convert(&self, ty: &Type) -> Option<Scalar> {
        if let TypeKind::Complex(part) = ty.kind() {
            let [real, imaginary] = match self {
                Scalar::Complex(parts) => parts.each_ref(),
                _ => [self, self],
            };
            return Some(Scalar::Complex(Box::new([
                real.convert_real(part)?,
                imaginary.convert_real(part)?,
            ])));
        }
        self.convert_real(ty)
    }

    fn convert_real(&self, ty: &Type) -> Option<Scalar> {
        let Some(format) = FloatFormat::of(ty) else {
            return Some(Scalar::Int(Int::wrapping(self.whole_part(), IntFormat::of(ty)?)));
        };
        Some(Scalar::Float(match self.real_part() {
            Scalar::Float(float) if float.format() == format => *float,
            other => Float::nearest(other.to_f64(), format),
        }))
    }

    fn real_part(&self) -> &Scalar {
        match self {
            Scalar::Complex(parts) => &parts[0],
            _ => self,
        }
    }

    fn whole_part(&self) -> BigInt {
        match self.real_part() {
            Scalar::Int(int) => int.number(),
            other => BigInt::from_f64(other.to_f64()).unwrap_or_default(),
        }
    }

    /// The nearest `f64` to it, or to its real part.
    pub fn to_f64(&self) -> f64 {
        match self {
            Scalar::Int(int) => int.number().to_f64().unwrap_or(f64::NAN),
            Scalar::Float(float) => float.to_f64(),
            Scalar::Complex(parts) => parts[0].to_f64(),
        }
    }
}

/// As an `i64`.
impl From<i64> for Scalar {
    fn from(number: i64) -> Self {
        Scalar::Int(Int::wrapping(number.into(), IntFormat { width: 64, signedness: Signedness::Signless }))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Int(int) => int.fmt(f),
            Scalar::Float(float) => float.fmt(f),
            Scalar::Complex(parts) => write!(f, "({},{})", parts[0], parts[1]),
        }
    }
}
