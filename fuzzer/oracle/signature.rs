//! The identity of a bug.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::crash::{Crash, symbol::short_name};
use super::{ORACLES, Oracle};
use crate::support::text::one_line;

const FOLDER_WORDS_CHARS: usize = 80;

/// How a tool failed. Each oracle defines its own kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    name: &'static str,
    /// Kinds of one family are one bug, seen under different limits.
    family: &'static str,
    /// Whether it may well depend on what memory happens to hold.
    pub is_chancy: bool,
    /// What a build needs to show it.
    pub needs_assertions: bool,
    pub needs_sanitizer: bool,
}

impl Kind {
    pub(super) const fn new(name: &'static str) -> Kind {
        Kind { name, family: name, is_chancy: false, needs_assertions: false, needs_sanitizer: false }
    }

    pub(super) const fn in_family_of(self, other: Kind) -> Kind {
        Kind { family: other.family, ..self }
    }

    pub(super) const fn chancy(self) -> Kind {
        Kind { is_chancy: true, ..self }
    }

    pub(super) const fn of_assertions(self) -> Kind {
        Kind { needs_assertions: true, ..self }
    }

    pub(super) const fn of_sanitizers(self) -> Kind {
        Kind { needs_sanitizer: true, ..self }
    }

    pub fn all() -> impl Iterator<Item = Kind> {
        ORACLES.iter().flat_map(|oracle| oracle.kinds()).copied()
    }

    pub fn named(name: &str) -> Option<Kind> {
        Kind::all().find(|kind| kind.name == name)
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    pub fn oracle(self) -> &'static dyn Oracle {
        *ORACLES.iter().find(|oracle| oracle.kinds().contains(&self)).expect("an oracle lists its own kinds")
    }

    /// Crashes go under `crashes/`, the rest under `findings/`.
    pub fn is_crash(self) -> bool {
        Crash.kinds().contains(&self)
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Kind, D::Error> {
        let name = String::deserialize(deserializer)?;
        Kind::named(&name).ok_or_else(|| serde::de::Error::custom(format!("unknown kind `{name}`")))
    }
}

/// What failed and in whose code. It holds no path, line number or template argument, and an address only where
/// the tool has no symbols.
///
/// Two failures are one bug if their signatures are equal. That is the only identity that there is: folders,
/// reduction, rechecks, `replay` and `--known` all go by it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signature {
    pub kind: Kind,
    /// The first function on the stack that is not shared plumbing; for a finding, the pass or op at fault.
    pub place: String,
    /// The asserted condition, the error message or the signal.
    pub message: String,
    /// The function that holds the assertion, or the file that holds the `llvm_unreachable`.
    pub site: String,
}

impl Signature {
    /// A signature without a site. `message` must be free of the input's particulars.
    pub fn new(kind: Kind, place: &str, message: &str) -> Signature {
        Signature { kind, place: place.into(), message: message.into(), site: String::new() }
    }

    fn identity(&self) -> [&str; 4] {
        [self.kind.family, &self.place, &self.message, &self.site]
    }

    /// The place for people: without the namespace that nearly everything is in.
    pub fn short_place(&self) -> &str {
        short_name(&self.place)
    }

    /// What went wrong, without the place.
    pub fn summary(&self) -> String {
        self.kind.oracle().summary(self)
    }

    /// The kind in words, and the message if there is one.
    pub(super) fn plain_summary(&self) -> String {
        let words = self.kind.name.replace('-', " ");
        if self.message.is_empty() { words } else { format!("{words} \"{}\"", self.message) }
    }

    /// A readable name that is safe in any file system and shell, and that no other bug has.
    pub fn folder_name(&self) -> String {
        let text = format!("{} {}", self.short_place(), self.summary());
        let words =
            text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let mut name = words.collect::<Vec<_>>().join("-");
        if name.len() > FOLDER_WORDS_CHARS {
            name.truncate(name[..FOLDER_WORDS_CHARS].rfind('-').unwrap_or(FOLDER_WORDS_CHARS));
        }
        let whole = [self.kind.name, &self.place, &self.message, &self.site].join("\n");
        format!("{name}-{:08x}", xxh3_64(whole.as_bytes()) as u32)
    }

    /// The names that this bug's folder may have, whichever kind of its family was seen first.
    pub fn folder_names(&self) -> impl Iterator<Item = String> {
        let family = Kind::all().filter(|kind| kind.family == self.kind.family);
        family.map(|kind| Signature { kind, ..self.clone() }.folder_name())
    }
}

impl PartialEq for Signature {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Signature {}

impl Hash for Signature {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}

impl Ord for Signature {
    fn cmp(&self, other: &Self) -> Ordering {
        self.identity().cmp(&other.identity())
    }
}

impl PartialOrd for Signature {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&one_line(&format!("{}{}", self.summary(), super::mention("in", self))))
    }
}
