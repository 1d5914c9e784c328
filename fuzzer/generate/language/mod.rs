//! Runs the table language. What a table leaves open is decided by a [`Host`].

mod attribute;
mod coerce;
mod context;
mod draws;
mod host;
mod lists;
mod operator;
mod sabotage;
mod slot;
#[cfg(test)]
mod tests;
mod types;

pub use host::{Host, Supply};

use super::dice::Dice;
use super::draft::Draft;
use super::failure::{Attempt, require};
use super::val::{BuiltOp, Val};
use crate::grammar::pattern::Test;
use crate::grammar::{Control, Expr, Function, Grammar, OpId};
use crate::ir::{Attr, Name};
use std::rc::Rc;

/// Lists stop here, so that a huge dimension cannot become a huge list.
const MAX_LIST: usize = 1024;
/// How deep expressions may nest at run time, through defs and ops; it keeps the generator within its stack.
const MAX_DEPTH: usize = 300;

/// The variables of one run of a rule or def.
#[derive(Default)]
pub struct Env {
    /// The op whose rule this is.
    op: Option<OpId>,
    /// The op that a region made here will belong to.
    owner: Option<OpId>,
    slots: Vec<Option<Val>>,
    /// One bit for each slot that is being filled.
    filling: u128,
    bare: bool,
    tags: Vec<(Name, Attr)>,
    locals: Vec<Val>,
}

impl Env {
    pub fn with_locals(locals: Vec<Val>) -> Self {
        Self { locals, ..Self::default() }
    }

    fn set_local(&mut self, local: usize, val: Val) {
        if self.locals.len() <= local {
            self.locals.resize(local + 1, Val::Absent);
        }
        self.locals[local] = val;
    }
}

pub struct Interpreter<'h, H> {
    host: &'h mut H,
}

