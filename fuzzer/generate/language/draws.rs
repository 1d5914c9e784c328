//! Functions that make random choices.

use super::{Attempt, Host, Interpreter, Val, require};
use crate::generate::literal;
use crate::generate::palette::Oddity;
use crate::grammar::{AttrKind, Draws};
use crate::ir::{DYNAMIC, Type};

impl<'a, H: Host<'a>> Interpreter<'_, H> {
    pub(super) fn draw_function(&mut self, function: Draws, arguments: &[Val]) -> Attempt<Val> {
        let (first, second) = (arguments.first().unwrap_or(&Val::Absent), arguments.get(1));
        Ok(match function {
            Draws::Int => {
                let (low, high) = (first.int()?, arguments[1].int()?);
                require(low <= high && low != DYNAMIC, "the range is empty or dynamic")?;
                Val::Int(self.dice().between(low, high))
            }
            Draws::Chance => self.dice().chance(first.int()?.clamp(0, 100) as usize).into(),
            Draws::Odd => self.dice().odd(Oddity::Rule).into(),
            Draws::Size => Val::Int(self.dice().size()),
            Draws::Number => Val::Int(self.dice().number()),
            Draws::Choose => self.dice().pick(&first.items()).cloned().ok_or("the list is empty")?,
            Draws::Shuffle => {
                let mut items = first.items().to_vec();
                self.dice().shuffle(&mut items);
                items.into()
            }
            Draws::Subset => {
                let items = first.items();
                let mut wanted = match second {
                    Some(count) => usize::try_from(count.int()?).unwrap_or(usize::MAX),
                    None => self.dice().below(items.len() + 1),
                };
                require(wanted <= items.len(), "the list is too short")?;
                let chosen = items.iter().enumerate().filter(|(at, _)| {
                    let taken = self.dice().below(items.len() - at) < wanted;
                    wanted -= usize::from(taken);
                    taken
                });
                chosen.map(|(_, item)| item.clone()).collect()
            }
            Draws::Sample => first.map(&mut |pattern| Ok(Val::Type(self.type_of(pattern)?)))?,
            Draws::Literal => {
                let ty = self.type_of(first)?;
                self.literal(&ty, second)?.into()
            }
            Draws::Attr => {
                let attr = match (first, second) {
                    (Val::Kind(kind), Some(val)) => self.spell(Some(kind), val)?,
                    (_, val) => self.spell(None, val.unwrap_or(first))?,
                };
                attr.map_or(Val::Absent, |attr| Val::Text(attr.0))
            }
            Draws::Spell => match first {
                Val::Kind(kind) => match (&**kind, self.draw_attribute(kind)?) {
                    (AttrKind::Enum(cases), Val::List(flags)) => {
                        let words = flags.iter().map(|flag| self.text(flag)).collect::<Attempt<Vec<_>>>()?;
                        words.join(cases.separator.as_deref().unwrap_or_default()).into()
                    }
                    (_, plain) => plain,
                },
                plain => plain.clone(),
            },
        })
    }

    /// A constant of `ty`: a random one, or the given number, text or list of them.
    pub(super) fn literal(&mut self, ty: &Type, given: Option<&Val>) -> Attempt<String> {
        const NONE: &str = "the type has no such constant";
        let Some(given) = given else {
            return self.dice().constant(ty);
        };
        let spell = |val: &Val| match val {
            Val::Int(number) => Ok(literal::spell(ty.element().unwrap_or(ty), *number).ok_or(NONE)?),
            _ => self.text(val),
        };
        let elements = given.items().iter().map(spell).collect::<Attempt<Vec<_>>>()?;
        require(ty.element().is_none() || ty.dims().is_some_and(|dims| !dims.contains(&DYNAMIC)), NONE)?;
        Ok(if ty.element().is_some() {
            literal::dense(ty, &elements)
        } else {
            literal::typed(ty, &elements.concat())
        })
    }
}
