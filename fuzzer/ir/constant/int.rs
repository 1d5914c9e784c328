//! Integers of any width and signedness.

use std::fmt;

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;

use crate::ir::{Signedness, Type, TypeKind};

/// MLIR has no wider integer type.
const MAX_WIDTH: u32 = (1 << 24) - 1;

/// Longer numbers are written in hex, which takes linear time.
const MAX_DECIMAL_BITS: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntFormat {
    pub width: u32,
    pub signedness: Signedness,
}

impl IntFormat {
    /// That of an integer type. An attribute holds an `index` as 64 signed bits.
    pub fn of(ty: &Type) -> Option<IntFormat> {
        match *ty.kind() {
            TypeKind::Int { width, signedness } if width <= MAX_WIDTH => {
                Some(IntFormat { width, signedness })
            }
            TypeKind::Index => Some(IntFormat { width: 64, signedness: Signedness::Signed }),
            _ => None,
        }
    }

    /// Whether MLIR takes the number as a literal. A signless type takes both readings of its bits.
    pub fn admits(self, number: &BigInt) -> bool {
        match self.signedness {
            Signedness::Signed => self.fits_signed(number),
            Signedness::Unsigned => self.fits_unsigned(number),
            Signedness::Signless => self.fits_signed(number) || self.fits_unsigned(number),
        }
    }

    fn fits_signed(self, number: &BigInt) -> bool {
        match number.sign() {
            Sign::NoSign => true,
            Sign::Plus => number.bits() < self.width.into(),
            Sign::Minus => (!number).bits() < self.width.into(),
        }
    }

    fn fits_unsigned(self, number: &BigInt) -> bool {
        number.sign() != Sign::Minus && number.bits() <= self.width.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Int {
    format: IntFormat,
    value: BigInt,
}

impl Int {
    /// The low bits of `number` in two's complement.
    pub fn wrapping(number: BigInt, format: IntFormat) -> Int {
        let is_unsigned = format.signedness == Signedness::Unsigned;
        let fits = |number: &BigInt| {
            if is_unsigned { format.fits_unsigned(number) } else { format.fits_signed(number) }
        };
        if fits(&number) {
            return Int { format, value: number };
        }
        let modulus = BigInt::from(1) << format.width;
        let low_bits: BigInt = number & (&modulus - 1);
        let value = if fits(&low_bits) { low_bits } else { low_bits - modulus };
        Int { format, value }
    }

    pub fn format(&self) -> IntFormat {
        self.format
    }

    /// The bits read as unsigned if the type says so, and otherwise as signed: `true` is -1.
    pub fn value(&self) -> &BigInt {
        &self.value
    }

    /// Whether it is of type `i1`.
    pub fn is_boolean(&self) -> bool {
        self.format == IntFormat { width: 1, signedness: Signedness::Signless }
    }

    /// The number that it stands for: its value, but 1 for `true`.
    pub fn number(&self) -> BigInt {
        if self.is_boolean() { -&self.value } else { self.value.clone() }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value.to_i64() {
            Some(small) if self.is_boolean() => write!(f, "{}", small != 0),
            Some(small) => write!(f, "{small}"),
            None if self.value.bits() <= MAX_DECIMAL_BITS => write!(f, "{}", self.value),
            None => write!(f, "{:#X}", self.value),
        }
    }
}
