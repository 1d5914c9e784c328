//! Functions on lists, numbers and text.

use super::operator::arithmetic;
use super::{Attempt, Host, Interpreter, Val, length};
use crate::grammar::pattern::position;
use crate::grammar::{Lists, Operator};
use crate::ir::DYNAMIC;

impl<'a, H: Host<'a>> Interpreter<'_, H> {
    pub(super) fn list_function(&mut self, function: Lists, arguments: &[Val]) -> Attempt<Val> {
        let (first, last) = (&arguments[0], &arguments[arguments.len() - 1]);
        let items = first.items();
        let index =
            |at: &Val, length| Attempt::Ok(position(at.int()?, length).ok_or("an index is out of range")?);
        let fold = |operator, start| {
            items.iter().try_fold(Val::Int(start), |all, item| arithmetic(operator, &all, item))
        };
        let numbers = || Val::from(arguments.to_vec()).flattened().ints();
        Ok(match function {
            Lists::Not => (!first.is_true()).into(),
            Lists::At => last.map(&mut |at| Ok(items[index(at, items.len())?].clone()))?,
            Lists::Slice => {
                let end = items.len() as i64;
                let bound = |at: i64| (if at < 0 { at + end } else { at }).clamp(0, end) as usize;
                let (from, to) = (bound(arguments[1].int()?), last.int().map_or(items.len(), bound));
                items[from.min(to)..to].to_vec().into()
            }
            Lists::Len => Val::Int(items.len() as i64),
            Lists::Range => {
                let (from, to) = (if arguments.len() == 2 { first.int()? } else { 0 }, last.int()?);
                length(if to == DYNAMIC { to } else { to.saturating_sub(from).max(0) })?;
                Val::of_ints(from..to)
            }
            Lists::Sum => fold(Operator::Add, 0)?,
            Lists::Product => fold(Operator::Multiply, 1)?,
            Lists::Min => Val::Int(numbers()?.into_iter().min().ok_or("the list is empty")?),
            Lists::Max => Val::Int(numbers()?.into_iter().max().ok_or("the list is empty")?),
            Lists::Abs => first.map(&mut |number| Ok(Val::Int(number.int()?.wrapping_abs())))?,
            Lists::Reverse => items.iter().rev().cloned().collect(),
            Lists::Sort => {
                let mut sorted = first.ints()?;
                sorted.sort_unstable();
                Val::of_ints(sorted)
            }
            Lists::Flatten => first.flattened(),
            Lists::Contains => items.contains(last).into(),
            Lists::Position => {
                Val::Int(items.iter().position(|item| item == last).ok_or("not in the list")? as i64)
            }
            Lists::Insert => {
                let mut items = items.to_vec();
                items.insert(index(&arguments[1], items.len() + 1)?, last.clone());
                items.into()
            }
            Lists::Remove => {
                let gone =
                    last.items().iter().map(|at| index(at, items.len())).collect::<Attempt<Vec<_>>>()?;
                items
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| !gone.contains(at))
                    .map(|(_, item)| item.clone())
                    .collect()
            }
            Lists::Replace => {
                let (at, mut items) = (index(&arguments[1], items.len())?, items.to_vec());
                items[at] = last.clone();
                items.into()
            }
            Lists::Join => {
                let texts = items.iter().map(|item| self.text(item)).collect::<Attempt<Vec<_>>>()?;
                texts.join(&self.text(last)?).into()
            }
            Lists::Params => {
                let text = self.text(first)?;
                let inner = text.split_once('<').and_then(|(_, rest)| rest.rsplit_once('>'));
                Val::from_list(inner.map_or("", |(inner, _)| inner))
            }
            Lists::Unquote => Val::Text(self.text(first)?.trim_matches('"').into()),
        })
    }
}
