//! `mlirfuzz run`.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::dashboard::{Dashboard, clock, holdings, pace};
use super::options::{JobOptions, positive_duration};
use super::output::{Status, note, print};
use super::remembered::{CampaignOptions, ForgetOption, Purpose, Settled};
use super::report::ranking;
use crate::bugs::rank;
use crate::campaign::{
    Count, Folder, NodeOrders, Peers, Plan, SavedOptions, Setup, Stats, Summary, UserInterface, run_node,
    supervise,
};
use crate::inputs::Known;
use crate::report::html;
use crate::support::shell;
use crate::support::text::count;
use crate::tool::{Limits, Target};

const EXAMPLES: &str = "\
Examples:
  mlirfuzz run --out campaign --time 10m             ten minutes on all cores
  mlirfuzz run --out campaign                        resume, with its own target and options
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
    /// How the supervisor starts a node.
    #[arg(long, hide = true, value_parser = |json: &str| serde_json::from_str::<NodeArgument>(json))]
    node: Option<NodeArgument>,
    #[command(flatten)]
    options: CampaignOptions,
    #[command(flatten)]
    forget: ForgetOption,
}

/// What the supervisor has settled, so that a node need not.
#[derive(Clone, Serialize, Deserialize)]
struct NodeArgument {
    orders: NodeOrders,
    options: SavedOptions,
    seed_options: Vec<String>,
}

impl Args {
    fn plan(&self, options: &CampaignOptions, seed_options: Vec<String>) -> Result<Plan> {
        Ok(Plan {
            out: self.out.clone(),
            settings: options.cases.settings()?,
            limits: Limits { time: options.limits.timeout.unwrap_or(CASE_TIME), ..options.limits.limits() },
            seeds: self.seeds.clone(),
            without: options.search.without(),
            jobs: self.jobs.count(),
            peers: self.listen.map(Peers::Listen).or(self.join.map(Peers::Join)).unwrap_or(Peers::None),
            prometheus: self.prometheus,
            seed_options,
        })
    }

    fn node_setup(&self, node: &NodeArgument) -> Result<Setup> {
        let options = CampaignOptions::from_saved(&node.options)?;
        let target = options.target.open_with(&|_| {})?.permitting(options.cases.permits()?);
        let generator = options.cases.generator(Some(&target), &|_| {})?;
        Ok(Setup { plan: self.plan(&options, node.seed_options.clone())?, target, generator })
    }
}

struct Terminal<'a> {
    settled: &'a Settled,
    dashboard: Dashboard,
}

impl UserInterface for Terminal<'_> {
    fn open_target(&self) -> Result<Target> {
        let progress = |text: &str| self.note(text);
        let target = self.settled.open_target(&progress)?;
        self.settled.options.cases.generator(Some(&target), &progress)?;
        Ok(target)
    }

    /// This very program, even if its file has been replaced, with the same arguments.
    fn node_command(&self, &orders: &NodeOrders) -> Result<Command> {
        let (options, seed_options) = (self.settled.saved_form.clone(), self.settled.seed_options());
        let node = serde_json::to_string(&NodeArgument { orders, options, seed_options })?;
        let mut command = Command::new("/proc/self/exe");
        let args = std::env::args_os().skip(1).filter(|argument| argument != "--");
        command.arg0("mlirfuzz").args(args).arg("--node").arg(node);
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
    if let Some(node) = &args.node {
        run_node(node.orders, || args.node_setup(node));
    }
    Folder::at(&args.out).check()?;
    let settled = args.options.settle(Some(&args.out), args.forget, Purpose::Fuzzing)?;
    let plan = args.plan(&settled.options, settled.seed_options())?;
    for path in plan.seeds.iter().chain(&args.known) {
        path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    }
    let terminal = Terminal { settled: &settled, dashboard: Dashboard::new() };
    let target = terminal.open_target()?;
    let known = Known::load(&target, &args.known)?;
    // Short, so that it is easy to type again and exact in any reader of JSON.
    let seed = args
        .seed
        .unwrap_or_else(|| std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.subsec_nanos().into()));
    let summary = supervise(&plan, &settled.saved_form, target, seed, (args.time, args.runs), &terminal)?;
    drop(terminal);
    let has_new_bugs = conclude(&plan, &settled, summary, &known)?;
    Ok(if has_new_bugs && args.fail_on_new { Status::Failed } else { Status::Done })
}

/// Prints what the run found, and tells whether any of it is new.
fn conclude(
    plan: &Plan,
    settled: &Settled,
    Summary { before, after, mut new_bugs }: Summary,
    known: &Known,
) -> Result<bool> {
    let gain = |count| after.tally.get(count) - before.tally.get(count);
    if gain(Count::TimedOut) * USUAL_RUNS_PER_TIMEOUT > gain(Count::Runs) {
        note("many cases timed out; for a debug or sanitizer build, raise --timeout");
    }
    let (before, after) = (before.now(), after.now());
    let found = new_bugs.len();
    new_bugs.retain(|bug| !known.holds(bug));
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
        let words = ["mlirfuzz".into(), "reduce".into(), shell::path_word(&plan.out)];
        let command = shell::command(words.into_iter().chain(settled.options_for_this_shell()));
        note(&format!("`{command}` reduces the rest"));
    }
    Ok(!new_bugs.is_empty())
}
