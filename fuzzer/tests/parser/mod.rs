//! The parsers of programs, pipelines and tables.

mod limits;
mod mangled;
mod round_trip;
mod tables;
mod upstream;

use mlirfuzz::grammar::{Grammar, Source};

/// Loads one table, named `d.rules`, with no other.
fn load_table(text: &str) -> Result<Grammar, String> {
    let source = Source { path: "d.rules".into(), text: text.to_string().into(), shipped: false };
    Grammar::from_sources(&[source]).map_err(|error| format!("{error:#}"))
}
