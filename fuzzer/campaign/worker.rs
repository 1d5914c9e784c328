//! Puts a LibAFL fuzzer together, and runs its loop for one shift.

use std::time::Instant;

use anyhow::Result;
use libafl::Error;
use libafl::corpus::InMemoryCorpus;
use libafl::feedbacks::EagerOrFeedback;
use libafl::fuzzer::{Fuzzer, HasObjective, NopInputFilter, StdFuzzer};
use libafl::inputs::BytesInputConverter;
use libafl::state::StdState;
use libafl_bolts::tuples::tuple_list;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::cluster::link::Link;
use super::engine::executor::BatchExecutor;
use super::engine::feedbacks::{BlockFeedback, EffectFeedback};
use super::engine::objective::FailureObjective;
use super::engine::state::{State, metadata};
use super::glue::from_libafl;
use super::message::note;
use super::plan::{NodeOrders, Part, Setup};
use super::process::{Ending, stop_flag};
use super::search::learning::LearningFeedback;
use super::search::scheduler::TournamentScheduler;
use super::stages::batch::BatchStage;
use super::stages::confirmation::ConfirmationStage;
use super::stages::context::WorkerContext;
use super::stages::findings::FindingsStage;
use super::stages::reduction::ReductionStage;
use super::stages::upkeep::{self, UpkeepStage};
use super::stages::work::AsStage;
use super::stats::Activity;
use super::store::checkpoint::Checkpoint;
use super::store::corpus::CaseCorpus;
use super::store::shared_coverage::SharedCoverage;
use crate::tool::{Runner, RunnerOptions, opt};

type Feedbacks<'a> = EagerOrFeedback<EagerOrFeedback<BlockFeedback, EffectFeedback>, LearningFeedback<'a>>;
type CaseFuzzer<'a> =
    StdFuzzer<TournamentScheduler, Feedbacks<'a>, BytesInputConverter, NopInputFilter, FailureObjective<'a>>;

pub fn work(
    setup: &Setup,
    orders: NodeOrders,
    deadline: Option<Instant>,
    seeds: Vec<String>,
    mut link: Link,
) -> Result<Ending> {
    let started = Instant::now();
    let context = &WorkerContext::new(setup, link.slot, orders.runs, deadline, stop_flag()?)?;
    let (mut fuzzer, mut executor, mut state) = assemble(context, orders.seed)?;
    let mut stages = tuple_list!(
        AsStage(BatchStage::new(context, seeds, &mut state)),
        AsStage(ConfirmationStage(context)),
        AsStage(ReductionStage::new(context, &mut state)?),
        AsStage(FindingsStage::new(context)),
        AsStage(UpkeepStage::new(context)),
    );
    metadata(&mut state).tally.spend(Activity::Starting, started);

    let ending = match fuzzer.fuzz_loop(&mut stages, &mut executor, &mut state, &mut link) {
        _ if setup.target.has_changed() => Ending::Renew,
        Ok(()) | Err(Error::ShuttingDown) => Ending::Done,
        Err(error) => return Err(from_libafl(error)),
    };
    upkeep::save(context, &mut executor, &state)?;
    upkeep::report(context, &executor, &mut state);
    if ending == Ending::Done {
        upkeep::map_coverage(context, &executor)?;
    }
    Ok(ending)
}

/// All but the stages, as the folder's last checkpoint left it.
fn assemble<'a>(context: &'a WorkerContext, seed: u64) -> Result<(CaseFuzzer<'a>, BatchExecutor, State)> {
    let Setup { plan, target, .. } = context.setup;
    let options = RunnerOptions { limits: plan.limits, fork: plan.uses(Part::Fork) };
    let mut runner = Runner::started(target, options, &opt::generic_step(), plan.uses(Part::Coverage))?;
    if let Some(notice) = runner.notice() {
        note(notice);
    }
    let epoch = SharedCoverage::merge(&context.folder, &mut runner)?.epoch;
    let checkpoint = Checkpoint::resume(&context.folder, context.slot.index, epoch)?;

    let mut rand = ChaCha8Rng::seed_from_u64(seed);
    rand.set_stream(context.slot.index as u64);
    let corpus = CaseCorpus::new(context.folder.clone(), checkpoint.entries);
    let keepers = EagerOrFeedback::new(BlockFeedback, EffectFeedback { enabled: plan.uses(Part::Features) });
    let mut feedback = EagerOrFeedback::new(keepers, LearningFeedback(plan));
    let mut objective = FailureObjective::new(context.bugs.ledger(), plan.uses(Part::Findings));
    let mut state = StdState::new(rand, corpus, InMemoryCorpus::new(), &mut feedback, &mut objective)?;
    metadata(&mut state).knowledge = checkpoint.knowledge.into_owned();

    let mut fuzzer = StdFuzzer::new(TournamentScheduler, feedback, objective);
    fuzzer.set_share_objectives(true);
    let reads_output =
        [Part::Features, Part::FeedbackOfOutputs, Part::Learning].into_iter().any(|part| plan.uses(part));
    Ok((fuzzer, BatchExecutor::new(runner, reads_output), state))
}

