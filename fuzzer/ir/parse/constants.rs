//! Constants, from attribute text that holds no aliases.

use anyhow::{Context, Result, bail, ensure};
use num_bigint::BigInt;

use super::cursor::Cursor;
use crate::ir::attr::split_type;
use crate::ir::text::is_name_byte;
use crate::ir::{
    Constant, Contents, Float, FloatFormat, Int, IntFormat, Packed, Scalar, Type, TypeKind, split_top_level,
};

/// Reading decimal digits takes quadratic time. These are enough for any `i65536`.
const MAX_DECIMAL_DIGITS: usize = 20_000;

impl Constant {
    /// Reads a number, a boolean or an elements attribute of a builtin type. An array of two numbers that
    /// state the same type is a complex number, as `complex.constant` has it.
    pub fn parse(text: &str) -> Result<Constant> {
        match text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(parts) => complex_pair(parts),
            None => typed_value(text.trim()),
        }
    }
}

fn complex_pair(parts: &str) -> Result<Constant> {
    let [real, imaginary] = split_top_level(parts, b',')[..] else { bail!("expected two numbers") };
    let part = |text: &str| {
        ensure!(text.contains(':') || matches!(text, "true" | "false"), "expected a number with its type");
        match typed_value(text)? {
            Constant { ty, contents: Contents::Scalar(value) } => Ok((ty, value)),
            _ => bail!("expected a number"),
        }
    };
    let ((ty, real), (other_ty, imaginary)) = (part(real)?, part(imaginary)?);
    ensure!(ty == other_ty, "the parts of a complex number differ in type");
    let contents = Contents::Scalar(Scalar::Complex(Box::new([real, imaginary])));
    Ok(Constant { ty: Type::new(TypeKind::Complex(ty)), contents })
}

fn typed_value(text: &str) -> Result<Constant> {
    let (value, ty) = split_type(text);
    let ty = match ty {
        Some(ty) => Type::parse(ty)?,
        None if matches!(value, "true" | "false") => Type::int(1),
        None if value.contains('.') => Type::new(TypeKind::Float("f64".into())),
        None => Type::int(64),
    };
    let cursor = &mut Cursor::new(value);
    let contents = match ty.element() {
        Some(element) => elements(cursor, &ty, element)?,
        None => Contents::Scalar(real(cursor, &ty)?),
    };
    match cursor.peek() {
        None => Ok(Constant { ty, contents }),
        Some(_) => Err(cursor.error("expected the end of the constant")),
    }
}

fn elements(cursor: &mut Cursor, ty: &Type, element: &Type) -> Result<Contents> {
    let dims = ty.dims().filter(|_| ty.has_fixed_shape()).context("elements need a type of fixed shape")?;
    let unread = |cursor: &mut Cursor| {
        let group = cursor.spanning(|cursor| cursor.skip_group(b'<', b'>'))?;
        anyhow::Ok(group[1..group.len() - 1].into())
    };
    match cursor.word() {
        "dense" => {}
        "sparse" => return Ok(Contents::Sparse(unread(cursor)?)),
        "dense_resource" => return Ok(Contents::Resource(unread(cursor)?)),
        _ => return Err(cursor.error("expected `dense`, `sparse` or `dense_resource`")),
    }
    cursor.expect(b'<')?;
    let contents = match cursor.peek() {
        Some(b'>') if dims.contains(&0) => Contents::List(Vec::new()),
        Some(b'"') => {
            let digits = cursor.string()?.strip_prefix("0x").context("expected a hex string")?;
            Contents::Packed(
                Packed::new(hex::decode(digits)?, ty).context("the hex string does not fit the type")?,
            )
        }
        Some(b'[') => {
            let mut values = Vec::new();
            rows(cursor, dims, element, &mut values)?;
            Contents::listing(values)
        }
        _ => Contents::Splat(scalar(cursor, element)?),
    };
    cursor.expect(b'>')?;
    Ok(contents)
}

fn rows(cursor: &mut Cursor, dims: &[i64], element: &Type, values: &mut Vec<Scalar>) -> Result<()> {
    let Some((&size, inner)) = dims.split_first() else {
        values.push(scalar(cursor, element)?);
        return Ok(());
    };
    cursor.enter()?;
    cursor.expect(b'[')?;
    let mut count = 0;
    while cursor.more(count == 0, b']')? {
        rows(cursor, inner, element, values)?;
        count += 1;
    }
    cursor.leave();
    if count == size { Ok(()) } else { Err(cursor.error(format_args!("expected {size} items, not {count}"))) }
}

fn scalar(cursor: &mut Cursor, ty: &Type) -> Result<Scalar> {
    let TypeKind::Complex(part) = ty.kind() else { return real(cursor, ty) };
    cursor.expect(b'(')?;
    let real_part = real(cursor, part)?;
    cursor.expect(b',')?;
    let imaginary_part = real(cursor, part)?;
    cursor.expect(b')')?;
    Ok(Scalar::Complex(Box::new([real_part, imaginary_part])))
}

fn real(cursor: &mut Cursor, ty: &Type) -> Result<Scalar> {
    let is_negative = cursor.eat(b'-');
    let length = literal_length(cursor.rest().as_bytes());
    let literal = cursor.take(length);
    let value = match (FloatFormat::of(ty), IntFormat::of(ty)) {
        (Some(format), _) => float(is_negative, literal, format).map(Scalar::Float),
        (_, Some(format)) => int(is_negative, literal, format).map(Scalar::Int),
        _ => None,
    };
    value.ok_or_else(|| cursor.error(format_args!("expected a literal of type {ty}")))
}

/// A literal is a word, which may hold the sign of an exponent.
fn literal_length(bytes: &[u8]) -> usize {
    let belongs =
        |at: usize| is_name_byte(bytes[at]) || matches!(bytes[..=at], [.., b'e' | b'E', b'+' | b'-']);
    (0..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())
}

fn float(is_negative: bool, literal: &str, format: &'static FloatFormat) -> Option<Float> {
    if let Some(digits) = literal.strip_prefix("0x") {
        return Float::from_bits(u128::from_str_radix(digits, 16).ok()?, format).filter(|_| !is_negative);
    }
    let is_decimal = literal.starts_with(|c: char| c.is_ascii_digit()) && literal.contains('.');
    if !is_decimal || is_negative && !format.is_signed() {
        return None;
    }
    let size: f64 = literal.parse().ok()?;
    Some(Float::nearest(if is_negative { -size } else { size }, format))
}

fn int(is_negative: bool, literal: &str, format: IntFormat) -> Option<Int> {
    let (digits, radix) = match literal.strip_prefix("0x") {
        Some(digits) => (digits, 16),
        None if matches!(literal, "true" | "false") && format.width == 1 && !is_negative => {
            return Some(Int::wrapping(u8::from(literal == "true").into(), format));
        }
        None if literal.len() <= MAX_DECIMAL_DIGITS => (literal, 10),
        None => return None,
    };
    // The crate would take `_` between digits.
    let size = BigInt::parse_bytes(digits.as_bytes(), radix).filter(|_| !digits.contains('_'))?;
    let number = if is_negative { -size } else { size };
    format.admits(&number).then(|| Int::wrapping(number, format))
}
