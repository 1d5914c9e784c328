//! Draws passes for a program, and nests each under an op that it runs on.

use super::{Passes, Recipe};
use crate::generate::builder::Builder;
use crate::generate::experience::Subject;
use crate::grammar::Trait;
use crate::ir::{Anchor, Op, Pipeline, Program, Step};

/// Where a pass comes from.
#[derive(Clone, Copy)]
enum Source {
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

const SOURCES: [(Source, u32); 5] =
    [(Source::Rule, 25), (Source::Dialect, 35), (Source::Seen, 25), (Source::General, 12), (Source::Any, 8)];

impl Passes {
    pub fn choose(&self, program: &Program, builder: &mut Builder) -> Pipeline {
        self.fixed.clone().unwrap_or_else(|| {
            // Means of 2.4 and 4.7 draws found as many crashes in equal time.
            let draws = builder.choices.of([1, 1, 2, 2, 3, 3, 4, 5, 6, 8]);
            let mut steps = Vec::from_iter(self.first_step(program, builder));
            let draws = draws - usize::from(!steps.is_empty());
            steps.extend((0..draws).flat_map(|_| self.steps(program, builder)));
            Pipeline { steps }
        })
    }

    /// The pass that one of the program's dialects cannot do without.
    fn first_step(&self, program: &Program, builder: &mut Builder) -> Option<Step> {
        let mut first = None;
        program.root.walk(&mut |op| {
            first = first.or(self.firsts.iter().find(|(dialect, _)| **dialect == *op.dialect()))
        });
        let (_, pass) = first.filter(|_| builder.choices.chance(92))?;
        Some(Step {
            anchors: anchors(&self.allowed[*pass].anchor, &program.root, builder),
            ..Step::new(&self.allowed[*pass].name)
        })
    }

    /// One pass, or the passes of one recipe.
    pub fn steps(&self, program: &Program, builder: &mut Builder) -> Vec<Step> {
        let mut ops = Vec::new();
        program.root.walk(&mut |op| ops.push(op));
        let mut recipe = vec![(builder.choices.below(self.allowed.len()), Vec::new())];
        for _ in 0..8 {
            let Some(drawn) = self.draw(&ops, builder) else { continue };
            recipe = drawn;
            let last = &self.allowed[recipe[recipe.len() - 1].0];
            if builder.choices.happens(builder.experience.keeps(Subject::Pass, &last.name)) {
                break;
            }
        }
        let step = |(index, options): (usize, _)| {
            let pass = &self.allowed[index];
            let anchors = anchors(&pass.anchor, &program.root, builder);
            let mut step = Step { anchors, pass: pass.name.clone(), options };
            self.add_options(&mut step, &mut builder.choices);
            step
        };
        recipe.into_iter().map(step).collect()
    }

    fn draw(&self, ops: &[&Op], builder: &mut Builder) -> Option<Recipe> {
        let Builder { grammar, experience, choices, drawn, .. } = builder;
        let alone = |index| vec![(index, Vec::new())];
        // The ops that were drawn are what a new program is about; the others only serve them.
        let rule = choices.pick(drawn).copied().filter(|_| choices.chance(85));
        let op = match rule {
            Some(rule) => &grammar.rules()[rule].op,
            None => &choices.pick(&ops[1.min(ops.len() - 1)..])?.name,
        };
        let recipes = match choices.pick_weighted(&SOURCES)? {
            Source::Rule => {
                &self.by_rule[rule.or_else(|| choices.pick(&grammar.declaration(op)?.rules).copied())?]
            }
            Source::Dialect => self.by_dialect.get(op.split(['.', ':']).next()?)?,
            Source::General => self.by_dialect.get("builtin")?,
            Source::Seen => return self.index_of(choices.pick(experience.passes_acting_on(op))?).map(alone),
            Source::Any => return Some(alone(choices.below(self.allowed.len()))),
        };
        choices.pick(recipes).cloned()
    }
}

/// The way down to an op that the pass runs on. If the program has none, an earlier pass may make one.
fn anchors(anchor: &Anchor, root: &Op, builder: &mut Builder) -> Vec<String> {
    let (grammar, mut found) = (builder.grammar, Vec::new());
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
    builder.choices.pick(&found).cloned().unwrap_or_else(|| vec![usual.into()])
}
