//! Programs, ops and regions.

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::aliases::Aliases;
use super::cursor::Cursor;
use crate::ir::case::Metadata;
use crate::ir::{Attr, Block, MAX_TEXT_BYTES, Name, Op, Program, Region, Type, Value};

/// `%name#index`.
type ValueName<'a> = (&'a str, u32);

/// Block labels, numbered by first mention, and the index of each block once it is defined.
#[derive(Default)]
struct Labels<'a> {
    numbers: FxHashMap<&'a str, usize>,
    blocks: Vec<Option<usize>>,
}

impl<'a> Labels<'a> {
    fn number(&mut self, label: &'a str) -> usize {
        *self.numbers.entry(label).or_insert_with(|| {
            self.blocks.push(None);
            self.blocks.len() - 1
        })
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    program: Program,
    aliases: Aliases<'a>,
    // Keyed by source text, so that each distinct name, attribute and type is built once.
    names: FxHashMap<&'a str, Name>,
    attrs: FxHashMap<&'a str, Attr>,
    /// With the number of bytes that aliases add to each.
    types: FxHashMap<&'a str, (Type, usize)>,
    in_scope: FxHashMap<ValueName<'a>, Value>,
    /// The keys of `in_scope` in order of definition, to drop a region's when it closes.
    defined: Vec<ValueName<'a>>,
    used_early: FxHashMap<ValueName<'a>, Value>,
    /// The `%name:count` of the ops being parsed, which are defined only after their regions.
    result_groups: Vec<ValueName<'a>>,
    has_locations: bool,
}

impl Program {
    /// Parses MLIR's generic form. Anything but a single module is wrapped in one, as MLIR does.
    pub fn parse(text: &str) -> Result<Program> {
        ensure!(text.len() <= MAX_TEXT_BYTES, "the program is larger than {} MiB", MAX_TEXT_BYTES >> 20);
        Parser {
            cursor: Cursor::new(text),
            program: Program::default(),
            aliases: Aliases::default(),
            names: FxHashMap::default(),
            attrs: FxHashMap::default(),
            types: FxHashMap::default(),
            in_scope: FxHashMap::default(),
            defined: Vec::new(),
            used_early: FxHashMap::default(),
            result_groups: Vec::new(),
            has_locations: false,
        }
        .file()
    }
}

impl<'a> Parser<'a> {
    fn file(mut self) -> Result<Program> {
        let (mut ops, mut resources, mut labels) = (Vec::new(), Vec::new(), Labels::default());
        while let Some(byte) = self.cursor.peek() {
            let rest = self.cursor.rest();
            if rest.starts_with("{-#") {
                let (metadata, after) = Metadata::parse(rest).map_err(|error| self.cursor.error(error))?;
                self.cursor.take(rest.len() - after.len());
                resources.extend(metadata.resources);
            } else if matches!(byte, b'#' | b'!') {
                let name = self.cursor.spanning(|cursor| cursor.name_after(byte).map(drop))?;
                self.cursor.expect(b'=')?;
                let value = self.cursor.spanning(Cursor::skip_lone_attribute)?;
                self.aliases.define(name, value).map_err(|error| self.cursor.error(error))?;
            } else {
                ops.push(self.op(&mut labels)?);
            }
        }
        ensure!(labels.blocks.is_empty(), "an op outside any region has a successor");
        if let Some((name, _)) = self.used_early.keys().min() {
            bail!("%{name} is used but not defined");
        }
        let is_module =
            |op: &Op| &*op.name == "builtin.module" && op.regions.len() == 1 && op.blocks().count() == 1;
        self.program.root =
            if matches!(&ops[..], [op] if is_module(op)) { ops.remove(0) } else { Op::module(ops) };
        self.program.resources = (!resources.is_empty()).then(|| resources.join(", "));
        if self.has_locations {
            self.expand_locations()?;
        }
        Ok(self.program)
    }

