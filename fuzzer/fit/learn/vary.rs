//! Finds the types and sizes that may stand in for those of an example.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::fit::{Verdict, Verifier};
use crate::grammar::Variation;
use crate::ir::{DYNAMIC, Program, Type, TypeKind};

const ELEMENTS: &str = "i1 i4 i8 i16 i32 i64 i128 ui8 si32 index f8E4M3FN f16 bf16 f32 f64 complex<f32>";
const SIZES: [i64; 8] = [0, 1, 2, 3, 4, 8, 17, DYNAMIC];
/// How many of an example's whole types, of its element types and of its sizes are varied.
const MOST_VARIED: usize = 4;

// Types are searched as text, which finds those among the parameters of a dialect's types too.
static ELEMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\b|x)(index|[su]?i[0-9]+|[bt]?f[0-9]\w*)\b").expect("it is valid"));
static SIZE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([0-9]+|\?)[\] ]?x").expect("it is valid"));

/// The variations of `program` that verify, each tried alone. The types of the last `op` come first.
pub fn variations(program: &Program, op: &str, verifier: &mut Verifier) -> Result<Vec<Variation>> {
    let mut variations = proposals(program, op);
    let mut variants = Vec::new();
    for variation in &mut variations {
        variation.retain(|variation, at| {
            let mut variant = program.clone();
            variation.apply(at, &mut variant);
            let is_worth_asking = variant != *program && variant.types.iter().all(can_be_parsed);
            variants.extend(is_worth_asking.then_some(variant));
            is_worth_asking
        });
    }
    let mut verdicts = verifier.verdicts(&variants)?.into_iter();
    for variation in &mut variations {
        variation.retain(|_, _| verdicts.next() == Some(Verdict::Accepted));
    }
    variations.retain(|variation| variation.choices() > 0);
    Ok(variations)
}

/// Whole types come first, so that the elements and sizes in what replaces them vary as well.
fn proposals(program: &Program, name: &str) -> Vec<Variation> {
    let mut own = Vec::new();
    program.root.walk(&mut |op| {
        if &*op.name == name {
            own = op.operands.iter().chain(&op.results).map(|&value| program.type_of(value)).collect();
        }
    });
    let text: String = own.iter().copied().chain(&program.types).map(|ty| format!("{ty} ")).collect();
    let found = |regex: &Regex| Vec::from_iter(regex.captures_iter(&text).map(|found| found[1].to_string()));
    let has_shapes = program.types.iter().any(|ty| ty.element().is_some());
    let is_whole = |ty: &&Type| ty.element().is_some() == has_shapes && !ty.to_string().contains('`');
    let wholes = first_distinct(own.into_iter().filter(is_whole));
    let elements = first_distinct(found(&ELEMENT).iter().filter_map(|word| Type::parse(word).ok()));
    let sizes = first_distinct(found(&SIZE).iter().map(|word| word.parse().unwrap_or(DYNAMIC)));
    let others = Vec::from_iter(ELEMENTS.split(' ').filter_map(|word| Type::parse(word).ok()));
    let wholes = wholes.into_iter().map(|ty| Variation::Type(ty.clone(), reshapings(ty)));
    let elements = elements.into_iter().map(|ty| Variation::Type(ty, others.clone()));
    wholes.chain(elements).chain(sizes.into_iter().map(|size| Variation::Size(size, SIZES.into()))).collect()
}

fn first_distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut distinct, item| {
        if distinct.len() < MOST_VARIED && !distinct.contains(&item) {
            distinct.push(item);
        }
        distinct
    })
}

/// The type with other ranks, or a scalar in some containers.
fn reshapings(ty: &Type) -> Vec<Type> {
    let (container, shapes) = match ty.kind() {
        TypeKind::Vector { .. } => ("vector", ["", "4x", "[4]x", "2x4x", "2x[4]x", "1x2x4x"]),
        TypeKind::Tensor { .. } => ("tensor", ["", "4x", "?x", "2x4x", "1x?x4x", "*x"]),
        TypeKind::MemRef { .. } => ("memref", ["", "4x", "?x", "2x4x", "1x?x4x", "*x"]),
        TypeKind::Int { .. } | TypeKind::Float(_) | TypeKind::Index => {
            let containers = ["vector<4x", "vector<2x4x", "vector<[4]x", "tensor<4x", "tensor<?x4x"];
            return containers
                .iter()
                .filter_map(|start| Type::parse(&format!("{start}{ty}>")).ok())
                .collect();
        }
        _ => return Vec::new(),
    };
    let reshaped = |shape| Type::parse(&format!("{container}<{shape}{}>", ty.element()?)).ok();
    shapes.into_iter().filter_map(reshaped).collect()
}

/// A parse error makes a whole group of programs run again, so the commonest are foreseen.
fn can_be_parsed(ty: &Type) -> bool {
    let TypeKind::Vector { dims, element, .. } = ty.kind() else { return true };
    dims.iter().all(|&size| size > 0) && !matches!(element.kind(), TypeKind::Complex(_))
}
