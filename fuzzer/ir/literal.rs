//! Constants of builtin types, written so that MLIR's parser takes them.

use super::{Attr, Signedness, Type, TypeKind};

/// `number` as a literal of a scalar type, wrapped or truncated to fit.
fn scalar_literal(number: &str, ty: &Type) -> Option<String> {
    let real = match number {
        "true" => 1.0,
        _ => number.parse().ok().filter(|real: &f64| real.is_finite()).unwrap_or(0.0),
    };
    let whole = number.parse().unwrap_or(real as i128);
    Some(match *ty.kind() {
        TypeKind::Float(_) => format!("{real:.6e}"),
        TypeKind::Index => (whole as i64).to_string(),
        TypeKind::Int { width: 0, .. } => "0".into(),
        TypeKind::Int { width, signedness } => {
            let spare = 128 - width.min(128);
            match signedness {
                Signedness::Unsigned => (((whole as u128) << spare) >> spare).to_string(),
                _ => ((whole << spare) >> spare).to_string(),
            }
        }
        _ => return None,
    })
}

impl Attr {
    /// `number` as a constant of an integer, index or float type, or as a splat of a vector or
    /// tensor of those or of complex numbers.
    pub fn constant(number: &str, ty: &Type) -> Option<Attr> {
        let literal = match (ty.kind(), ty.element().map(|element| (element, element.kind()))) {
            (_, None) => scalar_literal(number, ty)?,
            (TypeKind::MemRef { .. }, _) => return None,
            _ if ty.dims()?.iter().any(|&size| size < 0) => return None,
            (_, Some((_, TypeKind::Complex(part)))) => {
                format!("dense<({0}, {0})>", scalar_literal(number, part)?)
            }
            (_, Some((element, _))) => format!("dense<{}>", scalar_literal(number, element)?),
        };
        Some(format!("{literal} : {ty}").into())
    }

    /// The type of a number, a boolean or an elements attribute.
    pub fn constant_type(&self) -> Option<Type> {
        match self.split_type() {
            ("true" | "false", None) => Some(Type::int(1)),
            (value, _) if value.starts_with(['"', '#']) => None,
            (_, ty) => Type::parse(ty?).ok(),
        }
    }

    /// This constant as one of type `new`. The numbers stay if the shape does; else the first
    /// is repeated.
    pub fn retyped(&self, new: &Type) -> Option<Attr> {
        const PUNCTUATION: [char; 8] = ['[', ']', '(', ')', ',', ' ', '<', '>'];
        let value = self.split_type().0;
        let list = value.strip_prefix("dense");
        if let (Some(list), Some(element)) = (list, new.element())
            && !list.contains(['"', '('])
            && self.constant_type()?.dims() == new.dims()
            && scalar_literal("0", element).is_some()
        {
            let mut text = String::from("dense");
            for piece in list.split_inclusive(PUNCTUATION) {
                let number = piece.trim_end_matches(PUNCTUATION);
                if !number.is_empty() {
                    text.push_str(&scalar_literal(number, element)?);
                }
                text.push_str(&piece[number.len()..]);
            }
            return Some(format!("{text} : {new}").into());
        }
        let first = list.unwrap_or(value).split(PUNCTUATION).find(|number| !number.is_empty());
        Attr::constant(first.unwrap_or("0"), new)
    }
}
