//! The ways to come by a case.

use super::builder::Builder;
use super::candidate::{Candidate, Origin, Way};
use super::catalog::Catalog;
use super::choices::{Choices, bytes_of};
use super::experience::Experience;
use super::instance::InstanceMaker;
use super::language::Host;
use super::mutators::Mutation;
use super::pipeline::{PassCatalog, PipelineChooser};
use super::settings::{Settings, TargetFacts};
use super::swarm::Swarm;
use super::val::Val;
use crate::grammar::{Grammar, Hook, Rule};
use crate::ir::{Case, Program};
use anyhow::Result;
use arbitrary::Unstructured;
use std::sync::Arc;

/// Random bytes for each op asked for. Choices past the last byte are all the plainest.
const BYTES_PER_OP: usize = 1500;

pub struct Generator {
    grammar: Arc<Grammar>,
    catalog: Catalog,
    passes: PassCatalog,
    settings: Settings,
}

impl Generator {
    /// Without a target, every rule is trusted, and pipelines hold only passes that every MLIR has.
    pub fn new(grammar: Arc<Grammar>, settings: Settings, target: Option<&TargetFacts>) -> Result<Self> {
        settings.check()?;
        let catalog = Catalog::new(&grammar, &settings, target)?;
        let passes = PassCatalog::new(&grammar, &settings, target)?;
        let generator = Self { grammar, catalog, passes, settings };
        generator.instance_maker().check_users_rules()?;
        Ok(generator)
    }

    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// Makes a case from any bytes, and consumes those that it used. About 10,000 serve a default program.
    pub fn case(&self, bytes: &mut Unstructured) -> Case {
        let (all, nothing) = (bytes.peek_bytes(bytes.len()).unwrap_or_default(), Experience::default());
        let mut builder = self.builder(&nothing, all);
        let case = self.build(&mut builder, self.settings.size, self.settings.invalid_share).case;
        let _ = bytes.bytes(all.len() - builder.dice.bytes_left());
        case
    }

    pub fn case_from_seed(&self, seed: u64) -> Case {
        self.case(&mut Unstructured::new(&self.bytes(seed)))
    }

    /// A new case, made in one of the ways that have paid so far.
    pub fn fresh(&self, seed: u64, experience: &Experience) -> Candidate {
        let (bytes, nothing) = (self.bytes(seed), Experience::default());
        let Settings { size, invalid_share, .. } = self.settings;
        let may_break = |way: Way| way != Way::NearValid || invalid_share > 0.0;
        let weights =
            Way::FRESH.map(|way| (way, u32::from(may_break(way)) * (experience.share(way) * 1000.0) as u32));
        let way = Choices::new(&bytes[bytes.len() - 8..]).pick_weighted(&weights).unwrap_or(Way::Seed);
        let mut builder = self.builder(if way == Way::Seed { &nothing } else { experience }, &bytes);
        let Candidate { case, origin } = match way {
            Way::NearValid => self.build(&mut builder, 1, 1.0),
            Way::Small => self.build(&mut builder, size.div_ceil(3), invalid_share),
            _ => self.build(&mut builder, size, invalid_share),
        };
        Candidate { case, origin: Origin { way, seed: (way == Way::Seed).then_some(seed), ..origin } }
    }

    /// Changes `parent` in a few ways, perhaps with parts of `donor`. `None` if no mutator applied.
    pub fn mutate(
        &self,
        parent: &Case,
        donor: &Case,
        seed: u64,
        experience: &Experience,
    ) -> Option<Candidate> {
        let bytes = bytes_of(seed, 4 * BYTES_PER_OP);
        let builder = self.builder(experience, &bytes);
        Mutation::new(builder, &self.passes, parent.clone(), donor, self.settings.invalid_share > 0.0).run()
    }

    /// Gives a program, such as one that passes have printed, a pipeline of its own.
    pub fn continue_from(&self, program: Program, seed: u64, experience: &Experience) -> Candidate {
        let bytes = bytes_of(seed, BYTES_PER_OP);
        let pipeline = self.pipeline_chooser(experience, &[], &mut Choices::new(&bytes)).choose(&program);
        Candidate { case: Case::new(program, pipeline), origin: Origin::of(Way::Continuation) }
    }

    /// Whether the settings let a case run this pass.
    pub fn allows_pass(&self, name: &str) -> bool {
        self.passes.index_of(name).is_some()
    }

    /// Whether the rule has instances of its own. The others are only ever called by rules that do.
    pub fn stands_alone(&self, rule: &Rule) -> bool {
        self.instance_maker().stands_alone(rule)
    }

    /// A program around one use of the rule at that index, or why the rule gave up.
    pub fn instance(&self, rule: usize, seed: u64) -> Result<Program, String> {
        self.instance_maker().make(rule, seed).map_err(|failure| match failure.place {
            Some(place) => format!("{}: {}", self.grammar.describe(place), failure.reason),
            None => failure.reason.into(),
        })
    }

    fn instance_maker(&self) -> InstanceMaker<'_> {
        InstanceMaker { grammar: &self.grammar, catalog: &self.catalog }
    }

    fn pipeline_chooser<'c, 'a>(
        &'c self,
        experience: &'c Experience,
        drawn: &'c [usize],
        choices: &'c mut Choices<'a>,
    ) -> PipelineChooser<'c, 'a> {
        PipelineChooser { passes: &self.passes, grammar: &self.grammar, experience, drawn, choices }
    }

    fn bytes(&self, seed: u64) -> Vec<u8> {
        bytes_of(seed, BYTES_PER_OP * (self.settings.size + 2))
    }

    pub(super) fn builder<'a>(&'a self, experience: &'a Experience, bytes: &'a [u8]) -> Builder<'a> {
        Builder::new(&self.grammar, &self.catalog, experience, bytes)
    }

    fn build(&self, builder: &mut Builder, size: usize, invalid_share: f64) -> Candidate {
        let (experience, choices) = (builder.experience, &mut builder.dice);
        let weights = self.catalog.dialect_weights.iter().zip(&self.grammar.dialects);
        let weights =
            weights.map(|(&weight, dialect)| experience.weigh_dialect(&dialect.name, weight)).collect();
        builder.swarm = if choices.happens(self.settings.mixed_share) {
            Swarm::draw_mixed(&self.catalog, weights, choices)
        } else {
            Swarm::draw(&self.catalog, weights, choices)
        };
        let ops = builder.dice.between(size.div_ceil(2) as i64, (size * 3 / 2) as i64) as usize;
        builder.dice.palette.has_casts = builder.dice.happens(self.settings.cast_share);
        builder.allow(ops);
        builder.agenda.breaks_at = builder.dice.happens(invalid_share).then(|| builder.dice.below(ops));
        let (program, ()) = builder.module(|builder| {
            // A host that holds only ops of its own choosing spends none of the budget.
            for _ in 0..3 {
                let before = builder.agenda.budget;
                if builder.offered(Hook::Host, Val::Absent).is_err() {
                    builder.fill(None, None);
                } else if builder.agenda.budget == 0 || builder.agenda.budget == before {
                    break;
                }
            }
        });
        let pipeline = self
            .pipeline_chooser(builder.experience, &builder.agenda.drawn, &mut builder.dice)
            .choose(&program);
        let dialects =
            builder.swarm.members.iter().map(|member| self.grammar.dialects[member.0].name.clone());
        let origin =
            Origin { dialects: dialects.collect(), rules: builder.drawn_ops(), ..Origin::of(Way::Fresh) };
        Candidate { case: Case::new(program, pipeline), origin }
    }
}
