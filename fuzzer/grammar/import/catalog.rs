//! Finds the record behind a C++ class name, across all imported files.

use rustc_hash::FxHashMap;

use super::records::{Record, Records};
use super::traits;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Op,
    Type,
    Attribute,
    Enum,
}

#[derive(Default)]
pub struct Catalog<'a> {
    /// By unqualified class name: the namespace and the record.
    classes: FxHashMap<(Kind, String), Vec<(String, Record<'a>)>>,
    /// By unqualified interface name: the types and attributes that declare it.
    implementers: FxHashMap<&'a str, Vec<Record<'a>>>,
}

impl<'a> Catalog<'a> {
    pub fn new(sources: &'a [Records]) -> Self {
        let mut catalog = Catalog::default();
        for records in sources {
            for op in records.instances("Op") {
                catalog.add(Kind::Op, op.name().split_once('_').map_or(op.name(), |(_, class)| class), op);
            }
            for info in records.instances("EnumInfo") {
                catalog.add(Kind::Enum, info.text("className"), info);
            }
            for def in records.instances("AttrOrTypeDef").filter(|def| def.dialect() != "builtin") {
                let kind = if def.is("TypeDef") { Kind::Type } else { Kind::Attribute };
                if catalog.add(kind, def.text("cppClassName"), def) {
                    for interface in traits::flatten(def).into_iter().filter(|t| t.is("Interface")) {
                        catalog.implementers.entry(interface.text("cppInterfaceName")).or_default().push(def);
                    }
                }
            }
        }
        catalog
    }

    /// False if another file has already given this class.
    fn add(&mut self, kind: Kind, class: &'a str, record: Record<'a>) -> bool {
        let has_own = !record.text("cppNamespace").is_empty();
        let holder = record.record("dialect").filter(|_| !has_own).unwrap_or(record);
        let namespace = format!("::{}", holder.code("cppNamespace"));
        let known = self.classes.entry((kind, class.into())).or_default();
        let is_new = known.iter().all(|(other, _)| *other != namespace);
        if is_new {
            known.push((namespace, record));
        }
        is_new
    }

    /// Looks up `class`, as plain code, the way it would resolve in the C++ of `user`.
    pub fn find(&self, kind: Kind, class: &str, user: Option<Record>) -> Option<Record<'a>> {
        let (qualifier, name) = class.rsplit_once("::").unwrap_or(("", class));
        let candidates = self.classes.get(&(kind, name.to_string()))?;
        let suffix = format!("::{qualifier}");
        let home = user.map(|user| format!("::{}", user.code("cppNamespace")));
        let fitting =
            || candidates.iter().filter(|(space, _)| qualifier.is_empty() || space.ends_with(&suffix));
        let is_home = |space: &str| home.as_ref().is_some_and(|home| space.starts_with(home));
        fitting().find(|(space, _)| is_home(space)).or(fitting().next()).map(|(_, record)| *record)
    }

    pub fn implementers(&self, interface: &str) -> &[Record<'a>] {
        let name = interface.rsplit("::").next().unwrap_or(interface);
        self.implementers.get(name).map_or(&[], Vec::as_slice)
    }
}
