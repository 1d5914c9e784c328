//! Read access to the output of `llvm-tblgen --dump-json`. A missing field reads as empty.

use rustc_hash::FxHashMap;
use serde_json::Value;

pub struct Records {
    json: Value,
    /// The named type constraint that each predicate belongs to.
    owners: FxHashMap<String, String>,
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    records: &'a Records,
    json: &'a Value,
}

/// One entry of a dag such as `(ins I32:$lhs)`, or `(ins "unsigned":$width)`.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub name: &'a str,
    pub record: Option<Record<'a>>,
    pub text: &'a str,
}

impl Records {
    pub fn parse(json: &[u8]) -> serde_json::Result<Records> {
        let mut records = Records { json: serde_json::from_slice(json)?, owners: FxHashMap::default() };
        let mut named: Vec<_> = records
            .instances("TypeConstraint")
            .filter(|constraint| !constraint.is_anonymous() && constraint.record("baseType").is_none())
            .filter_map(|constraint| Some((constraint.record("predicate")?.name(), constraint.name())))
            .collect();
        // Of several names for one predicate the shortest, inserted last, is the most general.
        named.sort_by_key(|(_, name)| std::cmp::Reverse(name.len()));
        records.owners = named.into_iter().map(|(predicate, name)| (predicate.into(), name.into())).collect();
        Ok(records)
    }

    pub fn instances<'a>(&'a self, class: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        items(&self.json["!instanceof"][class]).filter_map(|name| self.get(name.as_str()?))
    }

    fn get(&self, name: &str) -> Option<Record<'_>> {
        Some(Record { records: self, json: self.json.get(name)? })
    }

    fn resolve(&self, reference: &Value) -> Option<Record<'_>> {
        self.get(reference["def"].as_str()?)
    }
}

impl<'a> Record<'a> {
    pub fn name(self) -> &'a str {
        self.text("!name")
    }

    pub fn is_anonymous(self) -> bool {
        self.json["!anonymous"] == true
    }

    pub fn is(self, class: &str) -> bool {
        items(&self.json["!superclasses"]).any(|name| name == class)
    }

    /// The name of the file that defines it.
    pub fn file(self) -> &'a str {
        let location = self.json["!locs"][0].as_str().unwrap_or_default();
        location.rsplit_once(':').map_or(location, |(file, _)| file)
    }

    /// The dialect of an op, type or attribute.
    pub fn dialect(self) -> &'a str {
        self.record("opDialect").or(self.record("dialect")).map_or("", |dialect| dialect.text("name"))
    }

    /// The named type constraint whose predicate this is.
    pub fn owner(self) -> Option<Record<'a>> {
        self.records.get(self.records.owners.get(self.name())?)
    }

    pub fn text(self, field: &str) -> &'a str {
        self.json[field].as_str().unwrap_or_default().trim()
    }

    /// A C++ field without blanks and without the `mlir` and `llvm` namespaces, fit for comparing.
    pub fn code(self, field: &str) -> String {
        plain_code(self.text(field))
    }

    pub fn number(self, field: &str) -> Option<i64> {
        self.json[field].as_i64()
    }

    pub fn flag(self, field: &str) -> bool {
        self.number(field) == Some(1)
    }

    pub fn texts(self, field: &str) -> Vec<&'a str> {
        items(&self.json[field]).filter_map(Value::as_str).collect()
    }

    pub fn record(self, field: &str) -> Option<Record<'a>> {
        self.records.resolve(&self.json[field])
    }

    pub fn records(self, field: &str) -> Vec<Record<'a>> {
        items(&self.json[field]).filter_map(|item| self.records.resolve(item)).collect()
    }

    pub fn dag(self, field: &str) -> Vec<Argument<'a>> {
        let argument = |pair: &'a Value| Argument {
            name: pair[1].as_str().unwrap_or_default(),
            record: self.records.resolve(&pair[0]),
            text: pair[0].as_str().unwrap_or_default(),
        };
        items(&self.json[field]["args"]).map(argument).collect()
    }

    /// The parts of this constraint's predicate that must all hold.
    pub fn conjuncts(self) -> Vec<Record<'a>> {
        let mut pending: Vec<_> = self.record("predicate").into_iter().collect();
        let mut found = Vec::new();
        while let Some(predicate) = pending.pop() {
            if predicate.is("And") {
                pending.extend(predicate.records("children").into_iter().rev());
            } else {
                found.push(predicate);
            }
        }
        found
    }
}

pub fn plain_code(code: &str) -> String {
    let mut code: String = code.split_whitespace().collect();
    for namespace in ["::mlir::", "::llvm::", "mlir::", "llvm::"] {
        code = code.replace(namespace, "");
    }
    code.trim_start_matches("::").replace("<::", "<")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
