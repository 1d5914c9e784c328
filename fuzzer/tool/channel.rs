//! The memory shared with the preloaded library. The layout mirrors `preload/preload.h`; the build checks that.

use std::{
    fs::File,
    mem::offset_of,
    ops::Range,
    os::{fd::AsRawFd, unix::fs::FileExt},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use nix::sys::memfd::{MFdFlags, memfd_create};

use super::{
    outcome::{Ending, Limits, Run},
    preloads::Checkpoint,
};

pub const MAX_CASES: usize = 256;
pub const INPUT_SIZE: usize = 32 << 20;
pub const MAX_CHECKPOINTS: usize = 64;
const CHECKPOINT_CAPACITY: usize = 24 << 10;
pub const END_MARKER: &str = "// mlirfuzz: end of case";
const MAX_PROLOGUE: usize = 512;
const MAX_FRAMES: usize = 256;
const MAX_MODULES: usize = 1024;
const MAX_HITS: usize = 16 << 20;
const OUTPUT_SIZE: usize = 32 << 20;
// The values of `Record::ending`.
const FINISHED: u64 = 1;
const EXITED: u64 = 2;
const SIGNALLED: u64 = 3;
const TIMED_OUT: u64 = 4;

include!(concat!(env!("OUT_DIR"), "/layout.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Mode {
    /// One ordinary run, of which the library only records the end.
    Watch,
    /// Many cases to a worker, whose memory is restored after each.
    Snapshot,
    /// A fork for each case, for targets whose memory cannot be restored.
    Fork,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    mode: u64,
    cpu_microseconds: u64,
    case_count: u64,
    done_count: u64,
    module_count: u64,
    hit_count: u64,
    image_path: [u8; 64],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Record {
    input_at: u64,
    input_size: u64,
    checkpoint: u64,
    first_column: u64,
    prologue: [u8; MAX_PROLOGUE],
    stdout_at: u64,
    stdout_size: u64,
    stderr_at: u64,
    stderr_size: u64,
    stdout_overflowed: u64,
    ending: u64,
    code: u64,
    first_hit: u64,
    hit_count: u64,
    nanoseconds: u64,
    frame_count: u64,
    frames: [u64; MAX_FRAMES],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ModuleEntry {
    base: u64,
    code_start: u64,
    code_size: u64,
    covered: u64,
    image_at: u64,
    path: [u8; 1024],
}

#[repr(C)]
struct Layout {
    header: Header,
    records: [Record; MAX_CASES],
    modules: [ModuleEntry; MAX_MODULES],
    hits: [u32; MAX_HITS],
    input: [u8; INPUT_SIZE],
    output: [u8; OUTPUT_SIZE],
}

/// An executable segment of a file that the target has loaded.
#[derive(Clone, Debug)]
pub struct Module {
    pub path: Arc<str>,
    /// What the loader added to the file's addresses.
    pub base: u64,
    pub code_start: u64,
    pub code_size: u64,
}

/// What the library recorded of a case. `run` lacks its outcome, frames and blocks.
pub struct Report {
    pub run: Run,
    pub ending: Option<Ending>,
    pub addresses: Vec<u64>,
    pub stdout_overflowed: bool,
    /// Its part of what [`Channel::take_hits`] gives.
    pub hits: Range<usize>,
    /// If the case started at a checkpoint, the target saw it as part of one line, from this column on.
    pub first_column: Option<usize>,
}

/// A file in memory, which vanishes with the last process that holds it.
pub fn memory_file() -> Result<File> {
    Ok(memfd_create("mlirfuzz", MFdFlags::MFD_CLOEXEC).context("cannot create a file in memory")?.into())
}

/// The path by which a target opens one of our files. Launcher scripts do not pass descriptors on.
pub fn path_for_target(file: &File) -> String {
    format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd())
}

/// Accessed by reads and writes, not by a mapping: a broken target may scribble on it at any time.
pub struct Channel {
    file: File,
}

impl Channel {
    pub fn new(mode: Mode, limits: Limits) -> Result<Self> {
        let channel = Self { file: memory_file()? };
        channel.file.set_len(size_of::<Layout>() as u64)?;
        channel.write(offset_of!(Header, mode), &[mode as u64])?;
        channel.set_time_limit(limits.time)?;
        Ok(channel)
    }

    pub fn path(&self) -> String {
        path_for_target(&self.file)
    }

    pub fn set_time_limit(&self, time: Duration) -> Result<()> {
        let microseconds = u64::try_from(time.as_micros()).unwrap_or(u64::MAX).max(1);
        self.write(offset_of!(Header, cpu_microseconds), &[microseconds])
    }

    /// Offers as many of `cases` as fit, each followed by the end marker.
    pub fn submit(
        &self,
        cases: &[&[u8]],
        mut checkpoint_for: impl FnMut(&[u8]) -> Option<Checkpoint>,
    ) -> Result<()> {
        let (mut input, mut records) = (Vec::new(), Vec::new());
        for case in cases.iter().take(MAX_CASES) {
            let start = input.len();
            // The target takes the marker for one only if something follows it.
            for part in [case, &b"\n"[..], END_MARKER.as_bytes(), b"\n\n"] {
                input.extend_from_slice(part);
            }
            if input.len() > INPUT_SIZE {
                input.truncate(start);
                break;
            }
            let mut record = Record {
                input_at: start as u64,
                input_size: (input.len() - start) as u64,
                ..Record::zeroed()
            };
            if case.len() < CHECKPOINT_CAPACITY
                && let Some(Checkpoint { slot, prologue }) = checkpoint_for(case)
            {
                record.checkpoint = slot as u64 + 1;
                record.prologue[..prologue.len()].copy_from_slice(prologue.as_bytes());
            }
            records.push(record);
        }
        self.write(offset_of!(Layout, input), &input)?;
        self.write(offset_of!(Layout, records), &records)?;
        self.write(offset_of!(Header, case_count), &[records.len() as u64, 0])
    }

    pub fn done_count(&self) -> Result<usize> {
        Ok(self.count(offset_of!(Header, done_count))?.min(MAX_CASES))
    }

    pub fn reports(&self, count: usize) -> Result<Vec<Report>> {
        let output = |at: u64, size: u64| -> Result<Vec<u8>> {
            let at = (at as usize).min(OUTPUT_SIZE);
            self.read(offset_of!(Layout, output) + at, (size as usize).min(OUTPUT_SIZE - at))
        };
        let report = |record: &Record| {
            Ok(Report {
                run: Run {
                    stdout: output(record.stdout_at, record.stdout_size)?,
                    stderr: String::from_utf8_lossy(&output(record.stderr_at, record.stderr_size)?).into(),
                    time: Duration::from_nanos(record.nanoseconds),
                    ..Run::default()
                },
                ending: match record.ending {
                    FINISHED => Some(Ending::Finished),
                    EXITED => Some(Ending::Exited(record.code as i32)),
                    SIGNALLED => Some(Ending::Signalled(record.code as i32)),
                    TIMED_OUT => Some(Ending::TimedOut),
                    _ => None,
                },
                hits: record.first_hit as usize..record.first_hit.saturating_add(record.hit_count) as usize,
                addresses: record.frames.iter().take(record.frame_count as usize).copied().collect(),
                stdout_overflowed: record.stdout_overflowed != 0,
                first_column: Some(record.first_column as usize).filter(|&column| column != 0),
            })
        };
        self.read(offset_of!(Layout, records), count)?.iter().map(report).collect()
    }

    /// Empty until the target has read its input with the library loaded.
    pub fn modules(&self) -> Result<Vec<Module>> {
        let count = self.count(offset_of!(Header, module_count))?.min(MAX_MODULES);
        let module = |entry: &ModuleEntry| Module {
            path: String::from_utf8_lossy(entry.path.split(|&byte| byte == 0).next().unwrap_or_default())
                .into(),
            base: entry.base,
            code_start: entry.code_start,
            code_size: entry.code_size,
        };
        Ok(self.read(offset_of!(Layout, modules), count)?.iter().map(module).collect())
    }

    /// Has the library replace the code of module number `index` by that at `image_at` in `image`.
    pub fn cover(&self, index: usize, image: &File, image_at: u64) -> Result<()> {
        self.write(offset_of!(Header, image_path), path_for_target(image).as_bytes())?;
        let entry = offset_of!(Layout, modules) + index * size_of::<ModuleEntry>();
        self.write(entry + offset_of!(ModuleEntry, covered), &[1, image_at])
    }

    /// The places in the image whose breakpoints were reached since the last call.
    pub fn take_hits(&self) -> Result<Vec<u32>> {
        let count = self.count(offset_of!(Header, hit_count))?.min(MAX_HITS);
        self.write(offset_of!(Header, hit_count), &[0u64])?;
        self.read(offset_of!(Layout, hits), count)
    }

    fn count(&self, at: usize) -> Result<usize> {
        Ok(self.read::<u64>(at, 1)?[0] as usize)
    }

    fn read<T: Pod>(&self, at: usize, count: usize) -> Result<Vec<T>> {
        let mut items = vec![T::zeroed(); count];
        self.file.read_exact_at(bytemuck::cast_slice_mut(&mut items), at as u64)?;
        Ok(items)
    }

    fn write<T: Pod>(&self, at: usize, items: &[T]) -> Result<()> {
        Ok(self.file.write_all_at(bytemuck::cast_slice(items), at as u64)?)
    }
}
