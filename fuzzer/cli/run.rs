//! `mlirfuzz run`.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::dashboard::{Dashboard, clock, holdings, pace};
use super::options::{CaseOptions, JobOptions, LimitOptions, TargetOptions, positive_duration};
use super::report::ranking;
use super::{Status, note, print};
use crate::campaign::{
    Count, Folder, Front, Part, Peers, Plan, Setup, Shift, Stats, Summary, run_node, supervise,
};
use crate::tool::{Limits, Target};
use crate::triage::text::count;
use crate::triage::{Known, html, rank};

const EXAMPLES: &str = "\
Examples:
  mlirfuzz run --out campaign --time 10m             ten minutes on all cores; the same command resumes
  mlirfuzz run --out mine --passes my-pass --seeds test/MyPass
  mlirfuzz run --out tonight --time 1h --known last-night --fail-on-new
  mlirfuzz run --out twice --seed 1 --runs 5000 --jobs 1   the same corpus and crashes each time";

/// A case usually takes a millisecond or two, so a slow one costs as much as a hundred others.
const CASE_TIME: Duration = Duration::from_millis(150);
/// Timeouts are some fifty times rarer than this on a release build.
const USUAL_RUNS_PER_TIMEOUT: u64 = 20;
const BUGS_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The campaign folder: a new or empty one, or that of a campaign to resume
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Stop after this long, such as 90s, 10m or 2h [default: at Ctrl-C]
    #[arg(long, value_parser = positive_duration)]
    time: Option<Duration>,
    /// Stop after this many cases
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    #[command(flatten)]
    jobs: JobOptions,
    /// Where the campaign's random choices start [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A file or folder of .mlir programs or lit tests to start from; may be repeated
    #[arg(long, value_name = "PATH")]
    seeds: Vec<PathBuf>,
    /// An earlier campaign, or reports or cases, whose bugs are not new; may be repeated
    #[arg(long, value_name = "PATH")]
    known: Vec<PathBuf>,
    /// Exit with status 1 if this run finds a bug that neither its folder nor --known held
    #[arg(long)]
    fail_on_new: bool,
    /// Let campaigns on other machines join on this port of loopback, through an SSH tunnel
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    listen: Option<u16>,
    /// Exchange cases with the campaign that listens on this port of loopback
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..), conflicts_with = "listen")]
    join: Option<u16>,
    /// Serve Prometheus metrics on this port of loopback
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    prometheus: Option<u16>,
    /// Switch a part off, to measure what it is worth; may be repeated
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    without: Vec<Part>,
    /// Only generate: no coverage, feedback, mutation, learning or built-in seeds
    #[arg(long)]
    blind: bool,
    /// How the supervisor starts a node.
    #[arg(long, hide = true, value_parser = |json: &str| serde_json::from_str::<Shift>(json))]
    shift: Option<Shift>,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    cases: CaseOptions,
}

impl Args {
    fn plan(&self) -> Result<Plan> {
        let blind = Part::GUIDANCE.into_iter().filter(|_| self.blind);
        Ok(Plan {
            out: self.out.clone(),
            settings: self.cases.settings()?,
            limits: Limits { time: self.limits.timeout.unwrap_or(CASE_TIME), ..self.limits.limits() },
            seeds: self.seeds.clone(),
            without: self.without.iter().copied().chain(blind).collect(),
            jobs: self.jobs.count(),
            peers: self.listen.map(Peers::Listen).or(self.join.map(Peers::Join)).unwrap_or(Peers::None),
            prometheus: self.prometheus,
        })
    }
}

struct Terminal<'a> {
    args: &'a Args,
    dashboard: Dashboard,
}

impl Front for Terminal<'_> {
    fn open_target(&self) -> Result<Target> {
        let progress = |text: &str| self.note(text);
        let target = self.args.target.open_with(&progress)?;
        self.args.cases.generator(Some(&target), &progress)?;
        Ok(target)
    }

    /// This very program, even if its file has been replaced, with the same arguments.
    fn node_command(&self, shift: &Shift) -> Result<Command> {
        let mut command = Command::new("/proc/self/exe");
        let args = std::env::args_os().skip(1).filter(|argument| argument != "--");
        command.arg0("mlirfuzz").args(args).arg("--shift").arg(serde_json::to_string(shift)?);
        Ok(command)
    }

    fn note(&self, text: &str) {
        self.dashboard.note(text);
    }

    fn show(&self, stats: &Stats) {
        self.dashboard.show(stats);
    }
}

pub fn run(args: Args) -> Result<Status> {
    let plan = args.plan()?;
    if let Some(shift) = args.shift {
        run_node(shift, || {
            let target = args.target.open_with(&|_| {})?;
            Ok(Setup { plan, generator: args.cases.generator(Some(&target), &|_| {})?, target })
        });
    }
    Folder::at(&plan.out).check()?;
    for path in plan.seeds.iter().chain(&args.known) {
        path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    }
    let terminal = Terminal { args: &args, dashboard: Dashboard::new() };
    let target = terminal.open_target()?;
    let known = Known::load(&target, &args.known)?;
    // Short, so that it is easy to type again and exact in any reader of JSON.
    let seed = args
        .seed
        .unwrap_or_else(|| std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.subsec_nanos().into()));
    let summary = supervise(&plan, target, seed, (args.time, args.runs), &terminal)?;
    drop(terminal);
    let has_new_bugs = conclude(&plan, summary, &known)?;
    Ok(if has_new_bugs && args.fail_on_new { Status::Failed } else { Status::Done })
}

/// Prints what the run found, and tells whether any of it is new.
fn conclude(plan: &Plan, Summary { before, after, mut new_bugs }: Summary, known: &Known) -> Result<bool> {
    let gain = |count| after.tally.get(count) - before.tally.get(count);
    if gain(Count::TimedOut) * USUAL_RUNS_PER_TIMEOUT > gain(Count::Runs) {
        note("many cases timed out; for a debug or sanitizer build, raise --timeout");
    }
    let (before, after) = (before.now(), after.now());
    let found = new_bugs.len();
    new_bugs.retain(|bug| !known.contains(&bug.signature));
    rank::sort(&mut new_bugs);
    let runs = count((after.runs - before.runs) as usize, "run");
    let mut text =
        format!("{runs} in {}, {}\n", clock(after.seconds - before.seconds), pace(&before, &after));
    text += &format!("The folder holds: {}\n{}", holdings(&after), count(new_bugs.len(), "new bug"));
    if found > new_bugs.len() {
        text += &format!(", and {} that --known holds", found - new_bugs.len());
    }
    print(&format!("{}\n{text}\n", ranking(&new_bugs, BUGS_SHOWN)))?;
    note(&format!("All of it is in {}", plan.out.join(html::FILE).display()));
    if new_bugs.iter().any(|bug| !bug.reduced) {
        note(&format!("`mlirfuzz reduce {}` reduces the rest", plan.out.display()));
    }
    Ok(!new_bugs.is_empty())
}
