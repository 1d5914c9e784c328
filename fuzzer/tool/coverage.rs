//! Block coverage by one-shot breakpoints in a copy of the target's code.

use std::{fs::File, ops::Range, os::unix::fs::FileExt};

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    binary::Tool,
    blocks, cache,
    channel::{Channel, Module, memory_file},
    elf::Elf,
    outcome::BlockId,
    symbols::demangle,
};

const BREAKPOINT: u8 = 0xCC;
const HUGE_PAGE: u64 = 2 << 20;

/// Which basic blocks of MLIR's code have run.
pub struct Coverage {
    fingerprint: String,
    /// The code that the target runs in place of its own. It outlives restarts of the target.
    image: File,
    parts: Vec<Part>,
    /// A bit for each block, in the order of `parts`.
    hit: Vec<u8>,
    /// The blocks that keep their breakpoints.
    watched: FxHashSet<BlockId>,
}

/// The blocks of one function.
pub struct FunctionCoverage {
    /// Demangled, in full.
    pub name: String,
    /// The name of its source file, if the symbols tell.
    pub source: Option<String>,
    pub blocks: Range<BlockId>,
    /// How many of them have run.
    pub hit: u32,
}

/// One module's share of the image.
struct Part {
    module: Module,
    image_at: u64,
    first_block: usize,
    blocks: Vec<u32>,
}

impl Coverage {
    pub(super) fn new(tool: &Tool, modules: &[Module]) -> Result<Self> {
        let image = memory_file()?;
        let fingerprint = tool.fingerprint().to_owned();
        let mut coverage =
            Self { fingerprint, image, parts: Vec::new(), hit: Vec::new(), watched: FxHashSet::default() };
        let mut image_size = 0;
        for module in modules.iter().filter(|module| tool.holds_mlir(&module.path)) {
            let elf = Elf::open(&module.path)?;
            let name = module.path.rsplit('/').next().unwrap_or_default();
            let mut blocks: Vec<u32> =
                cache::remember(&tool.cache_dir().join(format!("{name}.blocks")), || {
                    blocks::find(&elf).with_context(|| format!("cannot find the blocks of {}", module.path))
                })?;
            blocks.retain(|&block| u64::from(block).wrapping_sub(module.code_start) < module.code_size);
            // The kernel maps a huge page only where the offset and the address are aligned alike.
            let image_at =
                image_size + (module.base + module.code_start).wrapping_sub(image_size) % HUGE_PAGE;
            image_size = image_at + module.code_size;
            let part =
                Part { module: module.clone(), image_at, first_block: coverage.blocks_total(), blocks };
            coverage.hit.resize((part.first_block + part.blocks.len()).div_ceil(8), 0);
            coverage.plant(&part, &elf)?;
            coverage.parts.push(part);
        }
        ensure!(coverage.blocks_total() > 0, "found none of MLIR's code in the target");
        Ok(coverage)
    }

    pub fn blocks_hit(&self) -> usize {
        let (words, rest) = self.hit.as_chunks::<8>();
        let in_words: u32 = words.iter().map(|word| u64::from_ne_bytes(*word).count_ones()).sum();
        (in_words + rest.iter().map(|byte| byte.count_ones()).sum::<u32>()) as usize
    }

    pub fn blocks_total(&self) -> usize {
        self.parts.last().map_or(0, |part| part.first_block + part.blocks.len())
    }

    /// For [`Coverage::restore`]: a tag, and a bit for each block.
    pub fn save(&self) -> Vec<u8> {
        [&self.tag()[..], &self.hit].concat()
    }

    /// The functions that have a symbol. It takes seconds: all names are demangled.
    pub fn by_function(&self) -> Vec<FunctionCoverage> {
        let mut all = Vec::new();
        for part in &self.parts {
            let Ok(elf) = Elf::open(&part.module.path) else { continue };
            for function in elf.functions().unwrap_or_default() {
                let before = |address| part.blocks.partition_point(|&block| u64::from(block) < address);
                let number = |address| (part.first_block + before(address)) as BlockId;
                let blocks = number(function.addresses.start)..number(function.addresses.end);
                all.extend(elf.text_at(function.name_at).ok().map(|name| {
                    FunctionCoverage {
                        name: demangle(&name),
                        source: function
                            .source_at
                            .and_then(|at| elf.text_at(at).ok())
                            .filter(|source| !source.is_empty()),
                        hit: blocks.clone().filter(|&block| self.is_hit(block as usize)).count() as u32,
                        blocks,
                    }
                }));
            }
        }
        all
    }

