//! Measures, in CPU time, how fast programs are parsed and printed and the shipped tables are loaded.
//!
//! `scripts/bench-parser [FILE..]`, where each file is a program in generic form.

use std::hint::black_box;

use anyhow::Result;
use mlirfuzz::generate::{Generator, Settings};
use mlirfuzz::grammar::Grammar;
use mlirfuzz::ir::{Program, read_text};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// As in the `mlirfuzz` binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ROUNDS: usize = 9;

/// The median seconds that `work` takes, with dropping what it makes.
fn seconds<T>(work: impl Fn() -> Result<T>) -> Result<f64> {
    let now = || getrusage(UsageWho::RUSAGE_SELF).map(|used| used.user_time() + used.system_time());
    let round = |_| {
        let start = now()?;
        black_box(work()?);
        Ok((now()? - start).num_microseconds())
    };
    let mut times = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
    times.sort_unstable();
    Ok(times[ROUNDS / 2] as f64 / 1e6)
}

fn measure(name: &str, texts: &[String]) -> Result<()> {
    let megabytes = texts.iter().map(String::len).sum::<usize>() as f64 / 1e6;
    let parsing =
        seconds(|| texts.iter().try_for_each(|text| Program::parse(text).map(black_box).map(drop)))?;
    let programs = texts.iter().map(|text| Program::parse(text)).collect::<Result<Vec<_>>>()?;
    let printing = seconds(|| Ok(programs.iter().map(|program| program.to_string().len()).sum::<usize>()))?;
    let (parsed, printed) = (megabytes / parsing, megabytes / printing);
    println!("{name}, {megabytes:.2} MB: parsed at {parsed:.0} MB/s, printed at {printed:.0} MB/s");
    Ok(())
}

fn main() -> Result<()> {
    let grammar = Grammar::load(&[])?;
    let (ops, rules) = (grammar.declarations.len(), grammar.rules().len());
    println!("{ops} ops and {rules} rules load in {:.0} ms", 1e3 * seconds(|| Grammar::load(&[]))?);
    let generator = Generator::new(grammar.into(), Settings::default(), None)?;
    let texts = Vec::from_iter((0..10_000).map(|seed| generator.case_from_seed(seed).program.to_string()));
    measure("10000 default programs, one by one", &texts)?;
    for count in [100, 1_000, 10_000] {
        measure(&format!("{count} in one file"), &[texts[..count].concat()])?;
    }
    for path in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        measure(&path, &[read_text(path.as_ref())?])?;
    }
    Ok(())
}
