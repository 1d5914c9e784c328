//! Moves constants and other numbers toward 1.

use super::shrinker::Shrinker;
use crate::ir::{Attr, Case, DYNAMIC, Name, OpPath};

const ORDINARY: std::ops::RangeInclusive<f64> = 0.0..=16.0;

pub fn simplify_constants(shrinker: &mut Shrinker<Case>) {
    let changes = |case: &Case| {
        let mut changes: Vec<(OpPath, Name, Attr)> = Vec::new();
        for path in case.program.paths() {
            let attrs = case.program.op(&path).attrs();
            changes
                .extend(attrs.filter_map(|(name, attr)| Some((path.clone(), name.clone(), simpler(attr)?))));
        }
        changes
    };
    shrinker.in_chunks(changes, |case, chunk| {
        for (path, name, attr) in chunk {
            case.program.op_mut(path).set_property(name.clone(), attr.clone());
        }
    });
}

fn simpler(attr: &Attr) -> Option<Attr> {
    if let Some(ty) = attr.constant_type() {
        let value = attr.split_type().0;
        let number = value.strip_prefix("dense<").and_then(|rest| rest.strip_suffix('>')).unwrap_or(value);
        let is_ordinary =
            ["true", "false"].contains(&number) || number.parse().is_ok_and(|n| ORDINARY.contains(&n));
        return Attr::constant("1", &ty).filter(|one| !is_ordinary && one != attr);
    }
    let is_odd =
        |item: &str| item.parse().is_ok_and(|n: i64| n != DYNAMIC && !ORDINARY.contains(&(n as f64)));
    let items = attr.items().filter(|items| items.iter().any(|item| is_odd(item)))?;
    Some(
        attr.with_items(
            &items.into_iter().map(|item| if is_odd(item) { "1" } else { item }).collect::<Vec<_>>(),
        ),
    )
}
