//! Floats of every builtin format, kept as their bits.
//!
//! MLIR reads a decimal literal as an `f64` and rounds that to the type, so `f64` is the go-between here too.

use std::fmt;

use crate::ir::{Type, TypeKind};

/// Which bit patterns are not plain numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Specials {
    /// The highest exponent is for infinities and NaNs.
    Ieee,
    /// As `Ieee`, and the leading bit of the significand is stored.
    X87,
    /// No infinity; NaN is all ones.
    NanOnly,
    /// No infinity; NaN takes the place of -0.
    NanForMinusZero,
    /// No infinity and no NaN.
    Finite,
    /// As `NanOnly`, with no sign and no zero.
    PowersOfTwo,
}

#[derive(Debug, PartialEq, Eq)]
pub struct FloatFormat {
    name: &'static str,
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

static FORMATS: [FloatFormat; 18] = [
    FloatFormat::new("f32", 8, 23, 127, Specials::Ieee),
    FloatFormat::new("f64", 11, 52, 1023, Specials::Ieee),
    FloatFormat::new("f16", 5, 10, 15, Specials::Ieee),
    FloatFormat::new("bf16", 8, 7, 127, Specials::Ieee),
    FloatFormat::new("tf32", 8, 10, 127, Specials::Ieee),
    FloatFormat::new("f80", 15, 63, 16383, Specials::X87),
    FloatFormat::new("f128", 15, 112, 16383, Specials::Ieee),
    FloatFormat::new("f8E5M2", 5, 2, 15, Specials::Ieee),
    FloatFormat::new("f8E4M3", 4, 3, 7, Specials::Ieee),
    FloatFormat::new("f8E3M4", 3, 4, 3, Specials::Ieee),
    FloatFormat::new("f8E4M3FN", 4, 3, 7, Specials::NanOnly),
    FloatFormat::new("f8E5M2FNUZ", 5, 2, 16, Specials::NanForMinusZero),
    FloatFormat::new("f8E4M3FNUZ", 4, 3, 8, Specials::NanForMinusZero),
    FloatFormat::new("f8E4M3B11FNUZ", 4, 3, 11, Specials::NanForMinusZero),
    FloatFormat::new("f8E8M0FNU", 8, 0, 127, Specials::PowersOfTwo),
    FloatFormat::new("f6E2M3FN", 2, 3, 1, Specials::Finite),
    FloatFormat::new("f6E3M2FN", 3, 2, 3, Specials::Finite),
    FloatFormat::new("f4E2M1FN", 2, 1, 1, Specials::Finite),
];

fn ones(count: u32) -> u128 {
    (1 << count) - 1
}

/// A *magnitude* below is the exponent field followed by the fraction. Magnitudes order as their numbers do.
impl FloatFormat {
    const fn new(
        name: &'static str,
        exponent_bits: u32,
        fraction_bits: u32,
        bias: i32,
        specials: Specials,
    ) -> Self {
        Self { name, exponent_bits, fraction_bits, bias, specials }
    }

    pub fn all() -> &'static [FloatFormat] {
        &FORMATS
    }

