//! Moves constants and other numbers toward 1.

use super::shrinker::Shrinker;
use crate::ir::{Attr, Case, Constant, Contents, DYNAMIC, Name, OpPath, Scalar};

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
        let is_ordinary = Constant::parse(attr.as_str()).is_ok_and(|constant| is_ordinary(&constant));
        let one = Attr::from(&Constant::filled(&Scalar::from(1), &ty)?);
        return (!is_ordinary && one != *attr).then_some(one);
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

/// Whether it is one small real number.
fn is_ordinary(constant: &Constant) -> bool {
    match constant.contents() {
        Contents::Scalar(value) | Contents::Splat(value) => {
            !matches!(value, Scalar::Complex(_)) && ORDINARY.contains(&value.to_f64())
        }
        _ => false,
    }
}
