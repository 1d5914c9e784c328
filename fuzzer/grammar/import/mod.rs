//! Turns TableGen definitions into `.ops` tables. Only facts are kept: no prose and no C++.

mod attributes;
mod catalog;
mod enums;
mod formats;
mod leaves;
mod ops;
mod pattern;
mod records;
mod table;
mod traits;
mod types;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use catalog::Catalog;
use records::Records;
use table::{Table, Writer};

/// The table of one dialect.
#[derive(Debug)]
pub struct Imported {
    pub dialect: String,
    pub op_count: usize,
    pub text: String,
}

/// Imports every dialect that has ops in `files`, or types or attributes written in one of them.
pub fn import(tblgen: &Path, files: &[PathBuf], include_dirs: &[PathBuf]) -> Result<Vec<Imported>> {
    let sources: Vec<Records> =
        files.iter().map(|file| run_tblgen(tblgen, file, include_dirs)).collect::<Result<_>>()?;
    let catalog = Catalog::new(&sources);
    let mut tables = BTreeMap::<&str, Table>::new();
    for (records, file) in sources.iter().zip(files) {
        let file_name = file.file_name().unwrap_or_default().to_string_lossy();
        let own = records.instances("AttrOrTypeDef").filter(|def| def.file() == file_name);
        for record in records.instances("Op").chain(own) {
            let dialect = record.dialect();
            ensure!(is_plain_name(dialect), "{}: {dialect:?} is not a dialect name", file.display());
            tables.entry(dialect).or_default();
        }
    }
    ensure!(!tables.is_empty(), "these files define no ops, types or attributes");
    for records in &sources {
        for record in records.instances("AttrOrTypeDef").chain(records.instances("Op")) {
            if let Some(table) = tables.get_mut(record.dialect()) {
                Writer { catalog: &catalog, table }.add(record);
            }
        }
    }
    let finish = |(dialect, table): (&str, Table)| Imported {
        dialect: dialect.to_string(),
        op_count: table.op_count(),
        text: table.to_string(),
    };
    Ok(tables.into_iter().map(finish).collect())
}

/// A dialect's name becomes a file name.
fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn run_tblgen(tblgen: &Path, file: &Path, include_dirs: &[PathBuf]) -> Result<Records> {
    let text = crate::ir::read_text(file)?;
    // TableGen refuses a byte-order mark, so it reads a cleaned copy under the same name.
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join(file.file_name().unwrap_or_default());
    std::fs::write(&copy, text)?;
    let beside = std::path::absolute(file)?.with_file_name("");
    let mut command = Command::new(tblgen);
    command.arg("--dump-json").arg(&copy).stdin(Stdio::null());
    for dir in include_dirs.iter().chain([&beside]) {
        command.arg("-I").arg(dir);
    }
    let output = command
        .output()
        .with_context(|| format!("cannot run {}; name an llvm-tblgen with --tblgen", tblgen.display()))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let error = stderr.lines().find(|line| line.contains("error")).unwrap_or("no message");
        let error = error.replace(&*copy.to_string_lossy(), &file.to_string_lossy());
        anyhow::bail!("TableGen refused {}: {}", file.display(), error.replace(char::is_control, " "));
    }
    Records::parse(&output.stdout).with_context(|| format!("{} did not print JSON", tblgen.display()))
}
