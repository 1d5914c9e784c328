//! Drops a result of a loop or a conditional, with the values that are carried to it.

use super::ops::parts_of;
use super::shrinker::Shrinker;
use crate::ir::Case;

pub fn drop_carried_values(shrinker: &mut Shrinker<Case>) {
    let results =
        |case: &Case| parts_of(&case.program, |_, op| !op.regions.is_empty(), |op| 0..op.results.len());
    shrinker.each(results, |case, (path, result)| case.program.remove_carried_value(path, *result));
}