#[cfg(test)]
mod tests {
    use libafl::corpus::Corpus;
    use libafl::mutators::{HavocScheduledMutator, havoc_mutations};
    use libafl::stages::StdMutationalStage;
    use libafl::state::{HasCorpus, HasSolutions};

    use super::*;
    use crate::campaign::input::{CaseInput, Source};
    use crate::campaign::plan::{Peers, Plan};
    use crate::campaign::search::producers::{CaseGenerator, CaseMutator};
    use crate::campaign::stats::Count;
    use crate::campaign::store::folder::Folder;
    use crate::generate::Settings;
    use crate::grammar::Grammar;
    use crate::tool::{Limits, Target};

    #[test]
    fn libafls_own_stages_and_mutators_plug_in() {
        let (out, target) = (tempfile::tempdir().unwrap(), Target::open(None, &[], &|_| {}).unwrap());
        let settings = Settings { dialects: vec!["arith".into()], ..Settings::default() };
        let grammar = Grammar::load(&[]).unwrap().into();
        let generator = crate::fit::generator_for(grammar, settings.clone(), &target, &|_| {}).unwrap();
        let plan = Plan {
            out: out.path().into(),
            settings,
            limits: Limits { time: std::time::Duration::from_secs(1), ..Limits::default() },
            seeds: Vec::new(),
            without: Vec::new(),
            jobs: 1,
            peers: Peers::None,
            prometheus: None,
            seed_options: Vec::new(),
        };
        let (setup, folder, mut link) =
            (Setup { plan, target, generator }, Folder::at(out.path()), Link::alone());
        let _lock = folder.claim(&|_| {}).unwrap();
        SharedCoverage::prepare(&folder, &setup.target, &|_| {}).unwrap();
        let context = WorkerContext::new(&setup, link.slot, None, None, Default::default()).unwrap();
        let (mut fuzzer, mut executor, mut state) = assemble(&context, 1).unwrap();

        let mut generator = CaseGenerator(&setup);
        state.generate_initial_inputs(&mut fuzzer, &mut executor, &mut generator, &mut link, 10).unwrap();
        let generated = state.corpus().count();
        let mut stages = tuple_list!(StdMutationalStage::new(CaseMutator::new(&setup)));
        fuzzer.fuzz_loop_for(&mut stages, &mut executor, &mut state, &mut link, 3).unwrap();
        let (mutated, rejected) = (state.corpus().count(), metadata(&mut state).tally.get(Count::Rejected));
        assert!(state.corpus().entries().any(|(_, entry)| entry.offspring.runs > 0));
        let mut stages = tuple_list!(StdMutationalStage::new(HavocScheduledMutator::new(havoc_mutations())));
        fuzzer.fuzz_loop_for(&mut stages, &mut executor, &mut state, &mut link, 3).unwrap();
        assert!(0 < generated && generated < mutated && mutated < state.corpus().count());
        assert!(metadata(&mut state).tally.get(Count::Rejected) > rejected);

        // The objective alone saves nothing.
        let crashing = CaseInput::of_bytes("\"affine.dma_start\"() : () -> ()", Source::Other);
        libafl::Evaluator::evaluate_input(&mut fuzzer, &mut state, &mut executor, &mut link, &crashing)
            .unwrap();
        assert!(state.solutions().count() > 0 && context.bugs.bugs().unwrap().is_empty());
        let mut stages = tuple_list!(AsStage(ConfirmationStage(&context)));
        fuzzer.fuzz_one(&mut stages, &mut executor, &mut state, &mut link).unwrap();
        assert!(state.solutions().count() == 0 && !context.bugs.bugs().unwrap().is_empty());
    }
}
