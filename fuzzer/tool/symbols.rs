//! Naming the frames of a crash from ELF symbols.

use std::sync::{Arc, Mutex, PoisonError};

use cpp_demangle::{DemangleOptions, ParseOptions};
use rustc_hash::FxHashMap;

use super::{
    channel::Module,
    elf::{Elf, Symbol},
    outcome::Frame,
};

/// Reads a module's symbols when a frame first lies in it, and demangles each name once.
#[derive(Default)]
pub struct Symbolizer {
    tables: Mutex<FxHashMap<Arc<str>, Option<Table>>>,
}

struct Table {
    elf: Elf,
    functions: Vec<Symbol>,
    names: FxHashMap<usize, Option<Arc<str>>>,
}

impl Symbolizer {
    /// Addresses outside `modules`, such as the preloaded library's own, are left out.
    pub fn frames(&self, addresses: &[u64], modules: &[Module]) -> Vec<Frame> {
        let mut tables = self.tables.lock().unwrap_or_else(PoisonError::into_inner);
        let frame = |&address: &u64| {
            let holds = |module: &&Module| {
                address.wrapping_sub(module.base).wrapping_sub(module.code_start) < module.code_size
            };
            let module = modules.iter().find(holds)?;
            let offset = address - module.base;
            let table = tables.entry(module.path.clone()).or_insert_with(|| Table::read(&module.path));
            let function = table.as_mut().and_then(|table| table.name_at(offset));
            Some(Frame { function, module: module.path.clone(), offset })
        };
        addresses.iter().filter_map(frame).collect()
    }
}

impl Table {
    fn read(path: &str) -> Option<Self> {
        let elf = Elf::open(path).ok()?;
        Some(Self { functions: elf.functions().ok()?, elf, names: FxHashMap::default() })
    }

    fn name_at(&mut self, address: u64) -> Option<Arc<str>> {
        let index =
            self.functions.partition_point(|symbol| symbol.addresses.start <= address).checked_sub(1)?;
        let symbol = Some(&self.functions[index]).filter(|symbol| symbol.addresses.contains(&address))?;
        self.names
            .entry(index)
            .or_insert_with(|| Some(demangle(&self.elf.text_at(symbol.name_at).ok()?).into()))
            .clone()
    }
}

/// The parts that a compiler splits off a function (`.cold`, `.isra.0`) get the function's name.
pub fn demangle(symbol: &str) -> String {
    const DEPTH: u32 = 512;
    let name = symbol.split('.').next().unwrap_or(symbol);
    // A C function such as `f` would otherwise be read as a type.
    let demangled = name.starts_with("_Z").then(|| {
        let parsed =
            cpp_demangle::Symbol::new_with_options(name, &ParseOptions::default().recursion_limit(DEPTH));
        parsed.ok()?.demangle_with_options(&DemangleOptions::default().recursion_limit(DEPTH)).ok()
    });
    demangled.flatten().or_else(|| leading_names(name)).unwrap_or_else(|| name.to_owned())
}

/// The scopes and name that a mangled name starts with, for one whose template arguments defeat the demangler.
fn leading_names(mangled: &str) -> Option<String> {
    let mut rest = mangled.strip_prefix("_ZN")?.trim_start_matches('K');
    let mut names = Vec::new();
    while let Some(digits) = rest.find(|c: char| !c.is_ascii_digit()).filter(|&digits| digits > 0) {
        let (name, after) = rest[digits..].split_at_checked(rest[..digits].parse().ok()?)?;
        names.push(if name == "_GLOBAL__N_1" { "(anonymous namespace)" } else { name });
        rest = after;
    }
    (!names.is_empty()).then(|| names.join("::"))
}
