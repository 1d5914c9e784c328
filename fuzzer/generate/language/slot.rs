//! Makes one op: runs its rule, fills the slots that the rule leaves open from the declaration, and assembles it.

use super::attribute::dense_array;
use super::{Attempt, BuiltOp, Env, Host, Interpreter, Supply, Val, require};
use crate::grammar::pattern::{Pattern, Test, class};
use crate::grammar::*;
use crate::ir::{Attr, Name, Op, Type, TypeKind};
use std::rc::Rc;

/// Slots that a caller has set.
type Given = Vec<(usize, Val)>;

impl<'a, H: Host<'a>> Interpreter<'_, H> {
    pub(super) fn declared(&self, env: &Env) -> Attempt<&'a Declaration> {
        Ok(&self.grammar().declarations[env.op.ok_or("only the rule of an op has slots")?])
    }

    pub(super) fn call_op(&mut self, build: &Build, env: &mut Env) -> Attempt<Val> {
        let declared = &self.grammar().declarations[build.op];
        require(self.host.allows_op(build.op), "the target lacks the op")?;
        let outer = env.owner.replace(build.op);
        let given = build
            .slots
            .iter()
            .map(|(name, expr)| Ok((declared.slot(name).ok_or("no such slot")?, self.eval(expr, env)?)));
        let given: Attempt<Given> = given.collect();
        env.owner = outer;
        let (given, mut tags) = (given?, Vec::new());
        for (name, expr) in &build.tags {
            let val = self.eval(expr, env)?;
            tags.extend(self.spell(None, &val)?.map(|attr| (name.clone(), attr)));
        }
        let built = if build.raw { self.emit(build.op, None, given) } else { self.build(build.op, given) }?;
        if let Some(op) = self.draft_mut().frame().ops().last_mut() {
            op.attributes.retain(|(name, _)| tags.iter().all(|tag| tag.0 != *name));
            op.attributes.append(&mut tags);
        }
        Ok(built)
    }

    /// Makes the op here, by any of its rules.
    pub fn build(&mut self, op: OpId, given: Given) -> Attempt<Val> {
        self.host.retrying(3, |host| {
            let rule = host.rule_of(op).map(|rule| &host.draft().grammar.rules()[rule]);
            host.interpreter().emit(op, rule, given.clone())
        })
    }

    pub fn emit(&mut self, op: OpId, rule: Option<&Rule>, given: Given) -> Attempt<Val> {
        let env = self.filled(op, rule, given)?;
        self.assemble(op, env)
    }

    /// Makes the op by its rule, but for one slot.
    pub fn emit_broken(&mut self, op: OpId, rule: &Rule) -> Attempt<Val> {
        let mut env = self.filled(op, Some(rule), Vec::new())?;
        self.host.retrying(4, |host| host.interpreter().sabotage(&mut env))?;
        self.assemble(op, env)
    }

    fn filled(&mut self, op: OpId, rule: Option<&Rule>, given: Given) -> Attempt<Env> {
        let declared = &self.grammar().declarations[op];
        let bare = rule.is_none_or(|rule| rule.settings.bare);
        let mut env = Env {
            op: Some(op),
            owner: Some(op),
            slots: vec![None; declared.slots.len()],
            bare,
            ..Env::default()
        };
        let outer = self.draft_mut().consumer.replace(op);
        let filled = self.fill_slots(rule, given, &mut env);
        self.draft_mut().consumer = outer;
        filled.map(|()| env)
    }

    fn fill_slots(&mut self, rule: Option<&Rule>, given: Given, env: &mut Env) -> Attempt<()> {
        for (slot, val) in given {
            self.assign(slot, val, env)?;
        }
        if let Some(Body::Op { statements, .. }) = rule.map(|rule| &rule.body) {
            self.eval(statements, env)?;
        }
        for role in [Role::Operand, Role::Result, Role::Attribute, Role::Successor, Role::Region] {
            self.fill_role(role, env)?;
        }
        Ok(())
    }

    fn fill_role(&mut self, role: Role, env: &mut Env) -> Attempt<()> {
        for (slot, _) in self.declared(env)?.slots_of(role) {
            if env.slots[slot].is_none() && env.filling >> slot & 1 == 0 {
                self.slot(slot, env)?;
            }
        }
        Ok(())
    }

    pub(super) fn fill_operands(&mut self, env: &mut Env) -> Attempt<()> {
        if env.op.is_some() { self.fill_role(Role::Operand, env) } else { Ok(()) }
    }

    /// The slot's value; one that nobody has set is filled now.
    pub(super) fn slot(&mut self, index: usize, env: &mut Env) -> Attempt<Val> {
        if env.slots[index].is_none() {
            require(env.filling >> index & 1 == 0, "slots depend on one another in a circle")?;
            env.filling |= 1 << index;
            let filled = self.default_of(index, env).and_then(|val| self.assign(index, val, env));
            env.filling &= !(1 << index);
            filled?;
        }
        Ok(env.slots[index].clone().unwrap_or(Val::Absent))
    }

    fn default_of(&mut self, index: usize, env: &mut Env) -> Attempt<Val> {
        let declared = self.declared(env)?;
        let slot = &declared.slots[index];
        // However many optional slots an op has, about one is used.
        let optional = declared.slots.iter().filter(|slot| slot.arity != Arity::One).count();
        let is_clause = slot.arity != Arity::One && (slot.arity != Arity::Many || optional > 2 || env.bare);
        if is_clause && (env.bare || self.dice().below(optional.max(3)) > 0) {
            return Ok(Val::Absent);
        }
        if let Some(Ok(val)) = slot.relation.as_ref().map(|relation| self.eval(relation, env)) {
            return Ok(val);
        }
        let twin = declared
            .slots_of(slot.role)
            .find(|(at, other)| other.arity == Arity::Many && env.slots[*at].is_some());
        let count = match twin.and_then(|(at, _)| env.slots[at].as_ref()) {
            _ if slot.arity != Arity::Many => 1,
            Some(twin) if declared.has(Trait::SameVariadicSize) => twin.items().len(),
            _ => self.dice().of([1, 1, 1, 2, 2, 0]),
        };
        let one = |_| match (slot.role, &*slot.name) {
            (Role::Attribute, "sym_name") => Ok(format!("\"{}\"", self.host.fresh_symbol()).into()),
            (Role::Attribute, "sym_visibility") => Ok(Val::Text("\"private\"".into())),
            (Role::Attribute, "arg_attrs" | "res_attrs") => Ok(Val::Absent),
            (Role::Attribute, _) if slot.arity == Arity::Optional => {
                Ok(self.draw_described(&slot.constraint).unwrap_or(Val::Absent))
            }
            (Role::Attribute, _) => self.draw_described(&slot.constraint),
            (Role::Successor, _) => Ok(Val::Int(self.host.successor()? as i64)),
            (Role::Region, _) => self.default_region(env),
            _ => Ok(Val::Pattern(Pattern::any())),
        };
        let mut items = (0..count).map(one).collect::<Attempt<Vec<_>>>()?;
        Ok(if matches!(slot.arity, Arity::One | Arity::Optional) { items.remove(0) } else { items.into() })
    }

    /// A region that takes what the op's function type says, and yields that type's or the op's results.
    fn default_region(&mut self, env: &mut Env) -> Attempt<Val> {
        let declared = self.declared(env)?;
        let (mut arguments, mut yields) = (Vec::new(), Vec::new());
        for (slot, _) in declared.slots_of(Role::Result) {
            let results = self.slot(slot, env)?;
            yields.extend(self.types_of(&results)?);
        }
        if let Some(Val::Type(ty)) = declared.slot("function_type").and_then(|slot| env.slots[slot].clone())
            && let TypeKind::Function { inputs, results } = ty.kind()
        {
            arguments.extend(inputs.iter().map(|ty| self.draft_mut().new_value(ty.clone())));
            yields.clone_from(results);
        }
        let region = self.host.region(env.op, arguments, &yields, |host| {
            host.add_ops(None, None);
            Ok(())
        })?;
        Ok(Val::Region(Rc::new(region)))
    }

    pub(super) fn assign(&mut self, index: usize, val: Val, env: &mut Env) -> Attempt<()> {
        let slot = &self.declared(env)?.slots[index];
        let val = match (slot.arity, val) {
            (_, Val::Kind(kind)) => self.draw_described(&Expr::Kind(kind.clone())).and_then(|drawn| {
                let is_own =
                    matches!(&slot.constraint, Expr::Kind(own) if std::sync::Arc::ptr_eq(own, &kind));
                Ok(if is_own {
                    drawn
                } else {
                    self.spell(Some(&kind), &drawn)?.map_or(Val::Absent, |attr| Val::Text(attr.0))
                })
            })?,
            (_, val) if slot.role == Role::Attribute => val,
            (Arity::Many | Arity::Groups, val) => Val::List(val.items()),
            (_, Val::List(items)) => {
                require(items.len() <= 1, "a list is given for a single slot")?;
                items.first().cloned().unwrap_or(Val::Absent)
            }
            (_, val) => val,
        };
        let val = match slot.role {
            Role::Operand | Role::Result => {
                require(slot.arity != Arity::One || val != Val::Absent, "a required slot is absent")?;
                let allowed = self.allowed(slot)?;
                val.map(&mut |item| self.typed_item(index, item, &allowed, env))?
            }
            _ => val,
        };
        env.slots[index] = Some(val);
        Ok(())
    }

    pub(super) fn allowed(&mut self, slot: &Slot) -> Attempt<Pattern> {
        let val = self.eval(&slot.constraint, &mut Env::default())?;
        self.pattern_of(&val)
    }

    /// One operand as a value, or one result as a type.
    fn typed_item(&mut self, index: usize, item: &Val, allowed: &Pattern, env: &Env) -> Attempt<Val> {
        let is_operand = self.declared(env)?.slots[index].role == Role::Operand;
        if let Val::Pattern(pattern) = item {
            let pattern = self.with_sameness(index, allowed.clone().and(pattern.clone()), env)?;
            return Ok(if is_operand {
                Val::Value(self.host.value(&pattern, Supply::Any)?)
            } else {
                Val::Type(self.host.sampler().sample(&pattern)?)
            });
        }
        let ty = self.type_of(item)?;
        require(allowed.matches(&ty), "the declaration does not allow that type")?;
        Ok(match item.value() {
            _ if !is_operand => Val::Type(ty),
            Some(value) => Val::Value(value),
            None => Val::Value(self.host.value(&Test::Exact(ty).into(), Supply::Any)?),
        })
    }

    /// Narrows `pattern` by the `same` lines that name the slot.
    fn with_sameness(&mut self, index: usize, mut pattern: Pattern, env: &Env) -> Attempt<Pattern> {
        let declared = self.declared(env)?;
        for (sameness, group) in declared.same.iter().filter(|(_, group)| group.contains(&index)) {
            let typed = || {
                group.iter().filter(|&&at| matches!(declared.slots[at].role, Role::Operand | Role::Result))
            };
            let Some(other) = typed().find_map(|&at| env.slots[at].as_ref()?.items().first().cloned()) else {
                for &at in typed().filter(|&&at| at != index && *sameness == Sameness::Type) {
                    pattern = pattern.and(self.allowed(&declared.slots[at])?);
                }
                continue;
            };
            let other = self.type_of(&other)?;
            pattern = pattern.and(match sameness {
                Sameness::Type => Test::Exact(other).into(),
                Sameness::Shape => Test::Like(other).into(),
                Sameness::Element => {
                    let element = Pattern::from(Test::Exact(other.element().unwrap_or(&other).clone()));
                    Pattern::from(Test::Class(class::SHAPED))
                        .and(Test::Of(element.clone()).into())
                        .or(element)
                }
            });
        }
        Ok(pattern)
    }

    fn assemble(&mut self, id: OpId, env: Env) -> Attempt<Val> {
        let declared = &self.grammar().declarations[id];
        let mut op = Op { name: declared.name.clone(), attributes: env.tags, ..Op::default() };
        let mut slots: Vec<Val> = env.slots.into_iter().map(|val| val.unwrap_or(Val::Absent)).collect();
        let (mut operand_counts, mut result_counts, mut segments) = (Vec::new(), Vec::new(), Vec::new());
        for (slot, val) in declared.slots.iter().zip(&mut slots) {
            match slot.role {
                Role::Operand => {
                    let before = op.operands.len();
                    op.operands.extend(val.flattened().items().iter().filter_map(Val::value));
                    operand_counts.push((op.operands.len() - before) as i64);
                    let sizes =
                        || val.items().iter().map(|group| group.items().len() as i64).collect::<Vec<_>>();
                    segments.extend(slot.segments.clone().map(|name| (name, sizes())));
                }
                Role::Result => {
                    let before = op.results.len();
                    *val = self.new_arguments(val, &mut op.results)?;
                    result_counts.push((op.results.len() - before) as i64);
                }
                Role::Attribute => {
                    let kind = if let Expr::Kind(kind) = &slot.constraint { Some(&**kind) } else { None };
                    op.properties.extend(self.spell(kind, val)?.map(|attr| (slot.name.clone(), attr)));
                }
                Role::Successor => op.successors.extend(val.ints()?.into_iter().map(|block| block as usize)),
                Role::Region => {
                    let regions = match std::mem::replace(val, Val::Absent) {
                        Val::List(regions) => Rc::unwrap_or_clone(regions),
                        single => vec![single],
                    };
                    for region in regions {
                        op.regions.push(self.take_region(region)?);
                    }
                }
            }
        }
        segments.extend(
            declared.has(Trait::OperandSegments).then(|| (Name::from("operandSegmentSizes"), operand_counts)),
        );
        segments.extend(
            declared.has(Trait::ResultSegments).then(|| (Name::from("resultSegmentSizes"), result_counts)),
        );
        for (name, sizes) in segments {
            op.properties.retain(|(other, _)| *other != name);
            op.properties.push((name, Attr::from(dense_array(&Type::int(32), &sizes))));
        }
        let symbol = op.attr("sym_name").map(|name| name.as_str().trim_matches('"').into());
        let built = Rc::new(BuiltOp { op: id, slots, results: op.results.clone(), symbol });
        self.draft_mut().push(op, Some(built.clone()));
        Ok(Val::Op(built))
    }

    fn take_region(&mut self, val: Val) -> Attempt<crate::ir::Region> {
        match val {
            Val::Absent => Ok(crate::ir::Region::default()),
            Val::Region(region) => Ok(Rc::unwrap_or_clone(region)),
            _ => Err(val.unsuited("a region is needed")),
        }
    }
}