impl<'a, H: Host<'a>> Interpreter<'_, H> {
    fn grammar(&self) -> &'a Grammar {
        self.host.draft().grammar
    }

    fn dice(&mut self) -> &mut Dice<'a> {
        self.host.dice()
    }

    fn draft(&self) -> &Draft<'a> {
        self.host.draft()
    }

    fn draft_mut(&mut self) -> &mut Draft<'a> {
        self.host.draft_mut()
    }

    pub fn eval(&mut self, expr: &Expr, env: &mut Env) -> Attempt<Val> {
        let effort = self.host.effort();
        effort.take_step()?;
        require(effort.depth < MAX_DEPTH, "the tables recurse too deeply")?;
        effort.depth += 1;
        let val = self.step(expr, env);
        self.host.effort().depth -= 1;
        val
    }

    /// Evaluates an idiom or offer. Having no op of their own, they tag the outermost module.
    pub fn eval_for_module(&mut self, expr: &Expr, env: &mut Env) -> Attempt<Val> {
        let val = self.eval(expr, env)?;
        env.tags.drain(..).for_each(|(name, attr)| self.draft_mut().program.root.set_attribute(name, attr));
        Ok(val)
    }

    fn eval_all(&mut self, exprs: &[Expr], env: &mut Env) -> Attempt<Vec<Val>> {
        // Collecting into a `Result` cannot know the length, and this is the hottest loop.
        let mut vals = Vec::with_capacity(exprs.len());
        for expr in exprs {
            vals.push(self.eval(expr, env)?);
        }
        Ok(vals)
    }

    fn step(&mut self, expr: &Expr, env: &mut Env) -> Attempt<Val> {
        Ok(match expr {
            Expr::Absent => Val::Absent,
            Expr::Int(number) => Val::Int(*number),
            Expr::Text(text) => Val::Text(text.clone()),
            Expr::Type(ty) => Val::Type(ty.clone()),
            Expr::Pattern(pattern) => Val::Pattern(pattern.clone()),
            Expr::Kind(kind) => Val::Kind(kind.clone()),
            Expr::OpName(op) => Val::OpName(*op),
            Expr::OwnName => Val::OpName(env.owner.ok_or("only the rule of an op has a `self`")?),
            Expr::Template(parts) => self.template(parts, env)?,
            Expr::List(items) => self.eval_all(items, env)?.into(),
            Expr::Local(local) => env.locals.get(*local).cloned().unwrap_or(Val::Absent),
            Expr::Slot(slot) => self.slot(*slot, env)?,
            Expr::Def(def, arguments) => self.call_def(*def, arguments, env)?,
            Expr::Call(function, arguments) => self.call(*function, arguments, env)?,
            Expr::Measure(measure, arguments) => {
                let numbers = Val::from(self.eval_all(arguments, env)?).flattened().ints()?;
                Val::Pattern(Test::Measure(*measure, numbers).into())
            }
            Expr::Ops(bounds, pool) => {
                let bounds = Val::from(self.eval_all(bounds, env)?).ints()?;
                let count =
                    bounds.first().zip(bounds.last()).map(|(&low, &high)| self.dice().between(low, high));
                self.host.add_ops(count.map(length).transpose()?, *pool);
                Val::Absent
            }
            Expr::Offered(hook, wanted) => {
                let wanted = self.eval_all(wanted, env)?.pop().unwrap_or(Val::Absent);
                self.host.offered(*hook, wanted)?
            }
            Expr::Binary(operator, sides) => self.binary(*operator, sides, env)?,
            Expr::Field(of, field) => self.eval(of, env)?.field(field, self.grammar())?,
            Expr::If(parts) => {
                let holds = self.eval(&parts[0], env)?.is_true();
                self.eval(&parts[if holds { 1 } else { 2 }], env)?
            }
            Expr::Pick(alternatives) => {
                let chosen = self.dice().weighted(alternatives.iter().map(|alternative| alternative.0));
                self.eval(&alternatives[chosen.ok_or("nothing to pick from")?].1, env)?
            }
            Expr::Each(local, parts) => self.each(*local, parts, env)?,
            Expr::Block(statements) => {
                let mut last = Val::Absent;
                for (place, statement) in statements {
                    last = self.eval(statement, env).map_err(|failure| failure.at(*place, self.grammar()))?;
                }
                last
            }
            Expr::SetLocal(local, value) => {
                let val = self.eval(value, env)?;
                env.set_local(*local, val);
                Val::Absent
            }
            Expr::SetSlot(slot, value) => {
                if env.slots[*slot].is_none() {
                    let val = self.eval(value, env)?;
                    self.assign(*slot, val, env)?;
                }
                Val::Absent
            }
            Expr::Region(arguments, body) => self.written_region(arguments, body, env)?,
            Expr::Build(build) => self.call_op(build, env)?,
        })
    }

    fn template(&mut self, parts: &[Expr], env: &mut Env) -> Attempt<Val> {
        let mut text = String::new();
        for part in parts {
            let val = self.eval(part, env)?;
            self.write(&val, &mut text)?;
        }
        Ok(text.into())
    }

    fn call_def(&mut self, def: usize, arguments: &[Expr], env: &mut Env) -> Attempt<Val> {
        let mut inner = Env { owner: env.owner, ..Env::with_locals(self.eval_all(arguments, env)?) };
        let val = self.eval(&self.grammar().defs[def], &mut inner)?;
        env.tags.append(&mut inner.tags);
        Ok(val)
    }

    fn each(&mut self, local: usize, [item, list, filter]: &[Expr; 3], env: &mut Env) -> Attempt<Val> {
        let mut items = Vec::new();
        for val in self.eval(list, env)?.items().iter() {
            env.set_local(local, val.clone());
            if self.eval(filter, env)?.is_true() {
                items.push(self.eval(item, env)?);
            }
        }
        Ok(items.into())
    }

    fn written_region(&mut self, named: &[(usize, Expr)], body: &Expr, env: &mut Env) -> Attempt<Val> {
        // An operand made later, inside the region, would not dominate the op.
        self.fill_operands(env)?;
        let (mut arguments, mut bound) = (Vec::new(), Vec::new());
        for (local, types) in named {
            let types = self.eval(types, env)?;
            bound.push((*local, self.new_arguments(&types, &mut arguments)?));
        }
        bound.into_iter().for_each(|(local, val)| env.set_local(local, val));
        let region = self
            .host
            .region(env.owner, arguments, &[], |host| host.interpreter().eval(body, env).map(drop))?;
        Ok(Val::Region(Rc::new(region)))
    }

    fn call(&mut self, function: Function, arguments: &[Expr], env: &mut Env) -> Attempt<Val> {
        if let Function::Control(function) = function {
            return self.control(function, arguments, env);
        }
        let arguments = self.eval_all(arguments, env)?;
        match function {
            Function::Lists(function) => self.list_function(function, &arguments),
            Function::Types(function) => self.type_function(function, &arguments),
            Function::Draws(function) => self.draw_function(function, &arguments),
            Function::Context(function) => self.context_function(function, &arguments),
            Function::Control(_) => Ok(Val::Absent),
        }
    }

    fn control(&mut self, function: Control, arguments: &[Expr], env: &mut Env) -> Attempt<Val> {
        let Some((last, leading)) = arguments.split_last() else {
            return Err("no table says how to make this".into());
        };
        match function {
            Control::Some | Control::Repeat => {
                let bounds = Val::from(self.eval_all(leading, env)?).ints()?;
                let count = length(self.dice().between(bounds[0], bounds[bounds.len() - 1]))?;
                Ok((0..count).map(|_| self.eval(last, env)).collect::<Attempt<Vec<_>>>()?.into())
            }
            Control::Maybe if self.dice().chance(50) => self.eval(last, env),
            Control::Maybe | Control::Unknown => Ok(Val::Absent),
            Control::Either => {
                for alternative in leading {
                    let slots = env.slots.clone();
                    match self.host.undoing_failure(|host| host.interpreter().eval(alternative, env)) {
                        Ok(val) => return Ok(val),
                        Err(_) => env.slots = slots,
                    }
                }
                self.eval(last, env)
            }
            Control::Hoist => self.host.hoisted(|host| host.interpreter().eval(last, env)),
            Control::Outermost => self.host.at_frame(0, |host| host.interpreter().eval(last, env)),
            Control::Require => {
                require(self.eval(last, env)?.is_true(), "a requirement fails")?;
                Ok(Val::Absent)
            }
            Control::Tag => {
                let (name, val) = (self.eval(&leading[0], env)?, self.eval(last, env)?);
                let name = self.text(&name)?;
                env.tags.extend(self.spell(None, &val)?.map(|attr| (name.trim_matches('"').into(), attr)));
                Ok(Val::Absent)
            }
        }
    }
}

fn length(count: i64) -> Attempt<usize> {
    Ok(usize::try_from(count)
        .ok()
        .filter(|&count| count <= MAX_LIST)
        .ok_or("a count is negative, dynamic or huge")?)
}