    /// Done last, as MLIR prints the aliases of locations after their uses.
    fn expand_locations(&mut self) -> Result<()> {
        let mut outcome = Ok(());
        self.program.root.walk_mut(&mut |op| {
            if let (Some(location), Ok(())) = (&mut op.location, &outcome) {
                let expanded = self.aliases.expand(location.as_str()).map(|text| Attr::from(&*text));
                outcome = expanded.map(|expanded| *location = expanded);
            }
        });
        outcome
    }

    fn name(&mut self, text: &'a str) -> Name {
        self.names.entry(text).or_insert_with(|| text.into()).clone()
    }

    fn attr(&mut self, text: &'a str) -> Result<Attr> {
        if let Some(attr) = self.attrs.get(text) {
            self.aliases.charge(attr.as_str().len().saturating_sub(text.len()))?;
            return Ok(attr.clone());
        }
        let attr = Attr::from(&*self.aliases.expand(text).map_err(|error| self.cursor.error(error))?);
        self.attrs.insert(text, attr.clone());
        Ok(attr)
    }

    fn ty(&mut self) -> Result<Type> {
        let text = self.cursor.spanning(Cursor::skip_type)?;
        if let Some((ty, growth)) = self.types.get(text) {
            self.aliases.charge(*growth)?;
            return Ok(ty.clone());
        }
        let expanded = self.aliases.expand(text).map_err(|error| self.cursor.error(error))?;
        let ty =
            Type::parse(&expanded).map_err(|error| self.cursor.error(format!("in this type: {error}")))?;
        self.types.insert(text, (ty.clone(), expanded.len().saturating_sub(text.len())));
        Ok(ty)
    }

    fn dictionary(&mut self) -> Result<Vec<(Name, Attr)>> {
        let mut entries = Vec::new();
        self.cursor.expect(b'{')?;
        while self.cursor.more(entries.is_empty(), b'}')? {
            let key =
                if self.cursor.peek() == Some(b'"') { self.cursor.string()? } else { self.cursor.word() };
            if key.is_empty() {
                return Err(self.cursor.error("expected an attribute name"));
            }
            let value = if self.cursor.eat(b'=') { self.cursor.attribute()? } else { "unit" };
            entries.push((self.name(key), self.attr(value)?));
        }
        Ok(entries)
    }

    fn location(&mut self) -> Result<Option<&'a str>> {
        if self.cursor.peek() != Some(b'l') || !self.cursor.rest().starts_with("loc") {
            return Ok(None);
        }
        let skip = |cursor: &mut Cursor| {
            cursor.take("loc".len());
            cursor.skip_group(b'(', b')')
        };
        self.cursor.spanning(skip).map(Some)
    }

    fn define(&mut self, name: ValueName<'a>, ty: Type) -> Result<Value> {
        let value = match self.used_early.remove(&name) {
            Some(value) => {
                self.program.types[value.index()] = ty;
                value
            }
            None => self.program.new_value(ty),
        };
        if self.in_scope.insert(name, value).is_some() {
            return Err(self.cursor.error(format_args!("%{} is defined twice", name.0)));
        }
        self.defined.push(name);
        Ok(value)
    }

    fn operand(&mut self) -> Result<Value> {
        let name = self.cursor.name_after(b'%')?;
        let name = (name, if self.cursor.eat(b'#') { self.cursor.number()? } else { 0 });
        Ok(match self.in_scope.get(&name) {
            Some(value) => *value,
            // Its definition will set the type.
            None => *self.used_early.entry(name).or_insert_with(|| self.program.new_value(Type::index())),
        })
    }

