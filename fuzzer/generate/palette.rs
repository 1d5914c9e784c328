//! The few types, sizes and kinds of oddity that one program is made of.
//!
//! Keeping them few lets ops consume one another's results, and lets an oddity meet ordinary code.

use super::choices::Choices;
use crate::grammar::pattern::{Classes, class};
use crate::ir::{Type, TypeKind};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug)]
pub enum Oddity {
    /// Unusual integers and floats, complex numbers, aggregates and other dialects' types as elements.
    Element,
    RankZero,
    SizeZero,
    SizeOne,
    Dynamic,
    Unranked,
    Scalable,
    Huge,
    Layout,
    Encoding,
    Space,
    /// A container or another dialect's type where a scalar is usual.
    Class,
    /// Zero, negative and extreme numbers; sparse and resource constants.
    Number,
    /// Whatever a table marks with `odd()`.
    Rule,
    Tag,
}

impl Oddity {
    const ALL: [Self; 15] = [
        Self::Element,
        Self::RankZero,
        Self::SizeZero,
        Self::SizeOne,
        Self::Dynamic,
        Self::Unranked,
        Self::Scalable,
        Self::Huge,
        Self::Layout,
        Self::Encoding,
        Self::Space,
        Self::Class,
        Self::Number,
        Self::Rule,
        Self::Tag,
    ];

    /// How many programs in a hundred have it.
    fn share(self) -> usize {
        match self {
            Self::Dynamic | Self::Number => 40,
            Self::Element | Self::Rule => 35,
            Self::SizeOne => 30,
            Self::Class => 20,
            Self::Layout => 18,
            Self::RankZero => 15,
            Self::SizeZero | Self::Scalable | Self::Space => 12,
            Self::Unranked => 10,
            Self::Tag => 8,
            Self::Encoding => 6,
            Self::Huge => 5,
        }
    }
}

fn types(names: &str) -> Vec<Type> {
    names.split(' ').filter_map(|name| Type::parse(name).ok()).collect()
}

/// Repeats stand for weight.
pub static ORDINARY: LazyLock<Vec<Type>> =
    LazyLock::new(|| types("f32 f32 f32 f32 i32 i32 i32 i64 i64 f16 f64 bf16 i8 i16 i1 index"));
/// The scalars that every supported MLIR has; tables offer the newer ones.
pub static UNUSUAL: LazyLock<Vec<Type>> = LazyLock::new(|| {
    types(
        "i0 i0 i1 i1 index index index i2 i4 i4 i7 i24 i33 i48 i65 i128 i128 i512 si1 si8 si16 si32 si64 ui1 ui4 ui8 \
         ui16 ui32 ui64 ui128 f80 f128 tf32 bf16 f8E5M2 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ",
    )
});

#[derive(Debug)]
pub struct Palette {
    pub elements: Vec<Type>,
    pub sizes: Vec<i64>,
    /// The containers that this program favours where a pattern leaves the class open.
    pub containers: Classes,
    /// How often, in a hundred, a missing value becomes an argument of the function.
    pub argument_share: usize,
    /// Whether a value that does not fit another dialect's op is cast for it.
    pub has_casts: bool,
    rates: [usize; Oddity::ALL.len()],
}

impl Palette {
    pub fn draw(choices: &mut Choices) -> Self {
        let mut rates = [0; Oddity::ALL.len()];
        for oddity in Oddity::ALL {
            if choices.chance(oddity.share()) {
                rates[oddity as usize] = choices.of([15, 30, 60]);
            }
        }
        let count = choices.between(1, 3);
        let mut elements: Vec<Type> = (0..count).filter_map(|_| choices.pick(&ORDINARY).cloned()).collect();
        // With one of each kind at hand, ops that take only integers or only floats agree as well.
        for (kind, usual) in [(class::FLOAT, &ORDINARY[0]), (class::INT, &ORDINARY[4])] {
            if !elements.iter().any(|ty| crate::grammar::pattern::class_of(ty) == kind) && choices.chance(70)
            {
                elements.push(usual.clone());
            }
        }
        Self {
            elements,
            sizes: (0..choices.between(2, 3))
                .map(|_| choices.of([2, 2, 3, 4, 4, 4, 5, 6, 8, 8, 16, 32]))
                .collect(),
            containers: choices.of([0, class::VECTOR, class::TENSOR, class::MEMREF, class::SHAPED]),
            argument_share: choices.of([85, 55, 25]),
            has_casts: false,
            rates,
        }
    }

    /// Makes the palette that of an existing program, so that what is added suits it.
    pub fn adopt(&mut self, types: &[Type], choices: &mut Choices) {
        for _ in 0..4 {
            let Some(ty) = choices.pick(types) else { return };
            let element = ty.element().unwrap_or(ty);
            if !matches!(element.kind(), TypeKind::Index | TypeKind::Dialect(_) | TypeKind::Function { .. }) {
                self.elements.push(element.clone());
            }
            self.sizes.extend(ty.dims().unwrap_or_default().iter().filter(|size| (1..=64).contains(*size)));
        }
    }

    pub fn has(&self, oddity: Oddity) -> bool {
        self.rates[oddity as usize] > 0
    }

    pub fn set_rate(&mut self, oddity: Oddity, percent: usize) {
        self.rates[oddity as usize] = percent;
    }

    pub fn odd(&self, oddity: Oddity, choices: &mut Choices) -> bool {
        self.has(oddity) && choices.chance(self.rates[oddity as usize])
    }

    /// A static size, at least 1.
    pub fn size(&self, choices: &mut Choices) -> i64 {
        if self.odd(Oddity::SizeOne, choices) { 1 } else { choices.pick(&self.sizes).copied().unwrap_or(4) }
    }

    /// A small number, or now and then an extreme one.
    pub fn number(&self, choices: &mut Choices) -> i64 {
        if self.odd(Oddity::Number, choices) {
            extreme(choices)
        } else if choices.chance(30) {
            self.size(choices)
        } else {
            choices.of([0, 0, 1, 1, 2, 3])
        }
    }
}

/// A number at which arithmetic tends to go wrong.
pub fn extreme(choices: &mut Choices) -> i64 {
    match choices.below(8) {
        0..=1 => 0,
        2..=3 => -1,
        4 => -choices.between(2, 9),
        5 => choices.of([i64::MAX, i64::MIN + 1, i64::MAX - 1, 1 << 62]),
        _ => {
            (1i64 << choices.of([5, 6, 7, 8, 16, 31, 31, 32, 32, 33])) * choices.of([1, 1, -1])
                - choices.between(0, 1)
        }
    }
}
