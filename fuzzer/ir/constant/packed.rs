//! The bytes of `dense<"0x…">`. They stay bytes, as a model's weights may be millions of elements.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{Float, FloatFormat, Int, IntFormat, Scalar};
use crate::ir::{Type, TypeKind};

/// Each element takes whole bytes, the lowest first; but eight of one bit share a byte.
#[derive(Clone, Debug, PartialEq)]
pub struct Packed {
    bytes: Arc<[u8]>,
    is_splat: bool,
}

impl Packed {
    /// `None` unless the bytes are those of one element of `ty`, or of all.
    pub(in crate::ir) fn new(bytes: Vec<u8>, ty: &Type) -> Option<Packed> {
        let stride = stride_of(ty.element()?).filter(|&bits| bits > 0)?;
        let length = bytes.len() as u64;
        let is_splat = if stride == 1 { matches!(bytes[..], [0x00 | 0xFF]) } else { length * 8 == stride };
        let whole_length =
            ty.element_count().and_then(|count| count.checked_mul(stride)).map(|bits| bits.div_ceil(8));
        (is_splat || whole_length == Some(length)).then(|| Packed { bytes: bytes.into(), is_splat })
    }

    pub(super) fn element(&self, index: u64, ty: &Type) -> Option<Scalar> {
        let stride = stride_of(ty)?;
        let first_bit = if self.is_splat { 0 } else { index.checked_mul(stride)? };
        let bytes = self.bytes.get((first_bit / 8) as usize..)?.get(..stride.div_ceil(8) as usize)?;
        match ty.kind() {
            TypeKind::Complex(part) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                Some(Scalar::Complex(Box::new([decode(real, part)?, decode(imaginary, part)?])))
            }
            _ if stride == 1 => decode(&[bytes[0] >> (first_bit % 8)], ty),
            _ => decode(bytes, ty),
        }
    }
}

fn width_of(ty: &Type) -> Option<u64> {
    FloatFormat::of(ty).map(FloatFormat::width).or_else(|| Some(IntFormat::of(ty)?.width)).map(u64::from)
}

/// The bits from one element to the next.
fn stride_of(ty: &Type) -> Option<u64> {
    match ty.kind() {
        TypeKind::Complex(part) => Some(2 * width_of(part)?.next_multiple_of(8)),
        _ => width_of(ty).map(|width| if width == 1 { 1 } else { width.next_multiple_of(8) }),
    }
}

/// Bits past the type's width are padding.
fn decode(bytes: &[u8], ty: &Type) -> Option<Scalar> {
    let bits = BigUint::from_bytes_le(bytes);
    Some(match FloatFormat::of(ty) {
        Some(format) => {
            let mask = u128::MAX >> (u128::BITS - format.width());
            Scalar::Float(Float::from_bits(bits.to_u128()? & mask, format)?)
        }
        None => Scalar::Int(Int::wrapping(bits.into(), IntFormat::of(ty)?)),
    })
}

impl fmt::Display for Packed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"0x{}\"", hex::encode_upper(&self.bytes))
    }
}
