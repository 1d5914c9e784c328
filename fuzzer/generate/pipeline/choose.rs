//! Draws passes for a program, and nests each under an op that it runs on.

use super::{PassCatalog, Recipe};
use crate::generate::choices::Choices;
use crate::generate::experience::{Experience, Subject};
use crate::grammar::{Grammar, Trait};
use crate::ir::{Anchor, Op, Pipeline, Program, Step};

/// Where a pass comes from.
#[derive(Clone, Copy)]
enum PassSource {
    /// The table names it for a rule that was drawn.
    Rule,
    /// It belongs to the dialect of some op.
    Dialect,
    /// It was seen to change some op.
    Seen,
    /// It suits any program.
    General,
    Any,
}

const SOURCES: [(PassSource, u32); 5] = [
    (PassSource::Rule, 25),
    (PassSource::Dialect, 35),
    (PassSource::Seen, 25),
    (PassSource::General, 12),
    (PassSource::Any, 8),
];

pub struct PipelineChooser<'c, 'a> {
    pub passes: &'c PassCatalog,
    pub grammar: &'c Grammar,
    pub experience: &'c Experience,
    /// The rules that were drawn for the program, as far as that is known.
    pub drawn: &'c [usize],
    pub choices: &'c mut Choices<'a>,
}

impl PipelineChooser<'_, '_> {
    pub fn choose(&mut self, program: &Program) -> Pipeline {
        self.passes.fixed.clone().unwrap_or_else(|| {
            // Means of 2.4 and 4.7 draws found as many crashes in equal time.
            let draws = self.choices.of([1, 1, 2, 2, 3, 3, 4, 5, 6, 8]);
            let mut steps = Vec::from_iter(self.first_step(program));
            let draws = draws - usize::from(!steps.is_empty());
            steps.extend((0..draws).flat_map(|_| self.steps(program)));
            Pipeline { steps }
        })
    }

    /// The pass that one of the program's dialects cannot do without.
    fn first_step(&mut self, program: &Program) -> Option<Step> {
        let mut first = None;
        program.root.walk(&mut |op| {
            first = first.or(self.passes.firsts.iter().find(|(dialect, _)| **dialect == *op.dialect()))
        });
        let (_, pass) = first.filter(|_| self.choices.chance(92))?;
        Some(Step {
            anchors: anchors(&self.passes.allowed[*pass].anchor, &program.root, self.grammar, self.choices),
            ..Step::new(&self.passes.allowed[*pass].name)
        })
    }

    /// One pass, or the passes of one recipe.
    pub fn steps(&mut self, program: &Program) -> Vec<Step> {
        let mut ops = Vec::new();
        program.root.walk(&mut |op| ops.push(op));
        let mut recipe = vec![(self.choices.below(self.passes.allowed.len()), Vec::new())];
        for _ in 0..8 {
            let Some(drawn) = self.draw(&ops) else { continue };
            recipe = drawn;
            let last = &self.passes.allowed[recipe[recipe.len() - 1].0];
            if self.choices.happens(self.experience.keeps(Subject::Pass, &last.name)) {
                break;
            }
        }
        let step = |(index, options): (usize, _)| {
            let pass = &self.passes.allowed[index];
            let anchors = anchors(&pass.anchor, &program.root, self.grammar, self.choices);
            let mut step = Step { anchors, pass: pass.name.clone(), options };
            self.passes.add_options(&mut step, self.choices);
            step
        };
        recipe.into_iter().map(step).collect()
    }

    fn draw(&mut self, ops: &[&Op]) -> Option<Recipe> {
        let Self { passes, grammar, experience, drawn, choices } = self;
        let alone = |index| vec![(index, Vec::new())];
        // The ops that were drawn are what a new program is about; the others only serve them.
        let rule = choices.pick(drawn).copied().filter(|_| choices.chance(85));
        let op = match rule {
            Some(rule) => &grammar.rules()[rule].op,
            None => &choices.pick(&ops[1.min(ops.len() - 1)..])?.name,
        };
        let recipes = match choices.pick_weighted(&SOURCES)? {
            PassSource::Rule => {
                &passes.by_rule[rule.or_else(|| choices.pick(&grammar.declaration(op)?.rules).copied())?]
            }
            PassSource::Dialect => passes.by_dialect.get(op.split(['.', ':']).next()?)?,
            PassSource::General => passes.by_dialect.get("builtin")?,
            PassSource::Seen => {
                return passes.index_of(choices.pick(experience.passes_acting_on(op))?).map(alone);
            }
            PassSource::Any => return Some(alone(choices.below(passes.allowed.len()))),
        };
        choices.pick(recipes).cloned()
    }
}

/// The way down to an op that the pass runs on. If the program has none, an earlier pass may make one.
fn anchors(anchor: &Anchor, root: &Op, grammar: &Grammar, choices: &mut Choices) -> Vec<String> {
    let mut found = Vec::new();
    let usual = match anchor {
        Anchor::Any => return Vec::new(),
        Anchor::Op(name) => name,
        Anchor::Interface => "func.func",
    };
    // An op that is known only from examples is judged by its attributes.
    let has = |op: &Op, wanted, sign| {
        grammar.declaration(&op.name).map_or_else(|| op.attr(sign).is_some(), |op| op.has(wanted))
    };
    let is_isolated = |op: &Op| has(op, Trait::Isolated, "sym_name");
    let is_wanted = |op: &Op| {
        *op.name == *usual
            || *anchor == Anchor::Interface && has(op, Trait::Function, "function_type") && is_isolated(op)
    };
    let mut pending = vec![(root, Vec::new())];
    while let Some((holder, above)) = pending.pop() {
        for op in holder.blocks().flat_map(|block| &block.ops).filter(|op| !op.regions.is_empty()) {
            let way = || [&above[..], &[op.name.to_string()]].concat();
            if is_wanted(op) {
                found.push(way());
            } else if is_isolated(op) {
                pending.push((op, way()));
            }
        }
    }
    choices.pick(&found).cloned().unwrap_or_else(|| vec![usual.into()])
}
