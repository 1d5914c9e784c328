//! Changes a number in an attribute, draws one anew, removes one, or adds a discardable one.

use super::Mutation;
use crate::generate::failure::Attempt;
use crate::generate::language::Host;
use crate::generate::palette::Oddity;
use crate::generate::val::Val;
use crate::grammar::{Arity, Hook, Role};
use crate::ir::Name;

/// These must agree with the op's structure or with other ops, so changing them alone only gets a case rejected.
fn is_structural(name: &str) -> bool {
    name.starts_with("sym_")
        || name.ends_with("SegmentSizes")
        || name.ends_with("_attrs")
        || name == "function_type"
}

pub fn mutate(mutation: &mut Mutation) -> Attempt<()> {
    match mutation.builder.dice.below(10) {
        0..=4 => change_value(mutation),
        5..=8 => redraw_declared(mutation),
        _ => add_tag(mutation),
    }
}

fn change_value(mutation: &mut Mutation) -> Attempt<()> {
    let path = mutation.choose_op(|op, _| op.attrs().any(|(name, _)| !is_structural(name)))?;
    let (builder, op) = (&mut mutation.builder, mutation.case.program.op_mut(&path));
    let mut attrs: Vec<_> = op.attrs_mut().filter(|(name, _)| !is_structural(name)).collect();
    let at = builder.dice.below(attrs.len());
    let (name, attr) = &mut attrs[at];
    builder.dice.encourage(&[Oddity::Number]);
    *attr = match attr.constant_type().filter(|_| name.contains("value")) {
        Some(ty) => builder.dice.constant(&ty)?,
        None => builder.dice.vary_numbers(attr.as_str())?,
    }
    .into();
    Ok(())
}

fn redraw_declared(mutation: &mut Mutation) -> Attempt<()> {
    let grammar = mutation.builder.grammar;
    let slots_of = |name: &Name| {
        let slots =
            grammar.declaration(name).into_iter().flat_map(|declared| declared.slots_of(Role::Attribute));
        slots.map(|(_, slot)| slot).filter(|slot| !is_structural(&slot.name) && &*slot.name != "value")
    };
    let path = mutation.choose_op(|op, _| slots_of(&op.name).next().is_some())?;
    let (builder, op) = (&mut mutation.builder, mutation.case.program.op_mut(&path));
    let slot =
        *builder.dice.pick(&slots_of(&op.name).collect::<Vec<_>>()).ok_or("the op has no attribute")?;
    if slot.arity == Arity::Optional && op.attr(&slot.name).is_some() && builder.dice.chance(40) {
        op.remove_attr(&slot.name);
    } else {
        let attr = builder.outside(|builder| builder.interpreter().draw_spelled(&slot.constraint))?;
        op.set_property(slot.name.clone(), attr);
    }
    Ok(())
}

fn add_tag(mutation: &mut Mutation) -> Attempt<()> {
    let path = mutation.choose_op(|_, _| true)?;
    let path = path.parent().filter(|_| mutation.builder.dice.chance(30)).unwrap_or(path);
    let (name, attr) = mutation.builder.outside(|builder| {
        let offered = builder.offered(Hook::Tag, Val::Absent)?;
        Attempt::Ok(builder.tag_from(&offered).ok_or("the offer is no tag")?)
    })?;
    mutation.case.program.op_mut(&path).set_attribute(name, attr);
    Ok(())
}
