//! Functions that look at the program around the op, or add to it.

use super::{Attempt, Builder, Val};
use crate::grammar::{Context, OpId, Selection, Trait};

fn op_names(arguments: &[Val]) -> Attempt<Vec<OpId>> {
    let id = |val: &Val| {
        if let Val::OpName(op) = val { Ok(*op) } else { Err(val.unsuited("an op's name is needed")) }
    };
    arguments.iter().map(id).collect()
}

impl Builder<'_> {
    pub(super) fn context_function(&mut self, function: Context, arguments: &[Val]) -> Attempt<Val> {
        const NO_VALUE: &str = "no such value is at hand";
        let first = arguments.first().unwrap_or(&Val::Absent);
        Ok(match function {
            Context::Value | Context::New | Context::Existing | Context::Argument | Context::ScopeValue => {
                first.map(&mut |wanted| {
                    let pattern = self.pattern_of(wanted)?;
                    Ok(Val::Value(match function {
                        Context::Value if let Some(value) = wanted.value() => value,
                        Context::Value => self.value_for(&pattern)?,
                        Context::New => self.make(&pattern)?,
                        Context::Existing => self.pick_visible(&pattern).ok_or(NO_VALUE)?,
                        Context::Argument => {
                            self.sample(&pattern).map(|ty| self.add_argument(&ty))?.ok_or(NO_VALUE)?
                        }
                        _ => self.scope_value(&pattern).ok_or(NO_VALUE)?,
                    }))
                })?
            }
            Context::Visible => {
                let pattern = self.pattern_of(first)?;
                Val::of_values(self.visible().filter(|&value| pattern.matches(self.program.type_of(value))))
            }
            Context::Unused => {
                let pattern = self.pattern_of(first)?;
                Val::of_values(self.unused().filter(|&value| pattern.matches(self.program.type_of(value))))
            }
            Context::ResultsOf => {
                let ops = op_names(arguments)?;
                Val::of_values(
                    self.visible().filter(|&value| self.definer(value).is_some_and(|op| ops.contains(&op))),
                )
            }
            Context::ArgumentsOf => {
                let ops = op_names(arguments)?;
                let frames = self.frames_in_sight().iter().filter(|frame| frame.belongs_to(&ops));
                Val::of_values(frames.flat_map(|frame| frame.blocks[0].arguments.iter().copied()))
            }
            Context::Inside => {
                let ops = op_names(arguments)?;
                self.frames.iter().any(|frame| frame.belongs_to(&ops)).into()
            }
            Context::Open => {
                self.frame().open = Some(self.pattern_of(first)?);
                Val::Absent
            }
            Context::Block => {
                let mut arguments = Vec::new();
                let named = self.new_arguments(first, &mut arguments)?;
                self.frame().start_block(arguments);
                named
            }
            Context::SuccessorTypes => first.map(&mut |block| {
                let targets = &self.frames[self.frames.len() - 1].targets;
                let target = targets
                    .iter()
                    .find(|target| Val::Int(target.0 as i64) == *block)
                    .ok_or("no such block")?;
                Ok(target.1.iter().map(|&value| Val::Type(self.program.type_of(value).clone())).collect())
            })?,
            Context::Fresh => format!("\"{}\"", self.fresh_symbol()).into(),
            Context::Symbols => self.symbols(op_names(arguments)?.pop()).into(),
            Context::Symbol => {
                let op = op_names(arguments)?[0];
                let known = self.symbols(Some(op));
                let nested = self.frames.len() > 4 && self.grammar.declarations[op].has(Trait::Function);
                match self.choices.pick(&known).filter(|_| nested || self.choices.chance(60)) {
                    Some(symbol) => symbol.clone(),
                    None => self.hoisted(|builder| builder.build(op, Vec::new()))?,
                }
            }
            Context::Ref => {
                format!("@{}", self.text(first)?.trim_start_matches('@').trim_matches('"')).into()
            }
            Context::Emitted => {
                let selection = Selection::new(self.text(first)?.trim_matches('"'));
                let names = self.emitted.iter().map(|&op| &self.grammar.declarations[op].name);
                let chosen = names.filter(|name| selection.selects(name));
                chosen.map(|name| Val::from(format!("\"{name}\""))).collect()
            }
        })
    }
}
