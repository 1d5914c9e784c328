//! The items of one dialect's table, while they are collected.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::catalog::Catalog;
use super::records::Record;

pub const UNKNOWN: &str = "unknown()";

/// Words of the table language, which no definition may hide.
const RESERVED: &str = "Any Int Signless Signed Unsigned Index Float Complex Vector Tensor MemRef Shaped Tuple \
    Function Ranked Static Scalable Identity Strided Encoded Width Rank MinRank Count Dim Of Integer Real \
    Boolean Unit String Symbol TypeOf DenseArray Array Elements AffineMap IntegerSet Dictionary AnyAttr";

#[derive(Default)]
pub struct Table {
    /// `def`, `enum` and `flags` items, which share one name space.
    pub named: BTreeMap<String, String>,
    /// Names that give no value: not derivable, or still being derived.
    pub unknown: BTreeSet<String>,
    pub types: BTreeMap<String, String>,
    pub ops: BTreeMap<String, String>,
}

/// Derives items into one table. Its methods live in the module of their subject.
pub struct Writer<'a, 't> {
    pub catalog: &'t Catalog<'a>,
    pub table: &'t mut Table,
}

impl<'a> Writer<'a, '_> {
    pub fn add(&mut self, record: Record<'a>) {
        if record.is("Op") {
            self.add_op(record);
        } else if record.dialect() == "builtin" {
            // The table language has its own words for these.
        } else if record.is("TypeDef") {
            self.add_type(record);
        } else {
            self.attribute(record);
        }
    }

    pub fn define(&mut self, name: &str, value: &str) {
        self.table.named.entry(name.to_string()).or_insert_with(|| format!("def {name} = {value}"));
    }
}

/// The name under which a table knows `record`.
pub fn item_name(record: Record) -> String {
    // The numbers of anonymous records differ from file to file.
    let class = [record.text("cppClassName"), record.text("className")].concat();
    let name = if record.is_anonymous() { &class } else { record.name() };
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_free = name.starts_with(char::is_uppercase) && !RESERVED.split(' ').any(|word| word == name);
    if is_free { name } else { format!("Ods_{name}") }
}

/// `dialect.mnemonic` of an op, type or attribute, if it has one.
pub fn full_name(record: Record) -> Option<String> {
    let mnemonic = record.text(if record.is("Op") { "opName" } else { "mnemonic" });
    let is_plain =
        !mnemonic.is_empty() && mnemonic.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
    is_plain.then(|| format!("{}.{mnemonic}", record.dialect()))
}

impl Table {
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "// Made by `mlirfuzz grammar import`. Write changes in the dialect's .rules file.\nformat 1"
        )?;
        for section in [&self.named, &self.types].into_iter().filter(|section| !section.is_empty()) {
            writeln!(f)?;
            section.values().try_for_each(|item| writeln!(f, "{item}"))?;
        }
        self.ops.values().try_for_each(|op| write!(f, "\n{op}"))
    }
}
