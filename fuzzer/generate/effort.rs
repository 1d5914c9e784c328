//! Limits on the work for one program, which stop tables that loop or recurse without end.

use super::failure::Attempt;

/// Evaluation steps for each op asked for. Sound tables use a small part of it.
const STEPS_PER_OP: usize = 40_000;

pub struct Effort {
    steps_left: usize,
    /// How deep expressions and types nest at present.
    pub depth: usize,
}

impl Effort {
    /// Enough for this many ops, and the function around them.
    pub fn for_ops(ops: usize) -> Self {
        Self { steps_left: STEPS_PER_OP * (ops + 1), depth: 0 }
    }

    pub fn take_step(&mut self) -> Attempt<()> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or("the tables take too many steps")?;
        Ok(())
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left == 0
    }
}
