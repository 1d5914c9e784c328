//! Draws attributes as plain values, which rules can compute with, and spells those as MLIR.

use super::{Attempt, Env, Host, Interpreter, Val, length};
use crate::generate::literal;
use crate::generate::sampler::shaped;
use crate::grammar::pattern::class;
use crate::grammar::{AttrKind, Enum, Expr};
use crate::ir::{Attr, Type, TypeKind};

impl<'a, H: Host<'a>> Interpreter<'_, H> {
    fn constant_part(&mut self, expr: &Expr) -> Attempt<Val> {
        self.eval(expr, &mut Env::default())
    }

    /// A plain value for an attribute that `expr` describes.
    pub(super) fn draw_described(&mut self, expr: &Expr) -> Attempt<Val> {
        match (expr, self.constant_part(expr)?) {
            (Expr::Kind(kind), _) => self.draw_attribute(kind),
            // Which kind it is has been chosen only now, so nobody else could spell it.
            (_, kind @ Val::Kind(_)) => {
                Ok(self.spell(None, &kind)?.map_or(Val::Absent, |attr| Val::Text(attr.0)))
            }
            (_, val) => Ok(val),
        }
    }

    /// An attribute that `expr` describes.
    pub fn draw_spelled(&mut self, expr: &Expr) -> Attempt<Attr> {
        let described = self.constant_part(expr)?;
        Ok(self.spell(None, &described)?.ok_or("the attribute came out absent")?)
    }

    pub(super) fn draw_attribute(&mut self, kind: &AttrKind) -> Attempt<Val> {
        Ok(match kind {
            AttrKind::Integer(_, None) => Val::Int(self.dice().number()),
            AttrKind::Integer(_, Some((low, high))) => {
                let number = self.dice().number();
                let near_low = *high.min(&low.saturating_add(8));
                Val::Int(if (low..=high).contains(&&number) {
                    number
                } else {
                    self.dice().between(*low, near_low)
                })
            }
            AttrKind::Real(ty) => self.literal(ty, None)?.into(),
            AttrKind::Boolean => self.dice().chance(50).into(),
            AttrKind::Unit => true.into(),
            AttrKind::Symbol => {
                let known = self.draft().symbols(None);
                self.dice().pick(&known).cloned().unwrap_or_else(|| Val::Text("@undefined".into()))
            }
            AttrKind::TypeOf(pattern) => {
                let pattern = self.constant_part(pattern)?;
                Val::Type(self.type_of(&pattern)?)
            }
            AttrKind::DenseArray(_, (least, most)) => {
                let count = self.array_length(*least, *most)?;
                Val::of_ints((0..count).map(|_| self.dice().number()))
            }
            AttrKind::Array(item, (least, most)) => (0..self.array_length(*least, *most)?)
                .map(|_| self.draw_described(item))
                .collect::<Attempt<_>>()?,
            AttrKind::Elements(element) => {
                let size = self.dice().size();
                let ty = self.elements_type(element, size)?;
                self.literal(&ty, None)?.into()
            }
            AttrKind::Enum(cases) => self.draw_case(cases)?,
        })
    }

    fn array_length(&mut self, least: i64, most: i64) -> Attempt<usize> {
        length(self.dice().between(least, most.min(least.saturating_add(4))))
    }

    fn elements_type(&mut self, element: &Expr, size: i64) -> Attempt<Type> {
        let element = self.constant_part(element)?;
        shaped(class::TENSOR, Some(vec![size]), self.type_of(&element)?, None, None)
    }

    fn draw_case(&mut self, cases: &Enum) -> Attempt<Val> {
        let first = self.dice().below(cases.cases.len());
        let word =
            |at: usize| Attempt::Ok(Val::Text(cases.cases.get(at).ok_or("the enum is empty")?.0.clone()));
        let second = self.dice().below(cases.cases.len());
        // The first flag often means "none", and then stands alone.
        if cases.separator.is_some() && first > 0 && second > first && self.dice().chance(50) {
            return Ok(vec![word(first)?, word(second)?].into());
        }
        word(first)
    }

    /// `val` as an attribute of that kind. Text that is no case of an enum is taken as it stands.
    pub fn spell(&mut self, kind: Option<&AttrKind>, val: &Val) -> Attempt<Option<Attr>> {
        let text = match (kind, val) {
            (_, Val::Absent) | (Some(AttrKind::Unit), Val::Int(0)) => return Ok(None),
            (_, Val::Kind(kind)) => {
                let drawn = self.draw_attribute(kind)?;
                return self.spell(Some(kind), &drawn);
            }
            (Some(AttrKind::Enum(cases)), _) if let Some(text) = spell_case(cases, val) => text,
            (Some(AttrKind::Integer(ty, _) | AttrKind::Real(ty)), Val::Int(_)) => {
                self.literal(ty, Some(val))?
            }
            (Some(AttrKind::Boolean), Val::Int(truth)) => (*truth != 0).to_string(),
            (Some(AttrKind::Unit), _) => "unit".into(),
            (Some(AttrKind::Symbol), Val::Text(name)) if name.starts_with('"') => {
                format!("@{}", name.trim_matches('"'))
            }
            (Some(AttrKind::DenseArray(ty, _)), Val::List(_) | Val::Int(_)) => dense_array(ty, &val.ints()?),
            (Some(AttrKind::Elements(element)), Val::List(items)) => {
                let ty = self.elements_type(element, items.len() as i64)?;
                self.literal(&ty, Some(val))?
            }
            (_, Val::List(items)) => {
                let item_kind = match kind {
                    Some(AttrKind::Array(Expr::Kind(item), _)) => Some(&**item),
                    _ => None,
                };
                let items =
                    items.iter().map(|item| self.spell(item_kind, item)).collect::<Attempt<Vec<_>>>()?;
                format!("[{}]", items.iter().flatten().map(Attr::as_str).collect::<Vec<_>>().join(", "))
            }
            (_, Val::Text(text)) => return Ok(Some(Attr(text.clone()))),
            (_, Val::Int(number)) => number.to_string(),
            _ => self.text(val)?,
        };
        Ok(Some(text.into()))
    }
}

pub(super) fn dense_array(ty: &Type, numbers: &[i64]) -> String {
    let is_signed_word = matches!(ty.kind(), TypeKind::Int { width: 64, .. });
    let spell =
        |&number: &i64| if is_signed_word { Some(number.to_string()) } else { literal::spell(ty, number) };
    match numbers.iter().filter_map(spell).collect::<Vec<_>>() {
        numbers if numbers.is_empty() => format!("array<{ty}>"),
        numbers => format!("array<{ty}: {}>", numbers.join(", ")),
    }
}

/// `None` unless `val` is a case, a list of flags, or a number.
fn spell_case(cases: &Enum, val: &Val) -> Option<String> {
    if let Val::Int(number) = val {
        return Some(cases.form.replace('%', &number.to_string()));
    }
    let case =
        |val: &Val| cases.cases.iter().find(|(word, _)| matches!(val, Val::Text(text) if text == word));
    let chosen = val.items().iter().map(case).collect::<Option<Vec<_>>>()?;
    let inner = match chosen.iter().try_fold(0, |all, (_, number)| Some(all | (*number)?)) {
        Some(number) => number.to_string(),
        None => chosen
            .iter()
            .map(|(word, _)| &**word)
            .collect::<Vec<_>>()
            .join(cases.separator.as_deref().unwrap_or("")),
    };
    Some(cases.form.replace('%', &inner))
}
