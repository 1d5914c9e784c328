//! Changing one type or size throughout a program, so that types which agreed still agree.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::ir::text::is_name_byte;
use crate::ir::{Attr, DYNAMIC, Program, Type};

/// Replaces each `from` whose surroundings `fits` accepts, given the text before and after it.
fn replace_where(text: &str, from: &str, to: &str, fits: impl Fn(&[u8], &[u8]) -> bool) -> Option<String> {
    let bytes = text.as_bytes();
    let spans = text.match_indices(from).map(|(start, _)| start..start + from.len());
    let spans: Vec<Range<usize>> =
        spans.filter(|span| fits(&bytes[..span.start], &bytes[span.end..])).collect();
    let mut replaced = String::new();
    let mut copied = 0;
    for span in &spans {
        replaced.extend([&text[copied..span.start], to]);
        copied = span.end;
    }
    (!spans.is_empty()).then(|| replaced + &text[copied..])
}

fn ends_with_dimension(before: &[u8]) -> bool {
    matches!(before, [.., b'0'..=b'9' | b'?' | b'*' | b']', b'x'])
}

fn is_whole_type(before: &[u8], after: &[u8]) -> bool {
    let glued = before.last().is_some_and(|&byte| is_name_byte(byte) || b"\"@#!".contains(&byte));
    // The type of a nested number or dense array is part of an op's definition, not of its data.
    let is_fixed = matches!(before, [.., b'0'..=b'9', b' ', b':', b' ']) || after.starts_with(b":");
    let is_empty_array = before.ends_with(b"array<") && !before.ends_with(b".array<");
    (!glued || ends_with_dimension(before))
        && !is_fixed
        && !is_empty_array
        && after.first().is_none_or(|&byte| !is_name_byte(byte) && byte != b'<')
}

fn is_whole_size(before: &[u8], after: &[u8]) -> bool {
    let opens = ends_with_dimension(before) || before.ends_with(b"<") || before.ends_with(b"[");
    opens && (after.starts_with(b"x") || after.starts_with(b"]x") || after.starts_with(b" x "))
}

impl Program {
    /// Replaces `from` by `to` in all types, also inside other types and in attributes. The values
    /// of constants and globals are converted; other numbers keep their types.
    pub fn substitute_type(&mut self, from: &Type, to: &Type) {
        let (from, to) = (from.to_string(), to.to_string());
        self.substitute(|text| replace_where(text, &from, &to, is_whole_type));
    }

    /// Replaces the size `from` by `to` in all shapes. Either may be [`DYNAMIC`].
    pub fn substitute_size(&mut self, from: i64, to: i64) {
        let spell = |size: i64| if size == DYNAMIC { "?".into() } else { size.to_string() };
        let (from, to) = (spell(from), spell(to));
        self.substitute(|text| replace_where(text, &from, &to, is_whole_size));
    }

    /// `rewrite` gives the new text of a type or attribute, or nothing if it stays.
    fn substitute(&mut self, rewrite: impl Fn(&str) -> Option<String>) {
        let mut known: FxHashMap<Type, Type> = FxHashMap::default();
        let mut convert = |ty: &Type| {
            let rewritten = || Type::parse(&rewrite(&ty.to_string())?).ok();
            known.entry(ty.clone()).or_insert_with(|| rewritten().unwrap_or_else(|| ty.clone())).clone()
        };
        self.types.iter_mut().for_each(|ty| *ty = convert(ty));
        self.root.walk_mut(&mut |op| {
            let is_source = op.operands.is_empty();
            for (name, attr) in op.attrs_mut() {
                let changed = match attr.constant_type() {
                    Some(old) if is_source && name.contains("value") => {
                        let new = convert(&old);
                        (new != old).then(|| retype_value(attr, &new))
                    }
                    Some(_) => None,
                    None => rewrite(attr.as_str()).map(Attr::from),
                };
                if let Some(changed) = changed {
                    *attr = changed;
                }
            }
        });
    }
}

/// A value that `new` cannot hold stays, for the verifier to judge.
fn retype_value(attr: &Attr, new: &Type) -> Attr {
    attr.retyped(new).unwrap_or_else(|| format!("{} : {new}", attr.split_type().0).into())
}
