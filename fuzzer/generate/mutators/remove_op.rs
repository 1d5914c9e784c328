//! Takes an op out, so that what it used to stop or hide is reached.

use super::Mutation;
use crate::generate::failure::Attempt;

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    let mut path = mutation.choose_loose_op(1)?;
    mutation.remove(&mut path)
}
