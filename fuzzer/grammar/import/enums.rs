//! `enum` and `flags` items, from each way in which ODS encodes an enumeration.

use super::records::Record;
use super::table::{Writer, item_name};

impl<'a> Writer<'a, '_> {
    /// An enum that is stored as an integer attribute. Gives the item's name.
    pub fn integer_enum(&mut self, info: Record<'a>) -> Option<String> {
        let form = format!("`% : i{}`", info.number("bitwidth")?);
        self.add_enum(item_name(info), info, &form, true)
    }

    /// An enum that has an attribute of its own, whose `form` has a `%` for the case.
    pub fn spelled_enum(&mut self, def: Record<'a>, form: &str) -> Option<String> {
        self.add_enum(item_name(def), def.record("enum")?, form, false)
    }

    fn add_enum(&mut self, name: String, info: Record<'a>, form: &str, is_numbered: bool) -> Option<String> {
        let is_flags = info.is("BitEnumBase");
        let mut cases: Vec<(&str, i64)> = info
            .records("enumerants")
            .iter()
            .map(|case| (case.text("str"), case.number("value").unwrap_or(0)))
            .collect();
        cases.retain(|(word, _)| !word.contains(['`', '"', '\n', '$']));
        if is_flags {
            // The empty set cannot be joined with other cases, and is recognised by its place and name.
            cases.retain(|&(word, value)| value != 0 || is_numbered || ["none", "None"].contains(&word));
            cases.sort_by_key(|&(_, value)| value != 0);
        }
        if cases.is_empty() {
            return None;
        }
        let mut item = match is_flags {
            true => format!("flags {name} {form} `{}`", info.text("separator")),
            false => format!("enum {name} {form}"),
        };
        for (word, value) in cases {
            let is_keyword = word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            item += &if is_keyword { format!(" {word}") } else { format!(" `\"{word}\"`") };
            if is_numbered {
                item += &format!("={value}");
            }
        }
        self.table.named.entry(name.clone()).or_insert(item);
        Some(name)
    }
}
