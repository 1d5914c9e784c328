//! The generic form, one op a line. Values are numbered in order of first mention.

use std::fmt::{self, Write};

use super::text::is_bare_name;
use super::{Attr, DYNAMIC, Name, Op, Program, Region, Signedness, Type, TypeKind, Value};

/// Several times faster than `write!`, and numbers are half of what is printed.
fn write_number(out: &mut impl Write, number: u64) -> fmt::Result {
    if number >= 10 {
        write_number(out, number / 10)?;
    }
    out.write_char(char::from(b'0' + (number % 10) as u8))
}

fn write_types<'a>(out: &mut impl Write, types: impl Iterator<Item = &'a Type>) -> fmt::Result {
    for (index, ty) in types.enumerate() {
        out.write_str(if index == 0 { "" } else { ", " })?;
        write_type(out, ty)?;
    }
    Ok(())
}

fn write_signature<'a>(
    out: &mut impl Write,
    inputs: impl Iterator<Item = &'a Type>,
    results: impl ExactSizeIterator<Item = &'a Type> + Clone,
) -> fmt::Result {
    let is_function = |ty: &Type| matches!(ty.kind(), TypeKind::Function { .. });
    let bare = results.len() == 1 && !results.clone().any(is_function);
    out.write_char('(')?;
    write_types(out, inputs)?;
    out.write_str(if bare { ") -> " } else { ") -> (" })?;
    write_types(out, results)?;
    out.write_str(if bare { "" } else { ")" })
}

fn write_shaped(
    out: &mut impl Write,
    opening: &str,
    ty: &Type,
    scalable: &[bool],
    extras: [&Option<Attr>; 2],
) -> fmt::Result {
    out.write_str(opening)?;
    if ty.dims().is_none() {
        out.write_str("*x")?;
    }
    for (index, &size) in ty.dims().unwrap_or_default().iter().enumerate() {
        let scalable = scalable.get(index) == Some(&true);
        out.write_str(if scalable { "[" } else { "" })?;
        match size {
            DYNAMIC => out.write_char('?')?,
            _ if size < 0 => write!(out, "{size}")?,
            _ => write_number(out, size as u64)?,
        }
        out.write_str(if scalable { "]x" } else { "x" })?;
    }
    write_types(out, ty.element().into_iter())?;
    for attr in extras.into_iter().flatten() {
        out.write_str(", ")?;
        out.write_str(attr.as_str())?;
    }
    out.write_char('>')
}

fn write_type(out: &mut impl Write, ty: &Type) -> fmt::Result {
    match ty.kind() {
        TypeKind::Int { width, signedness } => {
            out.write_str(match signedness {
                Signedness::Signless => "i",
                Signedness::Signed => "si",
                Signedness::Unsigned => "ui",
            })?;
            write_number(out, u64::from(*width))
        }
        TypeKind::Index => out.write_str("index"),
        TypeKind::None => out.write_str("none"),
        TypeKind::Float(text) | TypeKind::Dialect(text) => out.write_str(text),
        TypeKind::Complex(element) => {
            out.write_str("complex<")?;
            write_type(out, element)?;
            out.write_char('>')
        }
        TypeKind::Tuple(members) => {
            out.write_str("tuple<")?;
            write_types(out, members.iter())?;
            out.write_char('>')
        }
        TypeKind::Vector { scalable, .. } => write_shaped(out, "vector<", ty, scalable, [&None, &None]),
        TypeKind::Tensor { encoding, .. } => write_shaped(out, "tensor<", ty, &[], [encoding, &None]),
        TypeKind::MemRef { layout, space, .. } => write_shaped(out, "memref<", ty, &[], [layout, space]),
        TypeKind::Function { inputs, results } => write_signature(out, inputs.iter(), results.iter()),
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_type(f, self)
    }
}

struct Printer<'a> {
    program: &'a Program,
    out: String,
    numbers: Vec<Option<u32>>,
    next_number: u32,
}

