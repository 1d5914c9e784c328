//! Finding table files, and cutting them into items.

use super::expr::Place;
use crate::ir::read_text;
use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

static SHIPPED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/grammars");

/// The newest version of the table language.
pub const FORMAT: i64 = 1;

/// File endings in the order of loading: what is written comes after, and so overrides, what is imported.
const ENDINGS: [&str; 3] = ["ops", "rules", "learned"];

/// One table file.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: Cow<'static, str>,
    pub shipped: bool,
}

/// A line that starts in column 0, with the indented lines under it.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub keyword: &'a str,
    /// All that follows the keyword.
    pub text: &'a str,
    pub source: &'a Source,
    pub place: Place,
}

fn stage(path: &Path) -> Option<usize> {
    ENDINGS.iter().position(|ending| path.extension().is_some_and(|found| found == *ending))
}

impl Source {
    /// The shipped tables and those under `dirs`; a later file replaces an earlier one of the same name.
    pub fn gather(dirs: &[PathBuf]) -> Result<Vec<Self>> {
        let mut sources: Vec<Self> = (SHIPPED.files().filter(|file| stage(file.path()).is_some()))
            .map(|file| Self {
                path: file.path().into(),
                text: String::from_utf8_lossy(file.contents()),
                shipped: true,
            })
            .collect();
        for dir in dirs {
            let mut found = Vec::new();
            for entry in walkdir::WalkDir::new(dir).sort_by_file_name() {
                let path =
                    entry.with_context(|| format!("cannot read tables in {}", dir.display()))?.into_path();
                if stage(&path).is_some() && path.is_file() {
                    found.push(Self { text: read_text(&path)?.into(), path, shipped: false });
                }
            }
            ensure!(!found.is_empty(), "{} holds no .ops, .rules or .learned file", dir.display());
            sources.retain(|old| found.iter().all(|new| new.path.file_name() != old.path.file_name()));
            sources.extend(found);
        }
        sources.sort_by_key(|source| stage(&source.path));
        Ok(sources)
    }

    /// The file's name up to its first `.` or `-`.
    pub fn dialect(&self) -> &str {
        let name = self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        name.split(['.', '-']).next().unwrap_or_default()
    }

    pub(super) fn is_imported(&self) -> bool {
        stage(&self.path) == Some(0)
    }

    pub(super) fn items(&self, file: u32) -> Result<Vec<Item<'_>>> {
        let (mut starts, mut offset) = (Vec::new(), 0);
        for (line, text) in (1..).zip(self.text.split_inclusive('\n')) {
            let blank = || text.trim().is_empty() || text.trim_start().starts_with("//");
            if !text.starts_with([' ', '\t', '}', ')', ']']) && !blank() {
                starts.push((offset, line));
            }
            let path = self.path.display();
            ensure!(
                !starts.is_empty() || blank(),
                "{path}:{line}: this line is indented, but belongs to no item"
            );
            offset += text.len();
        }
        let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([offset]);
        let item = |(&(start, line), end)| {
            let whole: &str = &self.text[start..end];
            let (keyword, text) = whole.split_at(whole.find(char::is_whitespace).unwrap_or(whole.len()));
            Item { keyword, text, source: self, place: Place { file, line } }
        };
        Ok(starts.iter().zip(ends).map(item).collect())
    }
}

impl<'a> Item<'a> {
    /// The name that the item defines.
    pub fn name(&self) -> &'a str {
        self.text
            .trim_start()
            .split(|c: char| c.is_whitespace() || c == '(' || c == '=')
            .next()
            .unwrap_or_default()
    }
}
