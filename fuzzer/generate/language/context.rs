//! Functions that look at the program around the op, or add to it.

use super::{Attempt, Host, Interpreter, Supply, Val};
use crate::grammar::{Context, OpId, Selection, Trait};

fn op_names(arguments: &[Val]) -> Attempt<Vec<OpId>> {
    let id = |val: &Val| {
        if let Val::OpName(op) = val { Ok(*op) } else { Err(val.unsuited("an op's name is needed")) }
    };
    arguments.iter().map(id).collect()
}

impl<'a, H: Host<'a>> Interpreter<'_, H> {
    pub(super) fn context_function(&mut self, function: Context, arguments: &[Val]) -> Attempt<Val> {
        let first = arguments.first().unwrap_or(&Val::Absent);
        Ok(match function {
            Context::Value | Context::New | Context::Existing | Context::Argument | Context::ScopeValue => {
                first.map(&mut |wanted| {
                    let pattern = self.pattern_of(wanted)?;
                    Ok(Val::Value(match function {
                        Context::Value if let Some(value) = wanted.value() => value,
                        Context::Value => self.host.value(&pattern, Supply::Any)?,
                        Context::New => self.host.value(&pattern, Supply::New)?,
                        Context::Existing => self.host.value(&pattern, Supply::AtHand)?,
                        Context::Argument => {
                            let ty = self.host.sampler().sample(&pattern)?;
                            self.draft_mut().add_argument(&ty).ok_or("no region takes such an argument")?
                        }
                        _ => self.host.value(&pattern, Supply::ScopeTop)?,
                    }))
                })?
            }
            Context::Visible => {
                let pattern = self.pattern_of(first)?;
                Val::of_values(
                    self.draft()
                        .visible()
                        .filter(|&value| pattern.matches(self.draft().program.type_of(value))),
                )
            }
            Context::Unused => {
                let pattern = self.pattern_of(first)?;
                Val::of_values(
                    self.draft()
                        .unused()
                        .filter(|&value| pattern.matches(self.draft().program.type_of(value))),
                )
            }
            Context::ResultsOf => {
                let ops = op_names(arguments)?;
                Val::of_values(
                    self.draft()
                        .visible()
                        .filter(|&value| self.draft().definer(value).is_some_and(|op| ops.contains(&op))),
                )
            }
            Context::ArgumentsOf => {
                let ops = op_names(arguments)?;
                let frames = self.draft().frames_in_sight().iter().filter(|frame| frame.belongs_to(&ops));
                Val::of_values(frames.flat_map(|frame| frame.blocks[0].arguments.iter().copied()))
            }
            Context::Inside => {
                let ops = op_names(arguments)?;
                self.draft().frames.iter().any(|frame| frame.belongs_to(&ops)).into()
            }
            Context::Open => {
                let pattern = self.pattern_of(first)?;
                self.draft_mut().frame().open = Some(pattern);
                Val::Absent
            }
            Context::Block => {
                let mut arguments = Vec::new();
                let named = self.new_arguments(first, &mut arguments)?;
                self.draft_mut().frame().start_block(arguments);
                named
            }
            Context::SuccessorTypes => first.map(&mut |block| {
                let targets = &self.draft().frames[self.draft().frames.len() - 1].targets;
                let target = targets
                    .iter()
                    .find(|target| Val::Int(target.0 as i64) == *block)
                    .ok_or("no such block")?;
                Ok(target
                    .1
                    .iter()
                    .map(|&value| Val::Type(self.draft().program.type_of(value).clone()))
                    .collect())
            })?,
            Context::Fresh => format!("\"{}\"", self.host.fresh_symbol()).into(),
            Context::Symbols => self.draft().symbols(op_names(arguments)?.pop()).into(),
            Context::Symbol => {
                let op = op_names(arguments)?[0];
                let known = self.draft().symbols(Some(op));
                let nested =
                    self.draft().frames.len() > 4 && self.grammar().declarations[op].has(Trait::Function);
                match self.dice().pick(&known).filter(|_| nested || self.dice().chance(60)) {
                    Some(symbol) => symbol.clone(),
                    None => self.host.hoisted(|host| host.interpreter().build(op, Vec::new()))?,
                }
            }
            Context::Ref => {
                format!("@{}", self.text(first)?.trim_start_matches('@').trim_matches('"')).into()
            }
            Context::Emitted => {
                let selection = Selection::new(self.text(first)?.trim_matches('"'));
                let names = self.draft().emitted.iter().map(|&op| &self.grammar().declarations[op].name);
                let chosen = names.filter(|name| selection.selects(name));
                chosen.map(|name| Val::from(format!("\"{name}\""))).collect()
            }
        })
    }
}
