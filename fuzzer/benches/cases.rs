//! Measures default cases on a target: how many verify, which ops they reach, which dialects they hold, and how fast they run.
//!
//! `scripts/bench-cases [FIRST_SEED [COUNT [TABLES]]]`

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;
use mlirfuzz::fit::generator_for;
use mlirfuzz::generate::Settings;
use mlirfuzz::grammar::Grammar;
use mlirfuzz::ir::{Case, Name, Op, Program, RawCase};
use mlirfuzz::support::text::shorten;
use mlirfuzz::tool::diagnostic::first_error;
use mlirfuzz::tool::{Limits, Runner, RunnerOptions, Target, opt};

const CENTRAL: [&str; 5] = ["tosa", "vector", "memref", "spirv", "llvm"];
const BATCH: usize = 100;
/// The cases that also run in a process each.
const SAMPLE: usize = 500;

/// Whether any op of the program is wanted.
fn has_op(program: &Program, is_wanted: impl Fn(&Op) -> bool) -> bool {
    let mut found = false;
    program.root.walk(&mut |op| found |= is_wanted(op));
    found
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let number = |at: usize, usual: u64| arguments.get(at).map_or(Ok(usual), |text| text.parse());
    let (first, count) = (number(0, 0)?, number(1, 20_000)?);
    let target = Target::open(None, &[], &|_| {})?;
    let grammar = Grammar::load(&Vec::from_iter(arguments.get(2).map(Into::into)))?;
    let generator = generator_for(grammar.into(), Settings::default(), &target, &|_| {})?;

    let limits = Limits { time: Duration::from_millis(150), ..Limits::default() };
    let mut runner =
        Runner::started(&target, RunnerOptions { limits, fork: true }, &opt::generic_step(), false)?;
    let (mut seen, mut rejections) = (BTreeSet::<Name>::new(), BTreeMap::<String, usize>::new());
    let (mut making, mut in_all) = (Duration::ZERO, Duration::ZERO);
    let (mut valid, mut ops, mut with_casts) = (0, 0, 0);
    let mut central = CENTRAL.map(|dialect| (dialect, 0));
    for seeds in Vec::from_iter(first..first + count).chunks(BATCH) {
        let started = Instant::now();
        let cases: Vec<Case> = seeds.iter().map(|&seed| generator.case_from_seed(seed)).collect();
        let texts: Vec<String> = cases.iter().map(Case::to_string).collect();
        making += started.elapsed();
        let runs = runner
            .run(&Vec::from_iter(texts.into_iter().map(|text| RawCase::new(text, [opt::generic_step()]))))?;
        in_all += started.elapsed();
        for (run, Case { program, .. }) in runs.iter().zip(&cases) {
            ops += program.op_count() as u64;
            for (dialect, programs) in &mut central {
                *programs += usize::from(has_op(program, |op| op.dialect() == *dialect));
            }
            with_casts +=
                usize::from(has_op(program, |op| &*op.name == "builtin.unrealized_conversion_cast"));
            if run.passes_began == Some(true) {
                valid += 1;
                program.root.walk(&mut |op| seen.extend([op.name.clone()]));
            } else {
                *rejections.entry(shorten(&first_error(&run.stderr), 60)).or_default() += 1;
            }
        }
    }

    println!("| dialect | ops in the tables | in programs that verify |\n|---|---|---|");
    for dialect in &generator.grammar().dialects {
        let is_own = |name: &&Name| name.split('.').next() == Some(&dialect.name);
        let known = generator.grammar().declarations.iter().map(|op| &op.name).filter(is_own).count();
        println!("| {} | {known} | {} |", dialect.name, seen.iter().filter(is_own).count());
    }
    let mut rejections = Vec::from_iter(rejections);
    rejections.sort_by_key(|(_, times)| std::cmp::Reverse(*times));
    rejections.iter().take(20).for_each(|(message, times)| println!("{times:>5} rejected: {message}"));
    let percent = |part: usize| 100.0 * part as f64 / count as f64;
    let version = &target.info().version;
    println!(
        "{version}: {:.1}% verify, with {} op kinds; {} ops each",
        percent(valid),
        seen.len(),
        ops / count
    );
    for (dialect, programs) in central {
        println!("{:.1}% have an op of {dialect}", percent(programs));
    }
    println!("{:.1}% have an unrealized cast", percent(with_casts));

    let sample: Vec<String> =
        (first..first + count).take(SAMPLE).map(|seed| generator.case_from_seed(seed).to_string()).collect();
    let started = Instant::now();
    for text in &sample {
        let mut process = (Command::new("timeout").arg("1").arg(target.path()).arg("--run-reproducer"))
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .current_dir(std::env::temp_dir())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        process.stdin.take().map(|mut input| input.write_all(text.as_bytes())).transpose()?;
        process.wait()?;
    }
    let (slow, fast) =
        (sample.len() as f64 / started.elapsed().as_secs_f64(), count as f64 / in_all.as_secs_f64());
    println!("{fast:.0} cases a second, against {slow:.1} with a process each: {:.1} times", fast / slow);
    println!("generating takes {:.1}% of the time", 100.0 * making.as_secs_f64() / in_all.as_secs_f64());
    Ok(())
}