    fn op(&mut self, labels: &mut Labels<'a>) -> Result<Op> {
        let first_group = self.result_groups.len();
        if self.cursor.peek() == Some(b'%') {
            while self.cursor.more(self.result_groups.len() == first_group, b'=')? {
                let name = self.cursor.name_after(b'%')?;
                let count = if self.cursor.eat(b':') { self.cursor.number()? } else { 1 };
                self.result_groups.push((name, count));
            }
        }
        if self.cursor.peek() != Some(b'"') {
            return Err(self.cursor.error("expected an op in generic form"));
        }
        let name = self.cursor.string()?;
        let mut op = Op::new(self.name(name));
        self.cursor.expect(b'(')?;
        while self.cursor.more(op.operands.is_empty(), b')')? {
            op.operands.push(self.operand()?);
        }
        if self.cursor.eat(b'[') {
            while self.cursor.more(op.successors.is_empty(), b']')? {
                op.successors.push(labels.number(self.cursor.name_after(b'^')?));
            }
        }
        if self.cursor.eat(b'<') {
            op.properties = if self.cursor.peek() == Some(b'{') {
                self.dictionary()?
            } else {
                let whole = self.cursor.attribute()?;
                vec![(Name::default(), self.attr(whole)?)]
            };
            self.cursor.expect(b'>')?;
        }
        if self.cursor.eat(b'(') {
            while self.cursor.more(op.regions.is_empty(), b')')? {
                op.regions.push(self.region()?);
            }
        }
        if self.cursor.peek() == Some(b'{') {
            op.attributes = self.dictionary()?;
        }
        self.signature(&mut op, first_group)?;
        op.location = self.location()?.map(Attr::from);
        self.has_locations |= op.location.is_some();
        Ok(op)
    }

    /// Parses `: (inputs) -> results`, and defines the results.
    fn signature(&mut self, op: &mut Op, first_group: usize) -> Result<()> {
        self.cursor.expect(b':')?;
        self.cursor.expect(b'(')?;
        let mut inputs = 0;
        while self.cursor.more(inputs == 0, b')')? {
            self.ty()?;
            inputs += 1;
        }
        self.cursor.arrow()?;
        let is_list = self.cursor.eat(b'(');
        let (mut group, mut index) = (first_group, 0);
        while if is_list { self.cursor.more(op.results.is_empty(), b')')? } else { op.results.is_empty() } {
            let ty = self.ty()?;
            op.results.push(match self.result_groups.get(group) {
                Some(&(name, count)) => {
                    let value = self.define((name, index), ty)?;
                    (group, index) = if index + 1 == count { (group + 1, 0) } else { (group, index + 1) };
                    value
                }
                None => self.program.new_value(ty),
            });
        }
        let named: usize = self.result_groups.drain(first_group..).map(|(_, count)| count as usize).sum();
        if inputs != op.operands.len() || (named != 0 && named != op.results.len()) {
            return Err(self.cursor.error("the op's type does not match its operands and results in number"));
        }
        Ok(())
    }

    fn block_arguments(&mut self) -> Result<Vec<Value>> {
        let mut arguments = Vec::new();
        if self.cursor.eat(b'(') {
            while self.cursor.more(arguments.is_empty(), b')')? {
                let name = self.cursor.name_after(b'%')?;
                self.cursor.expect(b':')?;
                let ty = self.ty()?;
                self.location()?;
                arguments.push(self.define((name, 0), ty)?);
            }
        }
        self.cursor.expect(b':')?;
        Ok(arguments)
    }

    fn region(&mut self) -> Result<Region> {
        self.cursor.expect(b'{')?;
        self.cursor.enter()?;
        let outer_definitions = self.defined.len();
        let (mut blocks, mut labels) = (Vec::new(), Labels::default());
        while !self.cursor.eat(b'}') {
            let mut block = Block::default();
            if self.cursor.peek() == Some(b'^') {
                let label = self.cursor.name_after(b'^')?;
                let number = labels.number(label);
                if labels.blocks[number].replace(blocks.len()).is_some() {
                    return Err(self.cursor.error(format_args!("^{label} is defined twice")));
                }
                block.arguments = self.block_arguments()?;
            }
            while !matches!(self.cursor.peek(), Some(b'^' | b'}')) {
                block.ops.push(self.op(&mut labels)?);
            }
            blocks.push(block);
        }
        for successor in blocks.iter_mut().flat_map(|block| &mut block.ops).flat_map(|op| &mut op.successors)
        {
            let missing = || self.cursor.error("this region branches to a block that it does not define");
            *successor = labels.blocks[*successor].ok_or_else(missing)?;
        }
        for name in self.defined.drain(outer_definitions..) {
            self.in_scope.remove(&name);
        }
        self.cursor.leave();
        Ok(Region { blocks })
    }
}
