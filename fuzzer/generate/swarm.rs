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
        let count = choices.of([1, 1, 2, 2, 3]);
        Self::of(catalog, &distinct(Vec::new(), count, weights.to_vec(), choices), choices)
    }

    /// With nothing learned, most programs set some of the weightiest dialects against one another, beside one
    /// that is drawn for its many ops as much as for its weight.
    pub fn draw_blindly(catalog: &Catalog, choices: &mut Choices) -> Self {
        let weights = &catalog.dialect_weights;
        let greatest = weights.iter().max();
        let central = weights.iter().map(|weight| u32::from(Some(weight) == greatest)).collect();
        let members = distinct(Vec::new(), choices.of([0, 2, 2, 2, 3, 3, 3, 3, 3, 3]), central, choices);
        let wide = weights.iter().zip(&catalog.by_dialect).map(|(&weight, rules)| match weight {
            0 => 0,
            _ if Some(&weight) == greatest && !members.is_empty() => 0,
            _ => weight + rules.len() as u32,
        });
        let members = distinct(members.clone(), 1, wide.collect(), choices);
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

/// Adds up to `count` further dialects to `members`.
fn distinct(
    mut members: Vec<usize>,
    count: usize,
    mut weights: Vec<u32>,
    choices: &mut Choices,
) -> Vec<usize> {
    for _ in 0..count {
        members.iter().for_each(|&member| weights[member] = 0);
        members.extend(choices.weighted(weights.iter().copied()));
    }
    members
}
