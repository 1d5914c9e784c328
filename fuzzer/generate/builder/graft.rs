//! Copies an op out of another program, with what it needs.

use super::Builder;
use crate::generate::failure::{Attempt, require};
use crate::generate::language::Host;
use crate::grammar::pattern::{Pattern, Test};
use crate::grammar::{Example, Trait, Variation};
use crate::ir::{Attr, DYNAMIC, Name, Op, OpPath, Program, Type, Value};
use rustc_hash::FxHashMap;
use std::mem::{discriminant, take};

/// A type of an example that may have this many other shapes is taken to allow any sizes.
const ANY_SHAPE: usize = 3;

/// How much of what feeds an op comes with it.
#[derive(Clone, Copy, PartialEq)]
pub enum GraftManner {
    /// Every op that defines an operand, since a verifier may look at those.
    Faithful,
    /// Constants, and some of the others.
    Loose,
}

struct CopyState<'d> {
    donor: &'d Program,
    /// The ops that may be copied to define an operand.
    definers: FxHashMap<Value, &'d Op>,
    values: FxHashMap<Value, Value>,
    symbols: Vec<(String, Name)>,
    manner: GraftManner,
}

/// The substitution that lets an example take a value of type `wanted`, if the variation suggests that it holds.
fn adaptation<'v>(variation: &'v Variation, wanted: &Type) -> Option<(&'v Type, Type)> {
    let Variation::Type(from, others) = variation else { return None };
    let Some(element) = from.element() else {
        let to = [wanted, wanted.element().unwrap_or(wanted)].into_iter().find(|ty| others.contains(ty))?;
        return Some((from, to.clone()));
    };
    let build = |ty: &Type| (discriminant(ty.kind()), ty.dims().map(<[i64]>::len));
    let is_dynamic = |ty: &Type| ty.dims().is_some_and(|dims| dims.contains(&DYNAMIC));
    let is_like = others.iter().chain([from]).any(|other| build(other) == build(wanted))
        && (!is_dynamic(wanted) || others.iter().any(is_dynamic));
    (is_like && others.len() >= ANY_SHAPE).then(|| (from, wanted.with_element(element.clone())))
}

