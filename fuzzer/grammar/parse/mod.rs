//! The parser of the table language. It resolves names as it goes.

mod cursor;
mod expression;
mod item;
mod name;

pub(super) use item::{declaration, dialect, example, idiom, offer, op_rule, option_values, type_production};
pub(super) use name::Names;

use super::Slot;
use super::source::Item;
use anyhow::Result;
use cursor::Cursor;

/// Far above what a table needs; it keeps the parser within its stack.
const MAX_NESTING: usize = 100;

struct Parser<'a, 'n> {
    cursor: Cursor<'a>,
    names: &'n mut Names<'a>,
    /// The slots of the op whose rule this is.
    slots: &'n [Slot],
    /// The slots that the rule assigns.
    sets: Vec<usize>,
    locals: Vec<&'a str>,
}

impl<'a, 'n> Parser<'a, 'n> {
    fn new(item: Item<'a>, names: &'n mut Names<'a>) -> Self {
        Self { cursor: Cursor::new(item), names, slots: &[], sets: Vec::new(), locals: Vec::new() }
    }

    fn deeper(&mut self) -> Result<()> {
        self.names.nesting += 1;
        if self.names.nesting > MAX_NESTING {
            return Err(self.cursor.error(format!("expressions nest more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    /// Parses with line breaks counting as space or not, then forgets the locals made meanwhile.
    fn scoped<T>(&mut self, joins_lines: bool, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = (std::mem::replace(&mut self.cursor.joins_lines, joins_lines), self.locals.len());
        let parsed = parse(self)?;
        self.cursor.joins_lines = outer.0;
        self.locals.truncate(outer.1);
        Ok(parsed)
    }

    /// Entries with commas between, up to `close`.
    fn separated<T>(&mut self, close: &str, mut entry: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.scoped(true, |parser| {
            let mut entries = Vec::new();
            while !parser.cursor.eat(close) {
                entries.push(entry(parser)?);
                if !parser.cursor.eat(",") {
                    parser.cursor.expect(close)?;
                    break;
                }
            }
            Ok(entries)
        })
    }

    fn new_local(&mut self, name: &'a str) -> usize {
        self.locals.push(name);
        self.locals.len() - 1
    }

    fn local(&self, name: &str) -> Option<usize> {
        self.locals.iter().rposition(|local| *local == name)
    }

    fn slot(&self, name: &str) -> Option<usize> {
        self.slots.iter().position(|slot| &*slot.name == name)
    }
}
