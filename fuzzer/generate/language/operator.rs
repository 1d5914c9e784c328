//! Binary operators. Arithmetic works item by item on lists, and keeps a dynamic size dynamic.

use super::{Attempt, Env, Host, Interpreter, Val, length, require};
use crate::grammar::{Expr, Operator};
use crate::ir::DYNAMIC;

impl<'a, H: Host<'a>> Interpreter<'_, H> {
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        [left, right]: &[Expr; 2],
        env: &mut Env,
    ) -> Attempt<Val> {
        let left = self.eval(left, env)?;
        if matches!(operator, Operator::Or | Operator::And) {
            return if left.is_true() == (operator == Operator::Or) {
                Ok(left)
            } else {
                self.eval(right, env)
            };
        }
        let right = self.eval(right, env)?;
        Ok(match operator {
            Operator::Equal => (left == right).into(),
            Operator::Unequal => (left != right).into(),
            Operator::Union => Val::Pattern(self.pattern_of(&left)?.or(self.pattern_of(&right)?)),
            Operator::Intersection => Val::Pattern(self.pattern_of(&left)?.and(self.pattern_of(&right)?)),
            Operator::Concat => {
                let (left, right) = (left.items(), right.items());
                length((left.len() + right.len()) as i64)?;
                left.iter().chain(right.iter()).cloned().collect()
            }
            _ => arithmetic(operator, &left, &right)?,
        })
    }
}

pub(super) fn arithmetic(operator: Operator, left: &Val, right: &Val) -> Attempt<Val> {
    let (left, right) = match (left, right) {
        (Val::List(left), Val::List(right)) => {
            require(left.len() == right.len(), "the lists differ in length")?;
            return left
                .iter()
                .zip(right.iter())
                .map(|(left, right)| arithmetic(operator, left, right))
                .collect();
        }
        (Val::List(_), _) => return left.map(&mut |left| arithmetic(operator, left, right)),
        (_, Val::List(_)) => return right.map(&mut |right| arithmetic(operator, left, right)),
        _ => (left.int()?, right.int()?),
    };
    let result = match operator {
        Operator::Less => Some((left < right).into()),
        Operator::AtMost => Some((left <= right).into()),
        Operator::Greater => Some((left > right).into()),
        Operator::AtLeast => Some((left >= right).into()),
        _ if left == DYNAMIC || right == DYNAMIC => Some(DYNAMIC),
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        Operator::Divide => left.checked_div_euclid(right),
        _ => left.checked_rem_euclid(right),
    };
    Ok(Val::Int(result.ok_or("arithmetic overflows or divides by zero")?))
}
