//! Types, from text that holds no aliases.

use anyhow::Result;

use super::cursor::Cursor;
use crate::ir::{Attr, DYNAMIC, Signedness, Type, TypeKind};

impl Type {
    /// The type that `text` is, if any. Most other text is told by its start, which spares making an error.
    pub fn spelled(text: &str) -> Option<Type> {
        let may_be_type = match Cursor::new(text).word() {
            "" => text.starts_with('!') || text.contains("->"),
            word => {
                matches!(word, "tuple" | "complex" | "vector" | "tensor" | "memref") || scalar(word).is_some()
            }
        };
        may_be_type.then(|| Type::parse(text).ok())?
    }

    pub fn parse(text: &str) -> Result<Type> {
        let mut cursor = Cursor::new(text);
        let ty = parse_type(&mut cursor)?;
        match cursor.peek() {
            None => Ok(ty),
            Some(_) => Err(cursor.error("expected the end of the type")),
        }
    }
}

fn parse_type(cursor: &mut Cursor) -> Result<Type> {
    cursor.enter()?;
    let kind = match cursor.peek() {
        Some(b'!') => TypeKind::Dialect(cursor.spanning(Cursor::skip_type)?.into()),
        Some(b'(') => {
            let inputs = type_list(cursor, b'(', b')')?;
            cursor.arrow()?;
            let is_list = cursor.peek() == Some(b'(');
            let results = if is_list { type_list(cursor, b'(', b')')? } else { vec![parse_type(cursor)?] };
            TypeKind::Function { inputs, results }
        }
        _ => match cursor.word() {
            "tuple" => TypeKind::Tuple(type_list(cursor, b'<', b'>')?),
            keyword @ ("complex" | "vector" | "tensor" | "memref") => container(cursor, keyword)?,
            keyword => scalar(keyword).ok_or_else(|| cursor.error("expected a type"))?,
        },
    };
    cursor.leave();
    Ok(Type::new(kind))
}

fn type_list(cursor: &mut Cursor, open: u8, close: u8) -> Result<Vec<Type>> {
    cursor.expect(open)?;
    let mut types = Vec::new();
    while cursor.more(types.is_empty(), close)? {
        types.push(parse_type(cursor)?);
    }
    Ok(types)
}

fn scalar(keyword: &str) -> Option<TypeKind> {
    let (prefix, digits) =
        keyword.split_at(keyword.find(|c: char| c.is_ascii_digit()).unwrap_or(keyword.len()));
    let int = |signedness| Some(TypeKind::Int { width: digits.parse().ok()?, signedness });
    match (prefix, digits) {
        ("index", "") => Some(TypeKind::Index),
        ("none", "") => Some(TypeKind::None),
        (_, "") => None,
        ("i", _) => int(Signedness::Signless),
        ("si", _) => int(Signedness::Signed),
        ("ui", _) => int(Signedness::Unsigned),
        ("f" | "bf" | "tf", _) => Some(TypeKind::Float(keyword.into())),
        _ => None,
    }
}

fn container(cursor: &mut Cursor, keyword: &str) -> Result<TypeKind> {
    cursor.expect(b'<')?;
    let (mut dims, mut scalable) = (Vec::new(), Vec::new());
    let is_ranked = !cursor.eat(b'*');
    if !is_ranked {
        cursor.expect(b'x')?;
    }
    while is_ranked && matches!(cursor.peek(), Some(b'0'..=b'9' | b'?' | b'[')) {
        let is_scalable = keyword == "vector" && cursor.eat(b'[');
        dims.push(if cursor.eat(b'?') { DYNAMIC } else { cursor.number()? });
        if is_scalable {
            cursor.expect(b']')?;
        }
        scalable.push(is_scalable);
        cursor.expect(b'x')?;
    }
    let element = parse_type(cursor)?;
    let mut extras = Vec::new();
    while cursor.more(false, b'>')? {
        extras.push(Attr::from(cursor.attribute()?));
    }
    let dims = is_ranked.then_some(dims);
    let is_layout = |attr: &Attr| {
        let name = attr.as_str().split('<').next().unwrap_or_default();
        matches!(name, "affine_map" | "strided") || name.ends_with("layout")
    };
    let (first, second) = (extras.first().cloned(), extras.get(1).cloned());
    Ok(match (keyword, dims, &extras[..]) {
        ("complex", Some(dims), []) if dims.is_empty() => TypeKind::Complex(element),
        ("vector", Some(dims), []) => TypeKind::Vector { dims, scalable, element },
        ("tensor", dims, [] | [_]) => TypeKind::Tensor { dims, element, encoding: first },
        ("memref", dims, [only]) if !is_layout(only) => {
            TypeKind::MemRef { dims, element, layout: None, space: first }
        }
        ("memref", dims, [] | [_] | [_, _]) => {
            TypeKind::MemRef { dims, element, layout: first, space: second }
        }
        _ => return Err(cursor.error(format_args!("malformed {keyword} type"))),
    })
}