impl Builder<'_> {
    pub(super) fn graft_example(&mut self, example: &Example, op: &str, manner: GraftManner) -> Attempt<()> {
        let mut donor = std::borrow::Cow::Borrowed(example.program().ok_or("the example does not parse")?);
        let at_hand = self.draft.preferred.map(|value| self.draft.program.type_of(value).clone());
        let mut may_resize = true;
        for variation in &example.variations {
            if let Some((from, to)) = at_hand.as_ref().and_then(|ty| adaptation(variation, ty))
                && self.dice.chance(80)
            {
                may_resize &= from.element().is_none();
                donor.to_mut().substitute_type(from, &to);
            } else if (may_resize
                || matches!(variation, Variation::Type(from, _) if from.element().is_none()))
                && let Some(choice) = self.stand_in(variation, example.variations.len())
            {
                variation.apply(choice, donor.to_mut());
            }
        }
        let paths = donor.paths();
        // An idiom's instance holds no op of its name, and is copied whole.
        let named = paths.iter().rfind(|path| &*donor.op(path).name == op);
        self.graft(
            &donor,
            named.or(paths.iter().rfind(|path| path.0.len() == 1)).ok_or("the example is empty")?,
            manner,
        )
    }

    /// Variations are known to hold alone, so few are made at once. The program's own types are favoured.
    fn stand_in(&mut self, variation: &Variation, among: usize) -> Option<usize> {
        let usual = match variation {
            _ if variation.choices() == 0 || !self.dice.chance((150 / among).min(50)) => return None,
            Variation::Type(_, others) => {
                others.iter().position(|ty| self.dice.palette.elements.contains(ty))
            }
            Variation::Size(_, others) => {
                others.iter().position(|size| self.dice.palette.sizes.contains(size))
            }
        };
        usual.filter(|_| self.dice.chance(50)).or_else(|| Some(self.dice.below(variation.choices())))
    }

    /// Copies the op at `path`, with the ops around it up to its function, and the symbols that they use.
    pub fn graft(&mut self, donor: &Program, path: &OpPath, manner: GraftManner) -> Attempt<()> {
        let top = donor.op(&OpPath(path.0[..1].to_vec()));
        let owners = || {
            self.draft
                .frames
                .iter()
                .filter_map(|frame| frame.owner)
                .map(|op| &self.grammar.declarations[op].name)
        };
        let fits_here = &*top.name == "func.func"
            || self.grammar.has_trait(&top.name, Trait::Function) && owners().any(|name| *name == top.name);
        let mut root = OpPath(path.0[..if fits_here { path.0.len().min(2) } else { 1 }].to_vec());
        let ends_block =
            donor.block(&root).ops.last().is_some_and(|last| std::ptr::eq(last, donor.op(&root)));
        if root.0.len() == 2
            && (ends_block || top.regions[0].blocks.len() > 1 && manner == GraftManner::Faithful)
        {
            root.0.pop();
        }
        let siblings = donor.block(&root).ops.iter();
        let definers = siblings.flat_map(|op| op.results.iter().map(move |&result| (result, op))).collect();
        let mut state =
            CopyState { donor, definers, values: FxHashMap::default(), symbols: Vec::new(), manner };
        let op = donor.op(&root);
        if op.symbol().is_some() || root.0.len() == 1 && op.results.is_empty() && op.operands.is_empty() {
            self.hoisted(|builder| builder.copy(op, &mut state, 0))
        } else {
            self.copy(op, &mut state, 0)
        }
    }

    fn copy<'d>(&mut self, op: &'d Op, state: &mut CopyState<'d>, depth: usize) -> Attempt<()> {
        require(depth < 32, "the op depends on too long a chain")?;
        if let Some(name) = op.symbol() {
            let new = if self.draft.is_symbol_taken(name) {
                self.fresh_symbol()
            } else {
                self.draft.reserve_symbol(Some(name))
            };
            state.symbols.push((name.into(), new));
        }
        self.copy_symbols(op, state, depth)?;
        for value in op.free_values() {
            let definer = state.definers.remove(&value).filter(|definer| {
                state.manner == GraftManner::Faithful
                    || definer.operands.is_empty()
                    || self.dice.chance(60 / (depth + 1))
            });
            match definer {
                _ if state.values.contains_key(&value) => {}
                Some(definer) => self.copy(definer, state, depth + 1)?,
                None => {
                    let ty = state.donor.type_of(value);
                    // An index may have to be an affine symbol, as the argument that it replaces was.
                    let exact = Pattern::from(Test::Exact(ty.clone()));
                    let steady = (*ty == Type::index()).then(|| self.scope_value(&exact)).flatten();
                    state.values.insert(value, steady.map_or_else(|| self.value_for(&exact), Ok)?);
                }
            }
        }
        // Even if one of its results has a stand-in already, the copy defines new values.
        op.walk(&mut |op| {
            for value in op.definitions() {
                state.values.insert(value, self.draft.new_value(state.donor.type_of(value).clone()));
            }
        });
        let mut copy = op.clone();
        copy.walk_mut(&mut |op: &mut Op| {
            let blocks = op.regions.iter_mut().flat_map(|region| &mut region.blocks);
            for value in
                blocks.flat_map(|block| &mut block.arguments).chain(&mut op.operands).chain(&mut op.results)
            {
                *value = state.values[value];
            }
            // Nested symbols of the same name are renamed too, since references to them are.
            for (old, new) in state.symbols.iter().filter(|(old, new)| **old != **new) {
                op.attrs_mut().for_each(|(_, attr)| *attr = attr.rename_symbol(old, new));
                if op.symbol() == Some(old) {
                    op.set_property("sym_name", Attr::from(format!("\"{new}\"")));
                }
            }
        });
        self.draft.push(copy, None);
        Ok(())
    }

    fn copy_symbols<'d>(&mut self, op: &'d Op, state: &mut CopyState<'d>, depth: usize) -> Attempt<()> {
        let mentioned = op.mentioned_symbols();
        for symbol in
            state.donor.root.regions.iter().flat_map(|region| &region.blocks).flat_map(|block| &block.ops)
        {
            let wanted =
                |name: &str| mentioned.contains(name) && state.symbols.iter().all(|(old, _)| old != name);
            if symbol.symbol().is_some_and(wanted) {
                // The symbol may be the very function that the op is taken from.
                let outer = (take(&mut state.values), take(&mut state.definers));
                self.hoisted(|builder| builder.copy(symbol, state, depth + 1))?;
                (state.values, state.definers) = outer;
            }
        }
        Ok(())
    }
}
