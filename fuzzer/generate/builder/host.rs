//! The builder as what the sampler draws on, and what the interpreter runs in.

use super::Builder;
use crate::generate::dice::Dice;
use crate::generate::draft::Draft;
use crate::generate::effort::Effort;
use crate::generate::failure::Attempt;
use crate::generate::language::{Env, Host, Supply};
use crate::generate::palette::Oddity;
use crate::generate::sampler::TypeSource;
use crate::generate::val::Val;
use crate::grammar::pattern::Pattern;
use crate::grammar::{Hook, OpId};
use crate::ir::{Attr, Name, Type, Value};

impl<'a> TypeSource<'a> for Builder<'a> {
    fn dice(&mut self) -> &mut Dice<'a> {
        &mut self.dice
    }

    fn effort(&mut self) -> &mut Effort {
        &mut self.effort
    }

    fn named_type(&mut self, name: &Name) -> Attempt<Type> {
        let val = match self.grammar.types.get(name) {
            Some(production) => self.interpreter().eval(production, &mut Env::default())?,
            None => Val::Text(name.clone()),
        };
        self.interpreter().type_of(&val)
    }

    fn offered_type(&mut self, hook: Hook) -> Attempt<Type> {
        let val = self.offered(hook, Val::Absent)?;
        self.interpreter().type_of(&val)
    }

    fn offered_attribute(&mut self, hook: Hook, shape: Option<&[i64]>) -> Option<Attr> {
        let wanted = shape.map_or(Val::Absent, |sizes| Val::of_ints(sizes.iter().copied()));
        let val = self.offered(hook, wanted).ok()?;
        self.interpreter().spell(None, &val).ok()?
    }
}

impl<'a> Host<'a> for Builder<'a> {
    fn draft(&self) -> &Draft<'a> {
        &self.draft
    }

    fn draft_mut(&mut self) -> &mut Draft<'a> {
        &mut self.draft
    }

    fn add_ops(&mut self, count: Option<usize>, pool: Option<usize>) {
        self.fill(count, pool);
    }

    fn offered(&mut self, hook: Hook, wanted: Val) -> Attempt<Val> {
        self.run_some_offer(hook, wanted)
    }

    fn value(&mut self, pattern: &Pattern, supply: Supply) -> Attempt<Value> {
        const NONE: &str = "no such value is at hand";
        match supply {
            Supply::Any => self.value_for(pattern),
            Supply::New => self.make(pattern),
            Supply::AtHand => self.pick_visible(pattern).ok_or(NONE.into()),
            Supply::ScopeTop => self.scope_value(pattern).ok_or(NONE.into()),
        }
    }

    fn fresh_symbol(&mut self) -> Name {
        if self.dice.odd(Oddity::Rule)
            && self.dice.chance(30)
            && let Ok(Val::Text(name)) = self.offered(Hook::SymbolName, Val::Absent)
        {
            return self.draft.reserve_symbol(Some(name.trim_matches('"')));
        }
        self.draft.reserve_symbol(None)
    }

    fn successor(&mut self) -> Attempt<usize> {
        self.draw_successor()
    }

    fn allows_op(&self, op: OpId) -> bool {
        self.grammar.declarations[op].rules.iter().any(|&rule| self.catalog.uses[rule].is_usable)
    }

    fn rule_of(&mut self, op: OpId) -> Option<usize> {
        self.draw_rule_of(op)
    }

    fn end_region(&mut self, yields: &[Type]) -> Attempt<()> {
        self.add_terminator(yields)
    }

    fn undoing_failure<T>(&mut self, action: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        let (mark, drawn, breaks_at) = (self.draft.mark(), self.agenda.drawn.len(), self.agenda.breaks_at);
        let outcome = action(self);
        if let Err(failure) = outcome {
            self.draft.rewind(mark);
            self.agenda.drawn.truncate(drawn);
            self.agenda.breaks_at = breaks_at;
            self.agenda.last_failure = Some(failure);
        }
        outcome
    }
}
