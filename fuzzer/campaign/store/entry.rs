//! What is remembered of a corpus file.

use serde::{Deserialize, Serialize};

/// Why a case is in the corpus. Its file name starts with this, so that the folder alone tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    /// It was the first to reach some blocks.
    Blocks,
    /// It reached new blocks, and then crashed or hit a limit. It is never mutated.
    Fatal,
    /// It is a seed, or a pass did something new to it. Only these are culled.
    Effect,
}

impl Kind {
    pub const ALL: [Kind; 3] = [Kind::Blocks, Kind::Fatal, Kind::Effect];

    pub fn file_name(self, hash: u64) -> String {
        let prefix = match self {
            Kind::Blocks => "blocks",
            Kind::Fatal => "fatal",
            Kind::Effect => "effect",
        };
        format!("{prefix}-{hash:016x}.mlir")
    }

    /// The inverse of [`Self::file_name`].
    pub fn of_file(name: &str) -> Option<(Kind, u64)> {
        let hash = u64::from_str_radix(name.strip_suffix(".mlir")?.split_once('-')?.1, 16).ok()?;
        Kind::ALL.into_iter().find(|kind| kind.file_name(hash) == name).map(|kind| (kind, hash))
    }
}

/// How the cases that were made from an entry fared.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Offspring {
    pub runs: u32,
    /// How many reached new blocks.
    pub with_blocks: u32,
    pub new_bugs: u32,
    pub known_bugs: u32,
    /// How many ran out of time or memory.
    pub wasted: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Of the case's input.
    pub hash: u64,
    pub kind: Kind,
    pub bytes: u32,
    pub verifies: bool,
    pub new_blocks: u32,
    pub offspring: Offspring,
    /// Its blocks may be missing from the saved coverage, so it must run again.
    pub stale: bool,
}

libafl_bolts::impl_serdeany!(Entry);

impl Entry {
    /// The entry for a file that no checkpoint knows.
    pub fn unknown(kind: Kind, hash: u64, bytes: u32) -> Self {
        Self {
            hash,
            kind,
            bytes,
            verifies: true,
            new_blocks: 0,
            offspring: Offspring::default(),
            stale: true,
        }
    }

    pub fn file_name(&self) -> String {
        self.kind.file_name(self.hash)
    }

    /// Takes in another run of the same case. Reaching nothing new then says nothing: the blocks may
    /// have been saved already.
    pub fn update(&mut self, again: &Entry) {
        self.kind = match (self.kind, again.kind) {
            (Kind::Blocks | Kind::Fatal, Kind::Effect) => Kind::Blocks,
            (_, kind) => kind,
        };
        self.verifies = again.verifies;
        self.new_blocks = self.new_blocks.max(again.new_blocks);
        self.stale = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_file_names_are_read_back() {
        for kind in Kind::ALL {
            assert_eq!(Kind::of_file(&kind.file_name(0xbeef)), Some((kind, 0xbeef)));
        }
        for name in ["blocks-beef.mlir", "mine-000000000000beef.mlir", "blocks-000000000000beef.txt"] {
            assert_eq!(Kind::of_file(name), None);
        }
    }

    #[test]
    fn an_entry_with_blocks_never_becomes_cullable() {
        let mut entry = Entry::unknown(Kind::Fatal, 1, 10);
        entry.update(&Entry::unknown(Kind::Effect, 1, 10));
        assert_eq!((entry.kind, entry.stale), (Kind::Blocks, false));
    }
}
