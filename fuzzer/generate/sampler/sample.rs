//! Draws a type from a pattern, out of the program's palette where it can.

use super::container::{element_classes, holds, shaped};
use super::{TypeSampler, TypeSource};
use crate::generate::dice::Dice;
use crate::generate::failure::{Attempt, require};
use crate::generate::palette::{ORDINARY, Oddity, UNUSUAL};
use crate::grammar::Hook;
use crate::grammar::pattern::{Classes, Measure, Pattern, Test, class, class_of, position};
use crate::ir::{DYNAMIC, Signedness, Type, TypeKind};

const TRIES: usize = 10;
/// How often each class is drawn where a pattern allows several, as usual and when the program is odd.
const CLASS_WEIGHTS: [(Classes, u32, u32); 9] = [
    (class::SCALAR, 400, 100),
    (class::VECTOR, 60, 200),
    (class::TENSOR, 60, 200),
    (class::MEMREF, 60, 200),
    (class::DIALECT, 30, 200),
    (class::COMPLEX, 3, 60),
    (class::TUPLE, 1, 20),
    (class::FUNCTION, 1, 20),
    (class::NONE, 1, 10),
];
/// What a type within a type adds to the depth, so that few levels use it up.
const NESTING_COST: usize = 30;
const DEEP: usize = 200;

/// Whether the pattern plainly asks for a type without a rank.
fn is_unranked(pattern: &Pattern) -> bool {
    match pattern.test() {
        Test::Not(inner) => matches!(inner.test(), Test::Ranked),
        Test::All(parts) => parts.iter().any(is_unranked),
        _ => false,
    }
}

/// The tests that one way through a pattern demands.
#[derive(Default)]
struct Demands<'p>(Vec<&'p Test>);

impl Demands<'_> {
    /// `Some(true)` if such a test is demanded, `Some(false)` if its opposite is.
    fn stance(&self, is_it: fn(&Test) -> bool) -> Option<bool> {
        self.0.iter().find_map(|test| match test {
            Test::Not(inner) => is_it(inner.test()).then_some(false),
            _ => is_it(test).then_some(true),
        })
    }

    fn measures(&self) -> impl Iterator<Item = (Measure, &[i64])> {
        self.0.iter().filter_map(|test| {
            if let Test::Measure(measure, numbers) = test { Some((*measure, &numbers[..])) } else { None }
        })
    }

    fn allows_rank(&self, rank: usize) -> bool {
        self.measures().all(|(measure, numbers)| match measure {
            Measure::Rank => numbers.contains(&(rank as i64)),
            Measure::MinRank => numbers.first().is_none_or(|&least| rank as i64 >= least),
            Measure::Dim => numbers.first().is_some_and(|&at| position(at, rank).is_some()),
            Measure::Count => rank > 0 || numbers.contains(&1),
            _ => true,
        })
    }
}

