//! Constants of a given type, as attribute text.

use super::choices::Choices;
use super::palette::{Oddity, Palette};
use crate::grammar::pattern::count_of;
use crate::ir::{Signedness, Type, TypeKind};

/// A constant with more elements than this is a splat.
const MAX_LISTED: i64 = 64;

/// `number` as a literal of a scalar type, wrapped into its range.
pub fn spell(ty: &Type, number: i64) -> Option<String> {
    Some(match ty.kind() {
        TypeKind::Int { width: 1, signedness: Signedness::Signless } => (number != 0).to_string(),
        TypeKind::Int { width: 0, .. } => "0".into(),
        TypeKind::Int { width, signedness } => {
            let spare = 64 - (*width).min(64);
            match signedness {
                Signedness::Unsigned => ((number as u64) << spare >> spare).to_string(),
                _ => (number << spare >> spare).to_string(),
            }
        }
        TypeKind::Index => number.to_string(),
        TypeKind::Float(_) => format!("{number}.0"),
        TypeKind::Complex(part) => format!("({0},{0})", spell(part, number)?),
        _ => return None,
    })
}

/// A scalar literal with its type.
pub fn typed(ty: &Type, literal: &str) -> String {
    match ty.kind() {
        _ if matches!(literal, "true" | "false") => literal.into(),
        TypeKind::Complex(part) => {
            let parts: Vec<_> =
                literal.trim_matches(['(', ')']).split(',').map(|text| typed(part, text)).collect();
            format!("[{}]", parts.join(", "))
        }
        _ => format!("{literal} : {ty}"),
    }
}

/// Infinities, a NaN, and the smallest number, which have no decimal spelling.
fn special_floats(name: &str) -> Option<[&'static str; 4]> {
    Some(match name {
        "f16" => ["0x7C00", "0xFC00", "0x7E00", "0x0001"],
        "bf16" => ["0x7F80", "0xFF80", "0x7FC0", "0x0001"],
        "f32" => ["0x7F800000", "0xFF800000", "0x7FC00000", "0x00000001"],
        "f64" => ["0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000", "0x0000000000000001"],
        _ => return None,
    })
}

/// A random literal of a scalar type, without the type.
pub fn scalar(ty: &Type, palette: &Palette, choices: &mut Choices) -> Option<String> {
    let odd = palette.odd(Oddity::Number, choices);
    match ty.kind() {
        TypeKind::Float(name) if odd => Some(match special_floats(name).filter(|_| choices.chance(50)) {
            Some(specials) => choices.of(specials).into(),
            None => choices.of(["-0.0", "1.0e38", "-1.0e300", "1.0e-40", "4294967296.0"]).into(),
        }),
        TypeKind::Float(_) => {
            Some(choices.of(["0.0", "1.0", "1.0", "2.0", "-1.0", "0.5", "3.25", "-2.5"]).into())
        }
        TypeKind::Int { width: width @ 2..=64, .. } if odd && choices.chance(40) => {
            spell(ty, (i64::MIN >> (64 - width)).wrapping_sub(choices.between(0, 1)))
        }
        TypeKind::Index if odd && choices.chance(10) => spell(ty, i64::MIN),
        TypeKind::Int { width: 1, .. } => spell(ty, choices.between(0, 1)),
        TypeKind::Complex(part) => {
            Some(format!("({},{})", scalar(part, palette, choices)?, scalar(part, palette, choices)?))
        }
        _ => spell(ty, palette.number(choices)),
    }
}

/// `dense<…>` of `ty` from its elements in row-major order; one element is a splat.
pub fn dense(ty: &Type, elements: &[String]) -> String {
    fn nest(dims: &[i64], elements: &[String]) -> String {
        let Some((&rows, inner)) = dims.split_first() else { return elements.concat() };
        let row_length = (elements.len() / rows.max(1) as usize).max(1);
        format!(
            "[{}]",
            elements.chunks(row_length).map(|row| nest(inner, row)).collect::<Vec<_>>().join(", ")
        )
    }
    let dims = if elements.len() > 1 { ty.dims().unwrap_or_default() } else { &[] };
    format!("dense<{}> : {ty}", nest(dims, elements))
}

/// A random constant of `ty`, if it has any.
pub fn constant(ty: &Type, palette: &Palette, choices: &mut Choices) -> Option<String> {
    let Some(element) = ty.element() else { return Some(typed(ty, &scalar(ty, palette, choices)?)) };
    let (count, dims, first) = (count_of(ty)?, ty.dims()?, scalar(element, palette, choices)?);
    let scalable = matches!(ty.kind(), TypeKind::Vector { scalable, .. } if scalable.contains(&true));
    if count == 0 {
        return Some(dense(ty, &[]));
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
