//! Random choices, read from `arbitrary` bytes. Once those run out, every choice is the plainest.

use arbitrary::Unstructured;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng, TryRng, rand_core};
use rand_chacha::ChaCha8Rng;
use std::convert::Infallible;

/// A `rand` generator that gives zeros after its last byte. Distributions that reject samples, such as `Uniform`
/// and `WeightedIndex`, would loop on those for ever, so only single draws from ranges are used.
pub struct Choices<'a>(Unstructured<'a>);

impl TryRng for Choices<'_> {
    type Error = Infallible;

    /// Only the high half is read. A draw from a small range depends on no more, and a byte that changes
    /// nothing would waste the mutations of a fuzzer that supplies the bytes.
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(u32::from(self.0.arbitrary::<u16>().unwrap_or(0)) << 16)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0.arbitrary().unwrap_or(0))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

/// The bytes that stand for `seed`.
pub fn bytes_of(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub fn bytes_left(&self) -> usize {
        self.0.len()
    }

    /// A number in `0..bound`; 0 if that is empty.
    pub fn below(&mut self, bound: usize) -> usize {
        match bound {
            0..=1 => 0,
            2..=1024 => self.random_range(0..bound as u32) as usize,
            _ => self.random_range(0..bound as u64) as usize,
        }
    }

    /// A number in `low..=high`; `low` if that is empty.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        let span = usize::try_from(high.saturating_sub(low)).unwrap_or(0);
        low.wrapping_add(self.below(span.saturating_add(1)) as i64)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) + percent >= 100
    }

    pub fn happens(&mut self, probability: f64) -> bool {
        probability >= 1.0 || self.below(1024) as f64 + probability * 1024.0 >= 1024.0
    }

    pub fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        items.get(self.below(items.len()))
    }

    pub fn of<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)]
    }

    /// The index of one of `weights`, in proportion to it.
    pub fn weighted(&mut self, mut weights: impl Iterator<Item = u32> + Clone) -> Option<usize> {
        let mut left = self.below(weights.clone().map(|weight| weight as usize).sum());
        weights.position(|weight| {
            let is_chosen = left < weight as usize;
            left = left.saturating_sub(weight as usize);
            is_chosen
        })
    }

    pub fn pick_weighted<T: Copy>(&mut self, items: &[(T, u32)]) -> Option<T> {
        self.weighted(items.iter().map(|item| item.1)).map(|at| items[at].0)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        // Zeros would rotate the items, and the plainest order is the given one.
        if self.bytes_left() > 0 {
            items.shuffle(self);
        }
    }
}

/// Indices to draw from often, in proportion to fixed weights.
#[derive(Debug, Default)]
pub struct Urn(Vec<(usize, usize)>);

impl Urn {
    pub fn add(&mut self, item: usize, weight: u32) {
        if weight > 0 {
            self.0.push((item, self.total() + weight as usize));
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn total(&self) -> usize {
        self.0.last().map_or(0, |last| last.1)
    }

    pub fn draw(&self, choices: &mut Choices) -> Option<usize> {
        let point = choices.below(self.total());
        self.0.get(self.0.partition_point(|entry| entry.1 <= point)).map(|entry| entry.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn past_the_last_byte_every_choice_is_the_plainest() {
        let mut choices = Choices::new(&[]);
        assert_eq!([3, 1000, 1 << 40].map(|bound| choices.below(bound)), [0; 3]);
        assert_eq!(choices.between(-5, i64::MAX), -5);
        assert!(!choices.chance(99) && !choices.happens(0.99));
        assert!(choices.chance(100) && choices.happens(1.0));
        assert_eq!(choices.weighted([0, 1, 50].into_iter()), Some(1));
        let mut items = [1, 2, 3, 4];
        choices.shuffle(&mut items);
        assert_eq!(items, [1, 2, 3, 4]);
    }

    #[test]
    fn given_bytes_make_the_same_choices_everywhere() {
        let mut choices = Choices::new(&[0, 0x80, 0xff, 0xff, 0, 0, 0, 0, 0, 0, 0, 0x40]);
        assert_eq!([10, 10, 4000].map(|bound| choices.below(bound)), [5, 9, 1000]);
        assert_eq!(choices.bytes_left(), 0);
    }

    #[test]
    fn a_shuffle_reaches_every_order() {
        let bytes = bytes_of(1, 8000);
        let mut choices = Choices::new(&bytes);
        let shuffled = |_| {
            let mut items = [1, 2, 3, 4, 5];
            choices.shuffle(&mut items);
            items
        };
        assert_eq!(BTreeSet::from_iter((0..2000).map(shuffled)).len(), 120);
    }
}