    /// Tells a new server where the image of each of its modules is.
    pub(super) fn offer(&self, channel: &Channel, modules: &[Module]) -> Result<()> {
        for part in &self.parts {
            let same = |module: &Module| {
                module.path == part.module.path && module.code_start == part.module.code_start
            };
            let index =
                modules.iter().position(same).context("the target loaded other libraries than before")?;
            channel.cover(index, &self.image, part.image_at)?;
        }
        Ok(())
    }

    /// From now on, every run lists which of these blocks it reached, and not only the first run to reach them.
    /// Each costs a trap in every case that reaches it. They take the place of those watched before.
    pub fn watch(&mut self, blocks: impl IntoIterator<Item = BlockId>) -> Result<()> {
        self.watched = blocks.into_iter().collect();
        self.plant_all()
    }

    pub(super) fn is_watching(&self) -> bool {
        !self.watched.is_empty()
    }

    pub(super) fn is_of(&self, tool: &Tool) -> bool {
        self.fingerprint == tool.fingerprint()
    }

    /// Records breakpoints that the target has reached, and has removed itself. Gives the blocks that are new, and
    /// those that are watched.
    pub(super) fn note_hits(&mut self, places: &[u32]) -> (Vec<BlockId>, Vec<BlockId>) {
        let (mut new, mut watched) = (Vec::new(), Vec::new());
        for &place in places {
            let Some(block) = self.block_at(place) else { continue };
            if !self.is_hit(block as usize) {
                self.hit[block as usize / 8] |= 1 << (block % 8);
                new.push(block);
            }
            if self.watched.contains(&block) {
                watched.push(block);
            }
        }
        (new, watched)
    }

    /// Records all the breakpoints of a batch, those between its cases too, and puts back those that are watched.
    pub(super) fn end_batch(&mut self, places: &[u32]) -> Result<()> {
        self.note_hits(places);
        for &place in places {
            if self.is_watching() && self.block_at(place).is_some_and(|block| self.watched.contains(&block)) {
                self.image.write_all_at(&[BREAKPOINT], place.into())?;
            }
        }
        Ok(())
    }

    fn block_at(&self, place: u32) -> Option<BlockId> {
        let part = self.parts.iter().rfind(|part| part.image_at <= u64::from(place))?;
        let address = u64::from(place) - part.image_at + part.module.code_start;
        Some((part.first_block + part.blocks.binary_search(&(address as u32)).ok()?) as BlockId)
    }

    /// Marks as hit, too, the blocks in what [`Coverage::save`] gave for the same build.
    pub fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let bits = saved.strip_prefix(&self.tag()).filter(|bits| bits.len() == self.hit.len());
        let bits = bits.context("the saved coverage is of another target")?;
        if bits.iter().zip(&self.hit).all(|(saved, ours)| saved & !ours == 0) {
            return Ok(());
        }
        self.hit.iter_mut().zip(bits).for_each(|(ours, saved)| *ours |= saved);
        self.plant_all()
    }

    fn plant_all(&self) -> Result<()> {
        self.parts.iter().try_for_each(|part| self.plant(part, &Elf::open(&part.module.path)?))
    }

    /// Writes the module's code to the image, with a breakpoint on each block that is watched or not yet hit.
    fn plant(&self, part: &Part, elf: &Elf) -> Result<()> {
        let Module { code_start, code_size, .. } = part.module;
        let mut buffer = vec![0; HUGE_PAGE as usize];
        let mut blocks =
            part.blocks.iter().map(|&block| u64::from(block) - code_start).zip(part.first_block..).peekable();
        for start in (0..code_size).step_by(buffer.len()) {
            let end = code_size.min(start + HUGE_PAGE);
            let code = &mut buffer[..(end - start) as usize];
            elf.load(code_start + start, code)?;
            while let Some((at, block)) = blocks.next_if(|&(at, _)| at < end) {
                if !self.is_hit(block) || self.watched.contains(&(block as BlockId)) {
                    code[(at - start) as usize] = BREAKPOINT;
                }
            }
            self.image.write_all_at(code, part.image_at + start)?;
        }
        Ok(())
    }

    fn is_hit(&self, block: usize) -> bool {
        self.hit[block / 8] & (1 << (block % 8)) != 0
    }

    fn tag(&self) -> [u8; 8] {
        xxh3_64(self.fingerprint.as_bytes()).to_le_bytes()
    }
}
