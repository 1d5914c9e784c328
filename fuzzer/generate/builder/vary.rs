//! Neighbours of a type or attribute: the same but for one oddity.

use super::{Builder, holds, shaped};
use crate::generate::language::{Attempt, Val, require};
use crate::generate::palette::{ORDINARY, Oddity, UNUSUAL, extreme};
use crate::grammar::Hook;
use crate::grammar::pattern::{Pattern, Test, class, class_of};
use crate::ir::{DYNAMIC, Type, TypeKind};

impl Builder<'_> {
    /// Another element type, mostly of the same class.
    pub fn vary_element(&mut self, element: &Type) -> Attempt<Type> {
        let classes = match class_of(element) {
            _ if self.choices.chance(25) => class::SCALAR,
            class::INT | class::INDEX => class::INT | class::INDEX,
            other => other,
        };
        let list = if self.choices.chance(70) { &UNUSUAL } else { &ORDINARY };
        let fitting = list.iter().map(|ty| u32::from(class_of(ty) & classes != 0 && ty != element));
        match (self.choices.weighted(fitting), self.choices.below(12)) {
            (_, 0) => self.offered(Hook::Element, Val::Absent).and_then(|val| self.type_of(&val)),
            (_, 1) => self.sample(&Test::Class(class::COMPLEX | class::VECTOR | class::DIALECT).into()),
            (Some(at), _) => Ok(list[at].clone()),
            (None, _) => self.sample(&Test::Class(class_of(element)).into()),
        }
    }

    /// Another size for a dimension of any container.
    pub fn vary_size(&mut self, size: i64) -> i64 {
        let near = [size.saturating_add(1).max(1), size.saturating_mul(2).max(2)];
        self.choices.of([0, 0, 1, 1, 1, DYNAMIC, DYNAMIC, DYNAMIC, near[0], near[1], 3, 1 << 32])
    }

    /// A type with one thing changed: its element, a size, its rank, its container or an attribute.
    pub fn vary_type(&mut self, ty: &Type) -> Attempt<Type> {
        let Some(element) = ty.element() else {
            return match self.choices.below(5) {
                0 | 1 => self.vary_element(ty),
                2 => self.sample(&Pattern::any()),
                _ => self.sample(
                    &Pattern::from(Test::Class(class::SHAPED))
                        .and(Test::Of(Test::Exact(ty.clone()).into()).into()),
                ),
            };
        };
        let (mut container, mut dims, mut element) =
            (class_of(ty), ty.dims().map(<[_]>::to_vec), element.clone());
        let (mut attr, mut space) = match ty.kind() {
            TypeKind::Tensor { encoding, .. } => (encoding.clone(), None),
            TypeKind::MemRef { layout, space, .. } => (layout.clone(), space.clone()),
            _ => (None, None),
        };
        let sizes = dims.get_or_insert_default();
        let at = self.choices.below(sizes.len());
        match self.choices.below(14) {
            0..=1 => element = self.vary_element(&element)?,
            2 => return Ok(element),
            3 => container = self.choices.of([class::VECTOR, class::TENSOR, class::MEMREF]),
            4 => (dims, attr) = (None, None),
            5 => (*sizes, attr) = (Vec::new(), None),
            6 => (attr, ()) = (None, sizes.insert(at, self.palette.size(&mut self.choices))),
            7 if !sizes.is_empty() => (attr, _) = (None, sizes.remove(at)),
            8..=9 if container == class::VECTOR && !sizes.is_empty() => sizes[at] = sizes[at].wrapping_neg(),
            8 if container == class::MEMREF => space = self.offered_attribute(Hook::Space, Val::Absent),
            8..=10 if container != class::VECTOR => {
                let hook = if container == class::TENSOR { Hook::Encoding } else { Hook::Layout };
                attr = self.offered_attribute(hook, Val::of_ints(sizes.iter().copied()));
            }
            _ if sizes.is_empty() => sizes.push(1),
            _ => sizes[at] = self.vary_size(sizes[at]),
        }
        require(holds(container, &element), "the container cannot hold that")?;
        let is_modest = container != class::VECTOR || dims.iter().flatten().all(|&size| size < 1 << 16);
        require(is_modest, "lowering so large a vector would only run out of time")?;
        shaped(container, dims, element, attr.filter(|_| container == class_of(ty)), space)
    }

    pub fn vary_number(&mut self, number: i64) -> i64 {
        match self.choices.below(6) {
            0 => number.wrapping_add(1),
            1 => number.wrapping_sub(1),
            2 => self.choices.between(0, 8),
            _ => extreme(&mut self.choices),
        }
    }

    /// `text` with one of its free-standing integers changed.
    pub fn vary_numbers(&mut self, text: &str) -> Attempt<String> {
        let mut spans = Vec::new();
        let mut start = 0;
        for word in text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"-._".contains(c)) {
            spans.extend(word.parse::<i64>().ok().map(|number| (start..start + word.len(), number)));
            start += word.len() + 1;
        }
        let (span, number) = self.choices.pick(&spans).ok_or("it holds no number")?;
        let mut new = self.vary_number(*number);
        if !text.contains("i64") && !text.contains("index") {
            new = if text.contains("i32") { i64::from(new as i32) } else { new };
        }
        Ok(format!("{}{new}{}", &text[..span.start], &text[span.end..]))
    }

    /// Makes what is drawn from now on odd in the given ways.
    pub fn encourage(&mut self, oddities: &[Oddity]) {
        oddities.iter().for_each(|&oddity| self.palette.set_rate(oddity, 70));
    }
}
