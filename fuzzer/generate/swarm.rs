//! The few dialects that one program draws its ops from.

use super::catalog::Catalog;
use super::choices::Choices;

#[derive(Debug, Default)]
pub struct Swarm {
    /// Dialects with their weights; the first leads.
    pub members: Vec<(usize, u32)>,
    /// Dialects that may supply values, functions and types, but few ops of their own.
    pub helpers: Vec<usize>,
}

impl Swarm {
    pub fn draw(catalog: &Catalog, weights: &[u32], choices: &mut Choices) -> Self {
        let mut left = weights.to_vec();
        let mut members = Vec::new();
        for _ in 0..choices.of([1, 2, 2, 3, 3, 3, 4]) {
            let Some(dialect) = choices.weighted(left.iter().copied()) else { break };
            left[dialect] = 0;
            members.push(dialect);
        }
        Self::of(catalog, &members, choices)
    }

    /// These dialects, and some of the companions that the settings allow.
    pub fn of(catalog: &Catalog, dialects: &[usize], choices: &mut Choices) -> Self {
        let mut swarm = Self::only(catalog, dialects);
        for &companion in dialects.iter().flat_map(|&dialect| &catalog.companions[dialect]) {
            if catalog.dialect_weights[companion] > 0 && !swarm.has(companion) && choices.chance(25) {
                swarm.members.push((companion, 1));
            }
        }
        swarm
    }

    pub fn only(catalog: &Catalog, dialects: &[usize]) -> Self {
        let companions =
            dialects.iter().map(|&dialect| &catalog.companions[dialect]).chain(catalog.companions.last());
        Self {
            members: dialects.iter().map(|&dialect| (dialect, 4)).collect(),
            helpers: companions.flatten().copied().collect(),
        }
    }

    pub fn has(&self, dialect: usize) -> bool {
        self.members.iter().any(|member| member.0 == dialect)
    }
}
