//! Changing the arguments and results of a function of any dialect. Its type, its entry block, its returns and
//! the attributes of its arguments and results stay in step. Its callers do not.

use rustc_hash::FxHashSet;

use super::FunctionType;
use crate::ir::{Block, Op, OpPath, Program, Traits, Type, Value};

const TYPE: &str = "function_type";
const ARGUMENT_ATTRS: &str = "arg_attrs";
const RESULT_ATTRS: &str = "res_attrs";

impl Op {
    pub fn function_type(&self) -> Option<FunctionType> {
        FunctionType::from_attr(self.attr(TYPE)?)
    }

    /// Sets the type, unless it cannot be spelled. Where the number of arguments or results changes, their
    /// attributes are cut or padded to match; otherwise those stay, since an odd list may be what a failure needs.
    pub fn set_function_type(&mut self, ty: &FunctionType) {
        let Some(attr) = ty.to_attr() else { return };
        let old = self.function_type();
        self.set_property(TYPE, attr);
        if old.as_ref().is_none_or(|old| old.inputs.len() != ty.inputs.len()) {
            self.edit_attr_list(ARGUMENT_ATTRS, |items| items.resize(ty.inputs.len(), "{}"));
        }
        if old.is_none_or(|old| old.results.len() != ty.results.len()) {
            self.edit_attr_list(RESULT_ATTRS, |items| items.resize(ty.results.len(), "{}"));
        }
    }

    /// The first block of its first region.
    pub fn entry_block(&self) -> Option<&Block> {
        self.regions.first()?.blocks.first()
    }

    fn entry_block_mut(&mut self) -> Option<&mut Block> {
        self.regions.first_mut()?.blocks.first_mut()
    }

    /// Whether it is a function with a body whose type may change, since it is not among the `referenced`
    /// symbols and its arguments are those of its type.
    pub fn is_free_function(&self, referenced: &FxHashSet<String>, traits: &Traits) -> bool {
        traits.is_function(self)
            && self.symbol().is_some_and(|name| !referenced.contains(name))
            && self
                .entry_block()
                .zip(self.function_type())
                .is_some_and(|(entry, ty)| entry.arguments.len() == ty.inputs.len())
    }

    /// Makes `value` the function's last argument. Tells whether it can take one of that type.
    pub fn add_argument(&mut self, value: Value, value_type: &Type) -> bool {
        let Some(mut ty) = self.function_type().filter(|ty| ty.admits(value_type)) else { return false };
        let Some(entry) = self.entry_block_mut() else { return false };
        // A `gpu.func` has its buffers as further arguments of the block.
        entry.arguments.insert(ty.inputs.len().min(entry.arguments.len()), value);
        ty.inputs.push(value_type.clone());
        self.set_function_type(&ty);
        true
    }

    /// Removes an argument of a function, if it has that many.
    pub fn remove_argument(&mut self, index: usize) {
        let Some(mut ty) = self.function_type().filter(|ty| index < ty.inputs.len()) else { return };
        if let Some(entry) = self.entry_block_mut() {
            remove_if_there(&mut entry.arguments, index);
        }
        self.edit_attr_list(ARGUMENT_ATTRS, |items| remove_if_there(items, index));
        ty.inputs.remove(index);
        self.set_function_type(&ty);
    }

    /// Removes a result of a function, if it has that many, and what each return gives for it.
    pub fn remove_function_result(&mut self, index: usize, traits: &Traits) {
        let Some(mut ty) = self.function_type().filter(|ty| index < ty.results.len()) else { return };
        // Counted from the end, since no operand stands for the token that an `async.func` gives first.
        let from_end = ty.results.len() - index;
        for exit in self.exits_mut(traits) {
            if let Some(operand) = exit.operands.len().checked_sub(from_end) {
                exit.remove_operand(operand);
                if &*exit.name == "spirv.ReturnValue" {
                    exit.name = "spirv.Return".into();
                }
            }
        }
        self.edit_attr_list(RESULT_ATTRS, |items| remove_if_there(items, index));
        ty.results.remove(index);
        self.set_function_type(&ty);
    }

    /// The terminators of its own blocks that branch nowhere. Those of a function are its returns, and ops
    /// such as `llvm.unreachable`.
    pub fn exits_mut(&mut self, traits: &Traits) -> Vec<&mut Op> {
        let leaves: Vec<bool> = self.blocks().map(|block| traits.exit(self, block).is_some()).collect();
        let leaving = self.blocks_mut().zip(leaves).filter(|(_, leaves)| *leaves);
        leaving.filter_map(|(block, _)| block.ops.last_mut()).collect()
    }

    /// A list that is absent stays so, and one that says nothing goes.
    fn edit_attr_list(&mut self, name: &str, edit: impl FnOnce(&mut Vec<&str>)) {
        let Some(attr) = self.attr(name).cloned() else { return };
        let Some(mut items) = attr.items() else { return };
        edit(&mut items);
        if items.iter().all(|item| *item == "{}") {
            self.remove_attr(name);
        } else {
            self.set_property(name, attr.with_items(&items));
        }
    }
}

/// The lists of an invalid program may be too short.
fn remove_if_there<T>(items: &mut Vec<T>, index: usize) {
    if index < items.len() {
        items.remove(index);
    }
}

impl Program {
    /// Whether the op is a free `func.func`: the one kind of function that takes and gives any types.
    pub fn is_open_function(&self, op: &Op, traits: &Traits) -> bool {
        &*op.name == "func.func" && op.is_free_function(&self.root.mentioned_symbols(), traits)
    }

    /// Whether the op at `path` leaves the function that holds it.
    pub fn is_return(&self, path: &OpPath, traits: &Traits) -> bool {
        self.is_last(path) && {
            let holder = self.holder(path);
            traits.is_function(holder) && traits.exit(holder, self.block(path)).is_some()
        }
    }

    /// The type that a function's body implies. Its results stay as they are if nothing in it returns.
    pub fn implied_function_type(&self, function: &Op, traits: &Traits) -> Option<FunctionType> {
        let mut ty = function.function_type()?;
        ty.inputs = self.types_of(&function.entry_block()?.arguments);
        // Other exits are of other dialects, or give nothing.
        let exits = function.blocks().filter_map(|block| traits.exit(function, block));
        let own = exits.filter(|exit| exit.dialect() == function.dialect());
        if let Some(fullest) = own.max_by_key(|exit| exit.operands.len()) {
            ty.results = self.types_of(&fullest.operands);
        }
        Some(ty)
    }

    /// Gives a function the type that its body implies.
    pub fn derive_function_type(&mut self, function: &OpPath, traits: &Traits) {
        if let Some(ty) = self.implied_function_type(self.op(function), traits) {
            self.op_mut(function).set_function_type(&ty);
        }
    }
}
