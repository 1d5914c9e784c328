//! Puts a LibAFL fuzzer together, and runs its loop for one shift.

use std::time::Instant;

use anyhow::Result;
use libafl::corpus::InMemoryCorpus;
use libafl::fuzzer::{Fuzzer, HasObjective, StdFuzzer};
use libafl::state::StdState;
use libafl::{Error, feedback_or};
use libafl_bolts::tuples::tuple_list;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

use super::cluster::link::Link;
use super::engine::executor::BatchExecutor;
use super::engine::feedbacks::{BlockFeedback, EffectFeedback};
use super::engine::from_libafl;
use super::engine::knowledge::notebook;
use super::engine::objective::CrashObjective;
use super::message::note;
use super::node::Ending;
use super::plan::{Part, Setup, Shift};
use super::search::mixer::Mixer;
use super::search::scheduler::TournamentScheduler;
use super::stages::backlog::Backlog;
use super::stages::batch::Batches;
use super::stages::findings::Findings;
use super::stages::reduction::Reduction;
use super::stages::upkeep::{self, Upkeep};
use super::stages::{AsStage, Post};
use super::stats::Activity;
use super::store::checkpoint::Checkpoint;
use super::store::corpus::CaseCorpus;
use super::store::shared_coverage::SharedCoverage;

pub fn work(
    setup: &Setup,
    shift: Shift,
    deadline: Option<Instant>,
    seeds: Vec<String>,
    mut link: Link,
) -> Result<Ending> {
    let (started, plan) = (Instant::now(), &setup.plan);
    let post = Post::new(setup, link.seat, deadline, shift.runs)?;
    let mut runner = setup.runner(plan.uses(Part::Coverage))?;
    runner.notice().inspect(|notice| note(notice));
    let epoch = SharedCoverage::merge(&post.folder, &mut runner)?.epoch;
    let checkpoint = Checkpoint::resume(&post.folder, post.seat.index, epoch)?;

    let mut rand = ChaCha8Rng::seed_from_u64(shift.seed);
    rand.set_stream(post.seat.index as u64);
    let corpus = CaseCorpus::new(post.folder.clone(), checkpoint.entries);
    let mut feedback = feedback_or!(BlockFeedback, EffectFeedback { enabled: plan.uses(Part::Features) });
    let mut objective = CrashObjective { target: &setup.target, bugs: &post.bugs };
    let mut state = StdState::new(rand, corpus, InMemoryCorpus::new(), &mut feedback, &mut objective)?;
    notebook(&mut state).knowledge = checkpoint.knowledge.into_owned();

    let mut fuzzer = StdFuzzer::new(TournamentScheduler, feedback, objective);
    fuzzer.set_share_objectives(true);
    let reads_output =
        [Part::Features, Part::FeedbackOfOutputs, Part::Learning].into_iter().any(|part| plan.uses(part));
    let mut executor = BatchExecutor::new(runner, reads_output);
    let mut stages = tuple_list!(
        AsStage(Batches {
            post: &post,
            backlog: Backlog::new(&post, seeds, &mut state),
            mixer: Mixer::new(setup)
        }),
        AsStage(Reduction::new(&post, &mut state)?),
        AsStage(Findings::new(&post)),
        AsStage(Upkeep::new(&post)),
    );
    notebook(&mut state).tally.spend(Activity::Starting, started);

    let ending = match fuzzer.fuzz_loop(&mut stages, &mut executor, &mut state, &mut link) {
        _ if setup.target.has_changed() => Ending::Renew,
        Ok(()) | Err(Error::ShuttingDown) => Ending::Done,
        Err(error) => return Err(from_libafl(error)),
    };
    upkeep::save(&post, &mut executor, &state)?;
    upkeep::report(&post, &executor, &mut state);
    if ending == Ending::Done {
        upkeep::map_coverage(&post, &executor)?;
    }
    Ok(ending)
}
