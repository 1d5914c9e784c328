//! The interpreter on a host that decides everything in the plainest way.

use super::*;
use crate::generate::effort::Effort;
use crate::generate::sampler::TypeSource;
use crate::grammar::pattern::Pattern;
use crate::grammar::{Hook, Source};
use crate::ir::{Type, Value};

struct PlainHost<'a> {
    dice: Dice<'a>,
    effort: Effort,
    draft: Draft<'a>,
}

impl<'a> TypeSource<'a> for PlainHost<'a> {
    fn dice(&mut self) -> &mut Dice<'a> {
        &mut self.dice
    }

    fn effort(&mut self) -> &mut Effort {
        &mut self.effort
    }

    fn named_type(&mut self, name: &Name) -> Attempt<Type> {
        Type::spelled(name).ok_or("no type has that name".into())
    }

    fn offered_type(&mut self, _: Hook) -> Attempt<Type> {
        Ok(Type::index())
    }

    fn offered_attribute(&mut self, _: Hook, _: Option<&[i64]>) -> Option<Attr> {
        None
    }
}

impl<'a> Host<'a> for PlainHost<'a> {
    fn draft(&self) -> &Draft<'a> {
        &self.draft
    }

    fn draft_mut(&mut self) -> &mut Draft<'a> {
        &mut self.draft
    }

    fn add_ops(&mut self, _: Option<usize>, _: Option<usize>) {}

    fn offered(&mut self, _: Hook, wanted: Val) -> Attempt<Val> {
        Ok(wanted)
    }

    fn value(&mut self, pattern: &Pattern, _: Supply) -> Attempt<Value> {
        let ty = self.sampler().sample(pattern)?;
        Ok(self.draft.cast(Vec::new(), ty))
    }

    fn fresh_symbol(&mut self) -> Name {
        self.draft.reserve_symbol(None)
    }

    fn successor(&mut self) -> Attempt<usize> {
        Ok(1)
    }

    fn allows_op(&self, _: OpId) -> bool {
        true
    }

    fn rule_of(&mut self, op: OpId) -> Option<usize> {
        self.draft.grammar.declarations[op].rules.first().copied()
    }

    fn end_region(&mut self, _: &[Type]) -> Attempt<()> {
        Ok(())
    }

    fn undoing_failure<T>(&mut self, action: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        let mark = self.draft.mark();
        let outcome = action(self);
        if outcome.is_err() {
            self.draft.rewind(mark);
        }
        outcome
    }
}

/// Runs the table's first def, and gives the program that it leaves.
fn run(table: &'static str) -> Attempt<String> {
    let grammar =
        Grammar::from_sources(&[Source { path: "t.rules".into(), text: table.into(), shipped: false }])
            .unwrap();
    let mut host =
        PlainHost { dice: Dice::new(&[]), effort: Effort::for_ops(0), draft: Draft::new(&grammar) };
    host.draft.open_module();
    host.interpreter().eval(&grammar.defs[0], &mut Env::default())?;
    Ok(host.draft.close_module().to_string())
}

#[test]
fn a_rule_sets_some_slots_and_the_declaration_the_others() {
    let table = "def main = t.flip(input = `vector<2x3xi8>`)\n\
                 declare t.flip\n  in input: Vector\n  out result: Vector\n  attr times: Integer(i32, 7, 7)\n\
                 op t.flip\n  result = with_shape(input, reverse(shape(input)))\n";
    let program = run(table).unwrap();
    assert!(program.contains("<{times = 7 : i32}> : (vector<2x3xi8>) -> vector<3x2xi8>"), "{program}");
}

#[test]
fn a_failure_tells_its_line_and_whether_it_is_a_type_error() {
    let outcome = |table| run(table).map_err(|failure| (failure.place.unwrap().line, failure.is_type_error));
    assert_eq!(outcome("def main\n  1\n  require false"), Err((3, false)));
    assert_eq!(outcome("def main = shape(`tensor<*xi1>`)"), Err((1, false)));
    assert_eq!(outcome("def main = double(i1)\ndef double(n) = n * 2"), Err((2, true)));
}

#[test]
fn endless_recursion_fails() {
    assert_eq!(run("def main = main").unwrap_err().reason, "the tables recurse too deeply");
}
