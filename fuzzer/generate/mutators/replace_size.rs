//! Replaces one size in every shape of the program.

use super::Mutation;
use crate::generate::failure::Attempt;
use crate::ir::TypeKind;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let (builder, program) = (&mut mutation.builder, &mut mutation.case.program);
    let sizes: Vec<i64> = program.types.iter().filter_map(|ty| ty.dims()).flatten().copied().collect();
    let old = *builder.dice.pick(&sizes).ok_or("the program has no shape")?;
    let is_of_vector = program
        .types
        .iter()
        .any(|ty| matches!(ty.kind(), TypeKind::Vector { dims, .. } if dims.contains(&old)));
    let new =
        if is_of_vector { builder.dice.of([1, 1, 2, 3, 5, 8, 16]) } else { builder.dice.vary_size(old) };
    program.substitute_size(old, new);
    Ok(())
}