impl<'a, S: TypeSource<'a>> TypeSampler<'_, S> {
    pub fn sample(&mut self, pattern: &Pattern) -> Attempt<Type> {
        self.sample_among(pattern, class::ALL)
    }

    fn sample_among(&mut self, pattern: &Pattern, classes: Classes) -> Attempt<Type> {
        if let Test::Exact(ty) = pattern.test() {
            return Ok(ty.clone());
        }
        let mut failure = "no type fits the pattern".into();
        for _ in 0..TRIES {
            self.source.effort().take_step()?;
            let Some(chosen) = self.draw_class(pattern.classes() & classes) else { break };
            match self.sample_class(pattern, chosen) {
                Ok(ty) if pattern.matches(&ty) => return Ok(ty),
                Ok(_) => {}
                Err(cause) => failure = cause,
            }
        }
        Err(failure)
    }

    fn draw_class(&mut self, allowed: Classes) -> Option<Classes> {
        let (is_odd, favoured) = (self.dice().odd(Oddity::Class), self.dice().palette.containers);
        let allowed = if self.source.effort().depth > DEEP { allowed & class::SCALAR } else { allowed };
        let weights = CLASS_WEIGHTS.iter().map(|&(classes, usual, odd)| match classes {
            _ if classes & allowed == 0 => 0,
            _ if is_odd => odd,
            _ if classes & favoured != 0 => usual * 8,
            _ => usual,
        });
        self.dice().weighted(weights).map(|at| CLASS_WEIGHTS[at].0 & allowed)
    }

    fn collect<'p>(&mut self, pattern: &'p Pattern, classes: Classes, demands: &mut Demands<'p>) {
        match pattern.test() {
            Test::All(parts) => parts.iter().for_each(|part| self.collect(part, classes, demands)),
            Test::OneOf(parts) => {
                let unranked = if self.dice().odd(Oddity::Unranked) { 200 } else { 1 };
                let weigh = |part: &Pattern| match part.classes() & classes {
                    0 => 0,
                    _ if is_unranked(part) => unranked,
                    _ => 50,
                };
                let chosen = self.dice().weighted(parts.iter().map(weigh));
                if let Some(at) = chosen {
                    self.collect(&parts[at], classes, demands);
                }
            }
            test => demands.0.push(test),
        }
    }

    fn sample_class(&mut self, pattern: &Pattern, classes: Classes) -> Attempt<Type> {
        if classes & class::SCALAR != 0
            && let Some(scalar) = self.listed_scalar(pattern, classes)
        {
            return Ok(scalar);
        }
        let mut demands = Demands::default();
        self.collect(pattern, classes, &mut demands);
        if let Some(Test::Exact(ty)) = demands.0.iter().find(|test| matches!(test, Test::Exact(_))) {
            return Ok(ty.clone());
        }
        self.source.effort().depth += NESTING_COST;
        let made = self.construct(&demands, classes);
        self.source.effort().depth -= NESTING_COST;
        made
    }

    fn construct(&mut self, demands: &Demands, classes: Classes) -> Attempt<Type> {
        let mut any_types = |most| {
            let count = self.dice().between(0, most);
            (0..count).map(|_| self.sample(&Pattern::any())).collect::<Attempt<Vec<_>>>()
        };
        Ok(Type::new(match classes {
            class::TUPLE => TypeKind::Tuple(any_types(2)?),
            class::FUNCTION => TypeKind::Function { inputs: any_types(2)?, results: any_types(1)? },
            class::VECTOR | class::TENSOR | class::MEMREF => return self.sample_shaped(demands, classes),
            class::DIALECT => return self.sample_dialect_type(demands),
            class::COMPLEX => TypeKind::Complex(self.sample_element(demands, classes)?),
            class::NONE => TypeKind::None,
            _ => {
                let widths = demands.measures().find(|(measure, _)| *measure == Measure::Width);
                let width = widths.and_then(|(_, widths)| u32::try_from(*self.dice().pick(widths)?).ok());
                let sign = demands
                    .0
                    .iter()
                    .find_map(|test| if let Test::Sign(sign) = test { Some(*sign) } else { None });
                TypeKind::Int {
                    width: width.ok_or("no scalar fits")?,
                    signedness: sign.unwrap_or(Signedness::Signless),
                }
            }
        }))
    }

    /// An integer, index or float from the palette or the common lists.
    fn listed_scalar(&mut self, pattern: &Pattern, classes: Classes) -> Option<Type> {
        let fits = |ty: &Type| class_of(ty) & classes != 0 && pattern.matches(ty);
        let is_odd = self.dice().odd(Oddity::Element);
        if is_odd && self.dice().chance(15) {
            let offered = self.source.offered_type(Hook::Element);
            if let Some(ty) = offered.ok().filter(fits) {
                return Some(ty);
            }
        }
        let Dice { choices, palette } = self.dice();
        let lists: [&[Type]; 3] = [if is_odd { &UNUSUAL } else { &palette.elements }, &ORDINARY, &UNUSUAL];
        let chosen = lists.into_iter().find_map(|list| {
            let fitting = list.iter().map(|ty| u32::from(fits(ty)));
            choices.weighted(fitting).map(|at| list[at].clone())
        })?;
        // An odd type that comes again meets more ops.
        if is_odd && palette.elements.len() < 6 && choices.chance(50) {
            palette.elements.push(chosen.clone());
        }
        Some(chosen)
    }

    fn sample_dialect_type(&mut self, demands: &Demands) -> Attempt<Type> {
        let name =
            demands.0.iter().find_map(|test| if let Test::Named(name) = test { Some(name) } else { None });
        match name {
            Some(name) => self.source.named_type(name),
            None => self.source.offered_type(Hook::Type),
        }
    }

    fn sample_element(&mut self, demands: &Demands, container: Classes) -> Attempt<Type> {
        let inner = demands
            .0
            .iter()
            .filter_map(|test| if let Test::Of(inner) = test { Some(inner.clone()) } else { None });
        let pattern = inner.fold(Pattern::any(), Pattern::and);
        let usual = if container == class::COMPLEX && !self.dice().palette.has(Oddity::Element) {
            class::FLOAT
        } else {
            class::SCALAR
        };
        if pattern.classes() & usual == 0 {
            return self.sample(&pattern);
        }
        if container != class::COMPLEX && self.dice().odd(Oddity::Element) && self.dice().chance(35) {
            let offered = (container == class::TENSOR && self.dice().chance(30))
                .then(|| self.source.offered_type(Hook::Element));
            let odd = match offered {
                Some(offered) => offered,
                None if self.dice().chance(50) && container != class::VECTOR => {
                    self.sample_among(&pattern, class::COMPLEX)
                }
                None => self.sample_among(&pattern, element_classes(container) & !class::SCALAR),
            };
            if let Some(odd) = odd.ok().filter(|odd| pattern.matches(odd)) {
                return Ok(odd);
            }
        }
        self.sample_among(&pattern, usual & element_classes(container))
    }

    fn sample_shaped(&mut self, demands: &Demands, container: Classes) -> Attempt<Type> {
        let element = self.sample_element(demands, container)?;
        if let Some(Test::Like(other)) = demands.0.iter().find(|test| matches!(test, Test::Like(_))) {
            require(holds(container, &element), "the container cannot hold that")?;
            return Ok(other.with_element(element));
        }
        let needs_rank = |test: &&Test| {
            matches!(test, Test::Ranked | Test::Static | Test::Measure(..) | Test::Strided | Test::Encoded)
        };
        let unranked = container != class::VECTOR
            && !demands.0.iter().any(needs_rank)
            && (demands.stance(|test| matches!(test, Test::Ranked)) == Some(false)
                || self.dice().odd(Oddity::Unranked));
        let dims = if unranked { None } else { Some(self.sample_dims(demands, container)?) };
        let (hook, oddity, stance) = match container {
            class::TENSOR => {
                (Hook::Encoding, Oddity::Encoding, demands.stance(|test| matches!(test, Test::Encoded)))
            }
            _ => (
                Hook::Layout,
                Oddity::Layout,
                demands.stance(|test| matches!(test, Test::Identity)).map(|plain| !plain),
            ),
        };
        let mut attr = None;
        if let Some(dims) = dims
            .as_ref()
            .filter(|_| container != class::VECTOR && stance.unwrap_or_else(|| self.dice().odd(oddity)))
        {
            attr = self.source.offered_attribute(hook, Some(dims));
        }
        let space = (container == class::MEMREF && self.dice().odd(Oddity::Space))
            .then(|| self.source.offered_attribute(Hook::Space, None));
        shaped(container, dims, element, attr, space.flatten())
    }

    fn sample_dims(&mut self, demands: &Demands, container: Classes) -> Attempt<Vec<i64>> {
        if let Some((_, shape)) = demands.measures().find(|(measure, _)| *measure == Measure::Shape) {
            return Ok(shape.to_vec());
        }
        let zero = if self.dice().odd(Oddity::RankZero) { 5000 } else { 1 };
        let weights = if container == class::VECTOR {
            [zero, 600, 300, 80, 15, 3, 1]
        } else {
            [zero + 20, 350, 400, 150, 60, 8, 2]
        };
        let allowed = weights
            .into_iter()
            .enumerate()
            .map(|(rank, weight)| if demands.allows_rank(rank) { weight } else { 0 });
        let rank = self.dice().weighted(allowed).ok_or("no rank fits")?;
        let fixed = demands.stance(|test| matches!(test, Test::Static));
        let scalable = demands.stance(|test| matches!(test, Test::Scalable));
        let mut dims: Vec<i64> =
            (0..rank).map(|_| self.sample_size(container, fixed == Some(true))).collect();
        for (measure, numbers) in demands.measures() {
            match (measure, numbers) {
                (Measure::Count, _) if rank > 0 => {
                    dims.fill(1);
                    dims[rank - 1] = *self.dice().pick(numbers).ok_or("no count fits")?;
                }
                (Measure::Dim, [at, sizes @ ..]) => {
                    dims[position(*at, rank).ok_or("no such dimension")?] =
                        *self.dice().pick(sizes).ok_or("no size fits")?;
                }
                _ => {}
            }
        }
        let forced = if self.dice().chance(70) { rank.saturating_sub(1) } else { self.dice().below(rank) };
        for (at, size) in dims.iter_mut().enumerate() {
            if container != class::VECTOR {
                *size = if fixed == Some(false) && at == forced { DYNAMIC } else { *size };
            } else if scalable == Some(true) && at == forced
                || scalable != Some(false) && self.dice().odd(Oddity::Scalable)
            {
                *size = size.wrapping_neg();
            }
        }
        Ok(dims)
    }

    fn sample_size(&mut self, container: Classes, fixed: bool) -> i64 {
        match container {
            // Lowerings unroll vectors, and a huge one would only run out of time.
            class::VECTOR => self.dice().size(),
            _ if !fixed && self.dice().odd(Oddity::Dynamic) => DYNAMIC,
            _ if self.dice().odd(Oddity::SizeZero) => 0,
            _ if self.dice().odd(Oddity::Huge) => {
                self.dice().of([1 << 31, 1 << 32, (1 << 32) + 1, 1 << 62, i64::MAX])
            }
            _ => self.dice().size(),
        }
    }
}