    pub fn of(ty: &Type) -> Option<&'static FloatFormat> {
        let TypeKind::Float(name) = ty.kind() else { return None };
        FORMATS.iter().find(|format| format.name == &**name)
    }

    /// That of its type.
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn width(&self) -> u32 {
        let leading_bit = u32::from(self.specials == Specials::X87);
        u32::from(self.is_signed()) + self.exponent_bits + leading_bit + self.fraction_bits
    }

    pub fn is_signed(&self) -> bool {
        self.specials != Specials::PowersOfTwo
    }

    fn sign_bit(&self) -> u128 {
        u128::from(self.is_signed()) << (self.width() - 1)
    }

    fn largest_magnitude(&self) -> u128 {
        let all_ones = ones(self.exponent_bits + self.fraction_bits);
        match self.specials {
            Specials::Ieee | Specials::X87 => all_ones - (1 << self.fraction_bits),
            Specials::NanOnly | Specials::PowersOfTwo => all_ones - 1,
            Specials::NanForMinusZero | Specials::Finite => all_ones,
        }
    }

    /// The nearest to `size`, ties to even. It may be past the largest.
    fn magnitude_near(&self, size: f64) -> u128 {
        if size == 0.0 {
            return 0;
        }
        let (significand, exponent, _) = num_traits::Float::integer_decode(size);
        let least = self.least_exponent();
        let leading = (i32::from(exponent) + significand.ilog2() as i32).max(least);
        let lost_bits = leading - self.fraction_bits as i32 - i32::from(exponent);
        let significand = u128::from(significand);
        let kept = if lost_bits <= 0 {
            significand << -lost_bits
        } else {
            let lost_bits = lost_bits.min(64) as u32;
            let is_odd = (significand >> lost_bits) & 1;
            (significand + ones(lost_bits - 1) + is_odd) >> lost_bits
        };
        // The leading bit carries into the exponent field, which counts from 1 where there are subnormals.
        let magnitude = (((leading - least) as u128) << self.fraction_bits) + kept;
        if self.specials == Specials::PowersOfTwo { magnitude.saturating_sub(1) } else { magnitude }
    }

    fn size_of(&self, magnitude: u128) -> f64 {
        let exponent = (magnitude >> self.fraction_bits) as i32 - self.bias;
        let is_normal = exponent >= self.least_exponent();
        let significand = magnitude & ones(self.fraction_bits) | u128::from(is_normal) << self.fraction_bits;
        let scale = exponent.max(self.least_exponent()) - self.fraction_bits as i32;
        // In two steps, as the factor alone may be out of range.
        significand as f64 * 2_f64.powi(scale / 2) * 2_f64.powi(scale - scale / 2)
    }

    /// That of the smallest normal number.
    fn least_exponent(&self) -> i32 {
        if self.specials == Specials::PowersOfTwo { -self.bias } else { 1 - self.bias }
    }

    fn pack(&self, is_negative: bool, magnitude: u128) -> u128 {
        let sign = if is_negative { self.sign_bit() } else { 0 };
        match self.specials {
            Specials::NanForMinusZero if magnitude == 0 => 0,
            Specials::X87 => {
                let exponent = magnitude >> 63;
                sign | exponent << 64 | u128::from(exponent != 0) << 63 | magnitude & ones(63)
            }
            _ => sign | magnitude,
        }
    }

    fn magnitude_in(&self, bits: u128) -> u128 {
        let unsigned = bits & !self.sign_bit();
        if self.specials == Specials::X87 { (unsigned >> 64) << 63 | unsigned & ones(63) } else { unsigned }
    }
}

/// Equal only to a float of the same format and bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Float {
    format: &'static FloatFormat,
    bits: u128,
}

impl Float {
    /// `None` if there are more bits than the format has.
    pub fn from_bits(bits: u128, format: &'static FloatFormat) -> Option<Float> {
        (u128::BITS - bits.leading_zeros() <= format.width()).then_some(Float { format, bits })
    }

    /// Rounds to nearest. As in MLIR, what is too large becomes infinity, or else NaN, or else the largest
    /// number. A format without NaN gives zero for it, and one without a sign drops that.
    pub fn nearest(real: f64, format: &'static FloatFormat) -> Float {
        let past_largest = format.largest_magnitude() + 1;
        let magnitude = if real.is_finite() { format.magnitude_near(real.abs()) } else { past_largest };
        let pack = |magnitude| format.pack(real.is_sign_negative(), magnitude);
        let bits = match format.specials {
            _ if magnitude < past_largest => pack(magnitude),
            Specials::Ieee | Specials::X87 if real.is_nan() => {
                pack(past_largest | 1 << (format.fraction_bits - 1))
            }
            Specials::Ieee | Specials::X87 | Specials::NanOnly | Specials::PowersOfTwo => pack(past_largest),
            Specials::NanForMinusZero => format.sign_bit(),
            Specials::Finite if real.is_nan() => 0,
            Specials::Finite => pack(format.largest_magnitude()),
        };
        Float { format, bits }
    }

    pub fn format(self) -> &'static FloatFormat {
        self.format
    }

    pub fn bits(self) -> u128 {
        self.bits
    }

    /// Exact, but for the payload of a NaN, and for what only `f80` and `f128` can hold.
    pub fn to_f64(self) -> f64 {
        let Float { format, bits } = self;
        let magnitude = format.magnitude_in(bits);
        let size = match format.specials {
            Specials::NanForMinusZero if bits == format.sign_bit() => f64::NAN,
            _ if magnitude <= format.largest_magnitude() => format.size_of(magnitude),
            Specials::Ieee | Specials::X87 if magnitude == format.largest_magnitude() + 1 => f64::INFINITY,
            _ => f64::NAN,
        };
        if bits & format.sign_bit() == 0 { size } else { -size }
    }
}

/// In decimal if that gives the same bits back, and otherwise in hex.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let real = self.to_f64();
        if !real.is_finite() || Float::nearest(real, self.format) != *self {
            return write!(f, "0x{:01$X}", self.bits, self.format.width().div_ceil(4) as usize);
        }
        // MLIR takes no exponent without a point before it.
        let decimal = format!("{real:?}");
        if decimal.contains('.') { f.write_str(&decimal) } else { f.write_str(&decimal.replace('e', ".0e")) }
    }
}
