//! `mlirfuzz grammar check`.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::cli::options::{GrammarOptions, TargetOptions};
use crate::cli::output::{Status, print, printable};
use crate::fit::{Trial, Trials};
use crate::grammar::{Grammar, Rule, fits, suggestion};
use crate::ir::Name;
use crate::support::text::shorten;

const EXAMPLES: &str = "\
Examples:
  mlirfuzz grammar check                                     a line for each dialect
  mlirfuzz grammar check --grammar tables --dialects mine    each weak rule of one, with its rejections
  mlirfuzz grammar check --rules 'vector.transfer_*' --show  with a rejected program for each";

const MESSAGE_LENGTH: usize = 200;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Check these dialects, rule by rule
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    dialects: Vec<String>,
    /// Check the rules of these ops, with * for any text
    #[arg(long, value_name = "OPS", value_delimiter = ',')]
    rules: Vec<String>,
    /// How many instances of each rule to build
    #[arg(long, value_name = "N", default_value_t = 24, value_parser = clap::value_parser!(u64).range(1..=2_000))]
    tries: u64,
    /// Print a rejected program for each weak rule
    #[arg(long)]
    show: bool,
    #[command(flatten)]
    tables: GrammarOptions,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let (grammar, target) = (args.tables.load()?, args.target.open()?);
    for name in &args.dialects {
        let near = suggestion(name, grammar.dialects.iter().map(|dialect| &*dialect.name));
        ensure!(grammar.dialect_index(name).is_some(), "no table describes a dialect `{name}`{near}");
    }
    let is_wanted = |rule: &Rule| {
        (args.dialects.is_empty() || args.dialects.iter().any(|name| **name == *rule.dialect))
            && (args.rules.is_empty() || args.rules.iter().any(|ops| fits(ops, &rule.op) || *ops == rule.key))
    };
    let mut trials = Trials::of(&grammar, &target)?;
    let mut planned = trials.plan(is_wanted);
    ensure!(!planned.is_empty(), "no such rule can be tried on this target");
    print(&format!(
        "{:<16}{:>6}{:>10}{:>10}  commonest rejection\n",
        "dialect", "ops", "verified", "accepted"
    ))?;
    let dialect_of = |trial: &Trial| &grammar.rules()[trial.rule].dialect;
    let mut totals = (0, 0);
    for of_dialect in planned.chunk_by_mut(|a, b| dialect_of(a) == dialect_of(b)) {
        trials.run(&mut *of_dialect, 0..args.tries)?;
        let dialect = dialect_of(&of_dialect[0]);
        let names = grammar
            .declarations
            .iter()
            .map(|op| &op.name)
            .chain(of_dialect.iter().flat_map(|trial| &trial.ops));
        let known: BTreeSet<&Name> = names.filter(|name| name.split('.').next() == Some(dialect)).collect();
        let missing: Vec<&str> = known
            .iter()
            .filter(|name| of_dialect.iter().all(|trial| !trial.ops.contains(**name)))
            .map(|name| &***name)
            .collect();
        totals = (totals.0 + known.len(), totals.1 + known.len() - missing.len());
        let mut text = overview(dialect, known.len(), missing.len(), of_dialect);
        if !args.dialects.is_empty() || !args.rules.is_empty() {
            of_dialect.iter().for_each(|trial| text += &weaknesses(&grammar, trial, args.show));
            if args.rules.is_empty() && !missing.is_empty() {
                text += &format!("  never verified: {}\n", missing.join(" "));
            }
        }
        print(&printable(&text))?;
    }
    print(&format!("{:<16}{:>6}{:>10}\n", "all", totals.0, totals.1))?;
    Ok(Status::Done)
}

fn overview(dialect: &str, known: usize, missing: usize, trials: &[Trial]) -> String {
    let accepted: u32 = trials.iter().map(|trial| trial.accepted).sum();
    let share = 100 * u64::from(accepted)
        / u64::from(accepted + trials.iter().map(Trial::rejected).sum::<u32>()).max(1);
    let commonest = trials.iter().flat_map(|trial| &trial.rejections).max_by_key(|(_, (count, _))| *count);
    let commonest = commonest.map(|(message, _)| shorten(message, MESSAGE_LENGTH / 2)).unwrap_or_default();
    format!("{dialect:<16}{known:>6}{:>10}{share:>9}%  {commonest}\n", known - missing)
}

/// Nothing for a rule that is always accepted and mostly comes through.
fn weaknesses(grammar: &Grammar, trial: &Trial, show: bool) -> String {
    let (rejected, failed) = (trial.rejected(), trial.failures.values().sum::<u32>());
    if rejected == 0
        && (failed < trial.accepted || grammar.rules()[trial.rule].is_offer() && trial.accepted > 0)
    {
        return String::new();
    }
    let key = &grammar.rules()[trial.rule].key;
    let mut text = format!("  {key}: {} accepted, {rejected} rejected, {failed} given up\n", trial.accepted);
    let mut rejections: Vec<_> = trial.rejections.iter().collect();
    rejections.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
    for (message, (count, _)) in rejections.iter().take(2) {
        let _ = writeln!(text, "    {count:>3} {}", shorten(message, MESSAGE_LENGTH));
    }
    if let Some((reason, count)) =
        trial.failures.iter().max_by_key(|(_, count)| **count).filter(|_| failed >= trial.accepted)
    {
        let _ = writeln!(text, "    {count:>3} gave up: {reason}");
    }
    text.extend(rejections.first().filter(|_| show).map(|(_, (_, program))| program.to_string()));
    text
}
