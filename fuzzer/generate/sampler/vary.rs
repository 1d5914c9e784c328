//! Neighbours of a type: the same but for one oddity.

use super::container::{holds, shaped};
use super::{TypeSampler, TypeSource};
use crate::generate::failure::{Attempt, require};
use crate::generate::palette::{ORDINARY, UNUSUAL};
use crate::grammar::Hook;
use crate::grammar::pattern::{Pattern, Test, class, class_of};
use crate::ir::{Type, TypeKind};

impl<'a, S: TypeSource<'a>> TypeSampler<'_, S> {
    /// Another element type, mostly of the same class.
    pub fn vary_element(&mut self, element: &Type) -> Attempt<Type> {
        let classes = match class_of(element) {
            _ if self.dice().chance(25) => class::SCALAR,
            class::INT | class::INDEX => class::INT | class::INDEX,
            other => other,
        };
        let list = if self.dice().chance(70) { &UNUSUAL } else { &ORDINARY };
        let fitting = list.iter().map(|ty| u32::from(class_of(ty) & classes != 0 && ty != element));
        match (self.dice().weighted(fitting), self.dice().below(12)) {
            (_, 0) => self.source.offered_type(Hook::Element),
            (_, 1) => self.sample(&Test::Class(class::COMPLEX | class::VECTOR | class::DIALECT).into()),
            (Some(at), _) => Ok(list[at].clone()),
            (None, _) => self.sample(&Test::Class(class_of(element)).into()),
        }
    }

    /// A type with one thing changed: its element, a size, its rank, its container or an attribute.
    pub fn vary_type(&mut self, ty: &Type) -> Attempt<Type> {
        let Some(element) = ty.element() else {
            return match self.dice().below(5) {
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
        let at = self.dice().below(sizes.len());
        match self.dice().below(14) {
            0..=1 => element = self.vary_element(&element)?,
            2 => return Ok(element),
            3 => container = self.dice().of([class::VECTOR, class::TENSOR, class::MEMREF]),
            4 => (dims, attr) = (None, None),
            5 => (*sizes, attr) = (Vec::new(), None),
            6 => {
                attr = None;
                sizes.insert(at, self.dice().size());
            }
            7 if !sizes.is_empty() => {
                attr = None;
                sizes.remove(at);
            }
            8..=9 if container == class::VECTOR && !sizes.is_empty() => sizes[at] = sizes[at].wrapping_neg(),
            8 if container == class::MEMREF => space = self.source.offered_attribute(Hook::Space, None),
            8..=10 if container != class::VECTOR => {
                let hook = if container == class::TENSOR { Hook::Encoding } else { Hook::Layout };
                attr = self.source.offered_attribute(hook, Some(sizes));
            }
            _ if sizes.is_empty() => sizes.push(1),
            _ => sizes[at] = self.dice().vary_size(sizes[at]),
        }
        require(holds(container, &element), "the container cannot hold that")?;
        let is_modest = container != class::VECTOR || dims.iter().flatten().all(|&size| size < 1 << 16);
        require(is_modest, "lowering so large a vector would only run out of time")?;
        shaped(container, dims, element, attr.filter(|_| container == class_of(ty)), space)
    }
}
