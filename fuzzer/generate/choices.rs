//! Random choices, read from `arbitrary` bytes. Once those run out, every choice is the plainest.

use arbitrary::Unstructured;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub struct Choices<'a>(Unstructured<'a>);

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
            2..=1024 => (usize::from(self.0.arbitrary::<u16>().unwrap_or(0)) * bound) >> 16,
            _ => ((u128::from(self.0.arbitrary::<u64>().unwrap_or(0)) * bound as u128) >> 64) as usize,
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
        weights.position(|weight| left.checked_sub(weight as usize).map(|rest| left = rest).is_none())
    }

    pub fn pick_weighted<T: Copy>(&mut self, items: &[(T, u32)]) -> Option<T> {
        self.weighted(items.iter().map(|item| item.1)).map(|at| items[at].0)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for at in 0..items.len() {
            items.swap(at, at + self.below(items.len() - at));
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

    pub fn total(&self) -> usize {
        self.0.last().map_or(0, |last| last.1)
    }

    pub fn draw(&self, choices: &mut Choices) -> Option<usize> {
        let point = choices.below(self.total());
        self.0.get(self.0.partition_point(|entry| entry.1 <= point)).map(|entry| entry.0)
    }
}
