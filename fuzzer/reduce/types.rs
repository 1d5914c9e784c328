//! Moves types and shapes toward ordinary ones. A type changes everywhere at once, so ops still agree.

use std::collections::BTreeSet;

use super::shrinker::Shrinker;
use crate::ir::{Case, Program, Signedness, Type, TypeKind};

const ORDINARY_SIZES: std::ops::RangeInclusive<i64> = 1..=16;

pub fn simplify_types(shrinker: &mut Shrinker<Case>) {
    for simpler in [scalar, ordinary_element, signless, undecorated] {
        let changes = |case: &Case| {
            types_in(&case.program).into_iter().filter_map(|ty| Some((simpler(&ty)?, ty))).collect()
        };
        shrinker.each(changes, |case, (to, from)| case.program.substitute_type(from, to));
    }
    // Shaped operands often have to change together.
    for simpler in [scalar, lower_rank] {
        shrinker.attempt(|case| {
            for from in types_in(&case.program) {
                if let Some(to) = simpler(&from) {
                    case.program.substitute_type(&from, &to);
                }
            }
        });
    }
    let odd_sizes = |case: &Case| {
        let sizes = types_in(&case.program).into_iter().flat_map(|ty| ty.dims().unwrap_or_default().to_vec());
        sizes.filter(|size| !ORDINARY_SIZES.contains(size)).collect::<BTreeSet<_>>().into_iter().collect()
    };
    shrinker.each(odd_sizes, |case, size| case.program.substitute_size(*size, 4));
}

/// The types of the program's values and those inside them, once each, the innermost first.
fn types_in(program: &Program) -> Vec<Type> {
    let mut types = Vec::new();
    program.root.walk(&mut |op| {
        let declared =
            op.attrs().filter(|(name, _)| name.ends_with("type")).filter_map(|(_, attr)| attr.as_type());
        for ty in op.definitions().map(|value| program.type_of(value).clone()).chain(declared) {
            ty.walk(&mut |inner| {
                if !types.contains(inner) {
                    types.push(inner.clone());
                }
            });
        }
    });
    types.sort_by_cached_key(|ty| ty.to_string().len());
    types
}

fn scalar(ty: &Type) -> Option<Type> {
    ty.element().cloned()
}

fn ordinary_element(ty: &Type) -> Option<Type> {
    let float = || Type::new(TypeKind::Float("f32".into()));
    match ty.kind() {
        TypeKind::Int { width: 1 | 32 | 64, signedness: Signedness::Signless } => None,
        TypeKind::Float(name) if &**name == "f32" => None,
        TypeKind::Float(_) | TypeKind::Complex(_) => Some(float()),
        TypeKind::Int { .. } | TypeKind::None | TypeKind::Tuple(_) | TypeKind::Dialect(_) => {
            Some(Type::int(32))
        }
        _ => None,
    }
}

/// For an integer whose width matters, or else one whose sign does.
fn signless(ty: &Type) -> Option<Type> {
    match *ty.kind() {
        TypeKind::Int { signedness: Signedness::Signless, .. } => None,
        TypeKind::Int { width: width @ (8 | 16 | 32 | 64), .. } => Some(Type::int(width)),
        TypeKind::Int { signedness, .. } => Some(Type::new(TypeKind::Int { width: 32, signedness })),
        _ => None,
    }
}

/// The same container, ranked, and with no layout, encoding, memory space or scalable size.
fn undecorated(ty: &Type) -> Option<Type> {
    let (dims, element) = (ty.dims().unwrap_or(&[4]).to_vec(), ty.element()?.clone());
    Some(Type::new(match ty.kind() {
        TypeKind::Vector { .. } => TypeKind::Vector { scalable: vec![false; dims.len()], dims, element },
        TypeKind::Tensor { .. } => TypeKind::Tensor { dims: Some(dims), element, encoding: None },
        _ => TypeKind::MemRef { dims: Some(dims), element, layout: None, space: None },
    }))
}

fn lower_rank(ty: &Type) -> Option<Type> {
    let mut kind = ty.kind().clone();
    match &mut kind {
        TypeKind::Vector { dims, scalable, .. } if dims.len() > 1 => {
            dims.remove(0);
            scalable.drain(..scalable.len().min(1));
        }
        TypeKind::Tensor { dims: Some(dims), .. } | TypeKind::MemRef { dims: Some(dims), .. }
            if dims.len() > 1 =>
        {
            dims.remove(0);
        }
        _ => return None,
    }
    Some(Type::new(kind))
}
