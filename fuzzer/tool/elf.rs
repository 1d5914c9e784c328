//! Reading executables and libraries. They are never mapped, as a rebuild would pull the pages away.

use std::{fs::File, ops::Range, os::unix::fs::FileExt};

use anyhow::{Context, Result};
use object::{
    LittleEndian, ReadCache,
    elf::{FileHeader64, PT_LOAD, Sym64},
    read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym},
};

/// Where some addresses of a module are in its file.
#[derive(Clone, Copy)]
pub struct Extent {
    pub address: u64,
    pub offset: u64,
    pub size: u64,
}

pub struct Elf {
    file: File,
    sections: Vec<(Vec<u8>, Extent)>,
    segments: Vec<Extent>,
}

/// A function's addresses, and where its name is in the file.
pub struct Symbol {
    pub addresses: Range<u64>,
    pub name_at: u64,
    /// Where the name of its source file is. Only functions local to a file have one.
    pub source_at: Option<u64>,
}

impl Elf {
    pub fn open(path: &str) -> Result<Self> {
        Self::parse(path).with_context(|| format!("cannot read {path}"))
    }

    fn parse(path: &str) -> Result<Self> {
        let data = ReadCache::new(File::open(path)?);
        let endian = LittleEndian;
        let header = FileHeader64::<LittleEndian>::parse(&data)?;
        let table = header.sections(endian, &data)?;
        let mut sections = Vec::new();
        for section in table.iter() {
            let (offset, size) = section.file_range(endian).unwrap_or_default();
            let name = table.section_name(endian, section)?.to_vec();
            sections.push((name, Extent { address: section.sh_addr(endian), offset, size }));
        }
        let segments = (header.program_headers(endian, &data)?.iter())
            .filter(|segment| segment.p_type(endian) == PT_LOAD)
            .map(|segment| Extent {
                address: segment.p_vaddr(endian),
                offset: segment.p_offset(endian),
                size: segment.p_filesz(endian),
            })
            .collect();
        Ok(Self { file: data.into_inner(), sections, segments })
    }

    pub fn section(&self, name: &str) -> Option<Extent> {
        self.sections.iter().find(|(found, _)| found == name.as_bytes()).map(|&(_, extent)| extent)
    }

    /// Empty if there is no such section.
    pub fn section_bytes(&self, name: &str) -> Result<Vec<u8>> {
        let Some(extent) = self.section(name) else { return Ok(Vec::new()) };
        let mut bytes = vec![0; extent.size as usize];
        self.file.read_exact_at(&mut bytes, extent.offset)?;
        Ok(bytes)
    }

    /// Fills `memory` with what the loader would put from `start` on.
    pub fn load(&self, start: u64, memory: &mut [u8]) -> Result<()> {
        for segment in &self.segments {
            let from = segment.address.max(start);
            let to = (segment.address + segment.size).min(start + memory.len() as u64);
            if from < to {
                let part = &mut memory[(from - start) as usize..(to - start) as usize];
                self.file.read_exact_at(part, segment.offset + from - segment.address)?;
            }
        }
        Ok(())
    }

    /// The functions by address: all of them, or in a stripped file those that it exports.
    pub fn functions(&self) -> Result<Vec<Symbol>> {
        let (table, names) =
            if self.section(".symtab").is_some() { (".symtab", ".strtab") } else { (".dynsym", ".dynstr") };
        let Some(names) = self.section(names) else { return Ok(Vec::new()) };
        let bytes = self.section_bytes(table)?;
        let entries: &[Sym64<LittleEndian>] =
            object::pod::slice_from_all_bytes(&bytes).ok().context("a damaged symbol table")?;
        let (mut functions, mut source_at) = (Vec::new(), None);
        for entry in entries {
            let (start, size) = (entry.st_value(LittleEndian), entry.st_size(LittleEndian));
            let name_at = names.offset + u64::from(entry.st_name(LittleEndian));
            match entry.st_type() {
                // It comes before the local symbols of its file.
                object::elf::STT_FILE => source_at = Some(name_at),
                object::elf::STT_FUNC if size > 0 => {
                    let source_at = source_at.filter(|_| entry.st_bind() == object::elf::STB_LOCAL);
                    functions.push(Symbol { addresses: start..start + size, name_at, source_at });
                }
                _ => {}
            }
        }
        functions.sort_unstable_by_key(|symbol| (symbol.addresses.start, symbol.name_at));
        functions.dedup_by_key(|symbol| symbol.addresses.start);
        Ok(functions)
    }

    pub fn text_at(&self, offset: u64) -> Result<String> {
        let (mut name, mut part) = (Vec::new(), [0; 512]);
        loop {
            let size = self.file.read_at(&mut part, offset + name.len() as u64)?;
            let end = memchr::memchr(0, &part[..size]);
            name.extend_from_slice(&part[..end.unwrap_or(size)]);
            if end.is_some() || size == 0 {
                return Ok(String::from_utf8_lossy(&name).into_owned());
            }
        }
    }
}
