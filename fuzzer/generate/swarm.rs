//! The few dialects that one program draws its ops from.

use super::catalog::Catalog;
use super::choices::Choices;

#[derive(Debug, Default)]
pub struct Swarm {
    /// Dialects with their weights; the first leads.
    pub members: Vec<(usize, u32)>,
    /// Dialects that may supply values, functions and types, but few ops of their own.
    pub helpers: Vec<usize>,
    /// Whether a value of one member is turned into what the ops of the next one take.
    pub has_bridges: bool,
}

impl Swarm {
    pub fn draw(catalog: &Catalog, weights: Vec<u32>, choices: &mut Choices) -> Self {
        let count = choices.of([1, 1, 2, 2, 3]);
        Self::of(catalog, &draw_distinct(count, weights, choices), choices)
    }

    /// Two or three of the dialects to which the tables give the greatest weight, and one other. That one is drawn
    /// by its number of rules too, so that the many ops of a large dialect of little weight are all reached.
    pub fn draw_mixed(catalog: &Catalog, weights: Vec<u32>, choices: &mut Choices) -> Self {
        let greatest = catalog.dialect_weights.iter().max();
        let (mut central, mut others) = (vec![0; weights.len()], vec![0; weights.len()]);
        for (dialect, weight) in weights.into_iter().enumerate() {
            if Some(&catalog.dialect_weights[dialect]) == greatest {
                central[dialect] = weight;
            } else {
                others[dialect] = weight.saturating_mul(catalog.by_dialect[dialect].len() as u32);
            }
        }
        let mut dialects = draw_distinct(choices.of([2, 2, 3]), central, choices);
        dialects.extend(draw_distinct(1, others, choices));
        Self { has_bridges: true, ..Self::of(catalog, &dialects, choices) }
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
            has_bridges: false,
        }
    }

    pub fn has(&self, dialect: usize) -> bool {
        self.members.iter().any(|member| member.0 == dialect)
    }
}

/// Up to `count` different dialects.
fn draw_distinct(count: usize, mut weights: Vec<u32>, choices: &mut Choices) -> Vec<usize> {
    let mut dialects = Vec::new();
    for _ in 0..count {
        let Some(dialect) = choices.weighted(weights.iter().copied()) else { break };
        weights[dialect] = 0;
        dialects.push(dialect);
    }
    dialects
}
