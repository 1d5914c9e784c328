//! Draws random constants of a given type, as attribute text.

use super::choices::Choices;
use super::palette::{Oddity, Palette};
use crate::grammar::pattern::count_of;
use crate::ir::{Float, FloatFormat, Scalar, Type, TypeKind};
pub use crate::ir::{spell_dense as dense, spell_typed as typed};

/// A constant with more elements than this is a splat.
const MAX_LISTED: i64 = 64;

/// `number` as a literal of a scalar type, wrapped into its range.
pub fn spell(ty: &Type, number: i64) -> Option<String> {
    Some(Scalar::from_i64(number, ty)?.to_string())
}

fn float(format: &'static FloatFormat, is_odd: bool, choices: &mut Choices) -> Option<Float> {
    let nearest = |real| Some(Float::nearest(real, format));
    if !is_odd {
        nearest(choices.of([0.0, 1.0, 1.0, 2.0, -1.0, 0.5, 3.25, -2.5]))
    } else if choices.chance(50) {
        let smallest = Float::from_bits(1, format);
        choices.of([nearest(f64::INFINITY), nearest(f64::NEG_INFINITY), nearest(f64::NAN), smallest])
    } else {
        nearest(choices.of([-0.0, 1.0e38, -1.0e300, 1.0e-40, 4294967296.0]))
    }
}

/// A random value of a scalar type.
fn scalar(ty: &Type, palette: &Palette, choices: &mut Choices) -> Option<Scalar> {
    let is_odd = palette.odd(Oddity::Number, choices);
    let number = match ty.kind() {
        TypeKind::Float(_) => return float(FloatFormat::of(ty)?, is_odd, choices).map(Scalar::Float),
        TypeKind::Complex(part) => {
            let parts = [scalar(part, palette, choices)?, scalar(part, palette, choices)?];
            return Some(Scalar::Complex(Box::new(parts)));
        }
        TypeKind::Int { width: width @ 2..=64, .. } if is_odd && choices.chance(40) => {
            (i64::MIN >> (64 - width)).wrapping_sub(choices.between(0, 1))
        }
        TypeKind::Index if is_odd && choices.chance(10) => i64::MIN,
        TypeKind::Int { width: 1, .. } => choices.between(0, 1),
        _ => palette.number(choices),
    };
    Scalar::from_i64(number, ty)
}

/// A random constant of `ty`, if it has any.
pub fn constant(ty: &Type, palette: &Palette, choices: &mut Choices) -> Option<String> {
    let Some(element) = ty.element() else {
        return Some(typed(ty, &scalar(ty, palette, choices)?.to_string()));
    };
    let (count, dims, first) = (count_of(ty)?, ty.dims()?, scalar(element, palette, choices)?);
    let scalable = matches!(ty.kind(), TypeKind::Vector { scalable, .. } if scalable.contains(&true));
    if count == 0 {
        return Some(dense(ty, &[] as &[Scalar]));
    }
    if !scalable && palette.odd(Oddity::Number, choices) && choices.chance(60) {
        let origin = vec!["0"; dims.len()].join(", ");
        return Some(match choices.below(5) {
            0 if !dims.is_empty() => format!("sparse<[[{origin}]], [{first}]> : {ty}"),
            1 => format!("sparse<> : {ty}"),
            _ => format!("dense_resource<__elided__> : {ty}"),
        });
    }
    let mut elements = vec![first];
    if !scalable && count <= MAX_LISTED && choices.chance(45) {
        elements.extend((1..count).filter_map(|_| scalar(element, palette, choices)));
    }
    Some(dense(ty, &elements))
}
