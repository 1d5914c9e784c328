//! How a value of one sort stands in for a type, a pattern or text.

use super::{Attempt, Host, Interpreter, Val, require};
use crate::grammar::pattern::{Pattern, Test};
use crate::ir::{DYNAMIC, Type, Value};
use std::fmt::{self, Write};

/// Text stops here, so that a table cannot double it without end.
const MAX_TEXT: usize = 1 << 16;

fn append(out: &mut String, text: fmt::Arguments) {
    // Writing to a string cannot fail.
    let _ = out.write_fmt(text);
}

impl<'a, H: Host<'a>> Interpreter<'_, H> {
    /// The type that `val` is or has; for a pattern, one drawn from it.
    pub fn type_of(&mut self, val: &Val) -> Attempt<Type> {
        match val {
            Val::Type(ty) => Ok(ty.clone()),
            Val::Text(text) => Type::spelled(text).ok_or_else(|| val.unsuited("the text is no type")),
            Val::Pattern(pattern) => self.host.sampler().sample(pattern),
            _ => Ok(self
                .draft()
                .program
                .type_of(val.value().ok_or_else(|| val.unsuited("a type or value is needed"))?)
                .clone()),
        }
    }

    pub fn types_of(&mut self, val: &Val) -> Attempt<Vec<Type>> {
        val.items().iter().map(|item| self.type_of(item)).collect()
    }

    pub fn pattern_of(&mut self, val: &Val) -> Attempt<Pattern> {
        match val {
            Val::Pattern(pattern) => Ok(pattern.clone()),
            _ => Ok(Test::Exact(self.type_of(val)?).into()),
        }
    }

    /// New values of these types, added to `arguments`, in the shape of `types`.
    pub fn new_arguments(&mut self, types: &Val, arguments: &mut Vec<Value>) -> Attempt<Val> {
        types.map(&mut |ty| {
            let ty = self.type_of(ty)?;
            let value = self.draft_mut().new_value(ty);
            arguments.push(value);
            Ok(Val::Value(value))
        })
    }

    pub fn text(&mut self, val: &Val) -> Attempt<String> {
        let mut text = String::new();
        self.write(val, &mut text)?;
        Ok(text)
    }

    pub(super) fn write(&mut self, val: &Val, out: &mut String) -> Attempt<()> {
        match val {
            Val::Absent => {}
            Val::Int(DYNAMIC) => out.push('?'),
            Val::Int(number) => append(out, format_args!("{number}")),
            Val::Text(text) => out.push_str(text),
            Val::List(items) => {
                for (at, item) in items.iter().filter(|item| !matches!(item, Val::Absent)).enumerate() {
                    out.push_str(if at > 0 { ", " } else { "" });
                    match item {
                        Val::List(_) => append(out, format_args!("[{}]", self.text(item)?)),
                        _ => self.write(item, out)?,
                    }
                }
            }
            Val::Kind(_) => {
                out.push_str(self.spell(None, val)?.ok_or("the attribute came out absent")?.as_str())
            }
            Val::OpName(op) => out.push_str(&self.grammar().declarations[*op].name),
            Val::Op(built) if let Some(symbol) = &built.symbol => append(out, format_args!("@{symbol}")),
            _ => append(out, format_args!("{}", self.type_of(val)?)),
        }
        require(out.len() <= MAX_TEXT, "the text is too long")
    }
}