impl Printer<'_> {
    fn values(&mut self, values: &[Value], with_types: bool) -> fmt::Result {
        for (index, &value) in values.iter().enumerate() {
            self.out.push_str(if index == 0 { "%" } else { ", %" });
            let number = self.numbers[value.index()].get_or_insert_with(|| {
                self.next_number += 1;
                self.next_number - 1
            });
            write_number(&mut self.out, u64::from(*number))?;
            if with_types {
                self.out.push_str(": ");
                write_type(&mut self.out, self.program.type_of(value))?;
            }
        }
        Ok(())
    }

    fn dictionary(&mut self, entries: &[(Name, Attr)]) {
        for (index, (name, attr)) in entries.iter().enumerate() {
            let quote = if is_bare_name(name) { "" } else { "\"" };
            self.out.extend([if index == 0 { "{" } else { ", " }, quote, name, quote]);
            if attr.as_str() != "unit" {
                self.out.extend([" = ", attr.as_str()]);
            }
        }
        self.out.push('}');
    }

    fn indent(&mut self, depth: usize) {
        self.out.extend(std::iter::repeat_n("  ", depth));
    }

    fn region(&mut self, region: &Region, depth: usize) -> fmt::Result {
        self.out.push_str("{\n");
        for (index, block) in region.blocks.iter().enumerate() {
            let loops = || block.ops.iter().any(|op| !op.successors.is_empty());
            if region.blocks.len() > 1 || !block.arguments.is_empty() || block.ops.is_empty() || loops() {
                self.indent(depth);
                self.out.push_str("^bb");
                write_number(&mut self.out, index as u64)?;
                if !block.arguments.is_empty() {
                    self.out.push('(');
                    self.values(&block.arguments, true)?;
                    self.out.push(')');
                }
                self.out.push_str(":\n");
            }
            block.ops.iter().try_for_each(|op| self.op(op, depth + 1))?;
        }
        self.indent(depth);
        self.out.push('}');
        Ok(())
    }

    fn op(&mut self, op: &Op, depth: usize) -> fmt::Result {
        self.indent(depth);
        self.values(&op.results, false)?;
        self.out.extend([if op.results.is_empty() { "\"" } else { " = \"" }, &op.name, "\"("]);
        self.values(&op.operands, false)?;
        self.out.push(')');
        for (index, &successor) in op.successors.iter().enumerate() {
            self.out.push_str(if index == 0 { "[^bb" } else { ", ^bb" });
            write_number(&mut self.out, successor as u64)?;
        }
        if !op.successors.is_empty() {
            self.out.push(']');
        }
        match &op.properties[..] {
            [] => {}
            [(name, whole)] if name.is_empty() => self.out.extend([" <", whole.as_str(), ">"]),
            entries => {
                self.out.push_str(" <");
                self.dictionary(entries);
                self.out.push('>');
            }
        }
        for (index, region) in op.regions.iter().enumerate() {
            self.out.push_str(if index == 0 { " (" } else { ", " });
            self.region(region, depth)?;
        }
        if !op.regions.is_empty() {
            self.out.push(')');
        }
        if !op.attributes.is_empty() {
            self.out.push(' ');
            self.dictionary(&op.attributes);
        }
        self.out.push_str(" : ");
        let type_of = |value: &Value| self.program.type_of(*value);
        write_signature(&mut self.out, op.operands.iter().map(type_of), op.results.iter().map(type_of))?;
        if let Some(location) = &op.location {
            self.out.extend([" ", location.as_str()]);
        }
        self.out.write_char('\n')
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = vec![None; self.types.len()];
        let mut printer =
            Printer { program: self, out: String::with_capacity(4096), numbers, next_number: 0 };
        printer.op(&self.root, 0)?;
        if let Some(resources) = &self.resources {
            printer.out.extend(["{-# ", resources, " #-}\n"]);
        }
        f.write_str(&printer.out)
    }
}
