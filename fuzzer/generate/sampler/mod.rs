//! Draws types: from a pattern, or near a given type.

mod container;
mod sample;
mod vary;

pub use container::{holds, shaped};

use super::dice::Dice;
use super::effort::Effort;
use super::failure::Attempt;
use crate::grammar::Hook;
use crate::ir::{Attr, Name, Type};

/// What a sampler draws on. It makes builtin types itself, and asks here for all that dialects add.
pub trait TypeSource<'a>: Sized {
    fn dice(&mut self) -> &mut Dice<'a>;

    fn effort(&mut self) -> &mut Effort;

    /// A type for a pattern such as `!llvm.ptr`.
    fn named_type(&mut self, name: &Name) -> Attempt<Type>;

    /// Some dialect's type, or an unusual element.
    fn offered_type(&mut self, hook: Hook) -> Attempt<Type>;

    /// An encoding or a layout for that shape, or a memory space.
    fn offered_attribute(&mut self, hook: Hook, shape: Option<&[i64]>) -> Option<Attr>;

    fn sampler(&mut self) -> TypeSampler<'_, Self> {
        TypeSampler { source: self }
    }
}

pub struct TypeSampler<'s, S> {
    source: &'s mut S,
}

impl<'a, S: TypeSource<'a>> TypeSampler<'_, S> {
    fn dice(&mut self) -> &mut Dice<'a> {
        self.source.dice()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::choices::bytes_of;
    use crate::grammar::pattern::{Measure, Pattern, Test};
    use std::collections::BTreeSet;

    /// Knows no dialect.
    struct BuiltinSource<'a>(Dice<'a>, Effort);

    impl<'a> TypeSource<'a> for BuiltinSource<'a> {
        fn dice(&mut self) -> &mut Dice<'a> {
            &mut self.0
        }

        fn effort(&mut self) -> &mut Effort {
            &mut self.1
        }

        fn named_type(&mut self, _: &Name) -> Attempt<Type> {
            Err("no dialect is known".into())
        }

        fn offered_type(&mut self, _: Hook) -> Attempt<Type> {
            Err("no dialect is known".into())
        }

        fn offered_attribute(&mut self, _: Hook, _: Option<&[i64]>) -> Option<Attr> {
            None
        }
    }

    fn draws(draw: impl Fn(TypeSampler<BuiltinSource>) -> Attempt<Type>) -> Vec<Type> {
        let one =
            |seed| draw(BuiltinSource(Dice::new(&bytes_of(seed, 500)), Effort::for_ops(0)).sampler()).ok();
        (0..500).filter_map(one).collect()
    }

    #[test]
    fn samples_fit_their_pattern_and_are_varied() {
        let floats = Pattern::from(Test::Of(Pattern::named("Float").unwrap()));
        let pattern = floats.and(Test::Measure(Measure::Dim, vec![-1, 7]).into());
        let types = draws(|mut sampler| sampler.sample(&pattern));
        assert_eq!(types.len(), 500);
        assert!(types.iter().all(|ty| ty.dims().unwrap().last() == Some(&7)));
        assert!(BTreeSet::from_iter(types.iter().map(Type::to_string)).len() > 150);
    }

    #[test]
    fn neighbours_differ_in_element_size_rank_or_container() {
        let ty = Type::parse("tensor<4xf32>").unwrap();
        let neighbours =
            BTreeSet::from_iter(draws(|mut sampler| sampler.vary_type(&ty)).iter().map(Type::to_string));
        for wanted in
            ["f32", "tensor<?xf32>", "tensor<*xf32>", "tensor<f32>", "memref<4xf32>", "tensor<4xbf16>"]
        {
            assert!(neighbours.contains(wanted), "{wanted} is not in {neighbours:?}");
        }
    }
}
