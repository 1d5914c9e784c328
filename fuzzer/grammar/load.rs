//! Puts the items of all tables together into one grammar.

use super::parse::{self, Names};
use super::source::Item;
use super::*;
use anyhow::{bail, ensure};
use rustc_hash::FxHashSet;
use std::hash::{Hash, Hasher};

const KEYWORDS: [&str; 13] = [
    "format", "def", "enum", "flags", "type", "declare", "dialect", "option", "op", "idiom", "offer",
    "example", "fields",
];

pub(super) fn load(sources: &[Source]) -> Result<Grammar> {
    let files = sources.iter().map(|source| (source.path.display().to_string(), source.shipped)).collect();
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    let mut grammar = Grammar { files, ..Grammar::default() };
    let (mut names, mut declares, mut others) = (Names::default(), Vec::new(), Vec::new());
    names.has_overrides = sources.iter().any(|source| !source.shipped);
    for (file, source) in (0..).zip(sources) {
        grammar.dialect_entry(source.dialect());
        // A user's rule replaces shipped ones, so it matters whose a table is. Its folder does not.
        (source.path.file_name(), source.shipped, &source.text).hash(&mut hasher);
        for item in source.items(file)? {
            match item.keyword {
                "format" => check_format(&grammar, item)?,
                "def" | "enum" | "flags" => names.add_def(item),
                "fields" => names.add_fields(item)?,
                "declare" => match *names.ops.entry(item.name().into()).or_insert(declares.len()) {
                    known if known < declares.len() => declares[known] = item,
                    _ => declares.push(item),
                },
                _ => others.push(item),
            }
        }
    }
    grammar.fingerprint = hasher.finish();
    for item in declares {
        let settings = Settings { weight: Some(0), ..Settings::default() };
        let unusable = || Declaration { name: item.name().into(), settings, ..Declaration::default() };
        let declared = names.excusing(item, |names| parse::declaration(item, names))?;
        grammar.declarations.push(declared.unwrap_or_else(unusable));
    }
    grammar.defs = names.all_defs()?;
    let mut rules = Vec::new();
    for item in others {
        let made = names.excusing(item, |names| grammar.read_item(item, names))?.unwrap_or_default();
        rules.extend(made);
    }
    for (op, slot, cursor) in &names.called_slots {
        let declared = &grammar.declarations[*op];
        if declared.slot(slot).is_none() && !names.excuses(cursor.item) {
            let known = declared.slots.iter().map(|slot| &*slot.name);
            return Err(cursor.unknown(&format!("slot of {}:", declared.name), slot, known));
        }
    }
    (grammar.op_ids, grammar.pools) = (names.ops, names.pools);
    grammar.settle(rules);
    grammar.traits = grammar.declarations.iter().map(|op| (op.name.clone(), op.traits.clone())).collect();
    if names.has_overrides {
        typecheck::check(&grammar)?;
    }
    Ok(grammar)
}

fn check_format(grammar: &Grammar, item: Item) -> Result<()> {
    let known = item.name().parse().is_ok_and(|format: i64| (1..=FORMAT).contains(&format));
    let (place, format) = (grammar.describe(item.place), item.name().escape_debug());
    ensure!(known, "{place}: this mlirfuzz reads tables up to format {FORMAT}, not format {format}");
    Ok(())
}

impl Grammar {
    fn dialect_entry(&mut self, name: &str) -> &mut Dialect {
        let index = self.dialect_index(name).unwrap_or_else(|| {
            self.dialects.push(Dialect { name: name.into(), ..Dialect::default() });
            self.dialects.len() - 1
        });
        &mut self.dialects[index]
    }

    /// Takes in the item, and gives the rules that it makes.
    fn read_item<'a>(&mut self, item: Item<'a>, names: &mut Names<'a>) -> Result<Vec<Rule>> {
        match item.keyword {
            "type" => {
                self.types.insert(item.name().into(), parse::type_production(item, names)?);
            }
            "dialect" => parse::dialect(item, names, self.dialect_entry(item.name()))?,
            "option" => self.option_values.push(parse::option_values(item, names)?),
            "idiom" => return Ok(vec![parse::idiom(item, names)?]),
            "offer" => return Ok(vec![parse::offer(item, names)?]),
            "example" => return Ok(vec![parse::example(item, names)?]),
            "op" => {
                let mut rules = parse::op_rule(item, names, &self.declarations)?;
                // Settings with no statements hold for every rule of the op.
                rules.retain_mut(|rule| match &rule.body {
                    Body::Op { op, statements: Expr::Block(statements), .. } if statements.is_empty() => {
                        let shared = &mut self.declarations[*op].settings;
                        rule.settings.inherit(shared);
                        *shared = std::mem::take(&mut rule.settings);
                        false
                    }
                    _ => true,
                });
                return Ok(rules);
            }
            keyword => {
                let (place, near) = (self.describe(item.place), suggestion(keyword, KEYWORDS));
                bail!("{place}: unknown item `{}`{near}", keyword.escape_debug())
            }
        }
        Ok(Vec::new())
    }

    /// Lets a user's rules replace shipped ones, gives each op without a rule a plain one, and resolves settings.
    fn settle(&mut self, mut rules: Vec<Rule>) {
        let is_op = |rule: &Rule| matches!(rule.body, Body::Op { .. });
        let ops = || rules.iter().filter(|rule| is_op(rule));
        let written: FxHashSet<Name> = ops().map(|rule| rule.op.clone()).collect();
        let replaced: FxHashSet<Name> =
            ops().filter(|rule| !rule.is_shipped).map(|rule| rule.op.clone()).collect();
        rules.retain(|rule| !(rule.is_shipped && is_op(rule) && replaced.contains(&rule.op)));
        self.rules = rules;
        for (op, declared) in
            self.declarations.iter().enumerate().filter(|(_, op)| !written.contains(&op.name))
        {
            self.rules.push(Rule {
                key: String::new(),
                op: declared.name.clone(),
                dialect: declared.name.split('.').next().unwrap_or_default().into(),
                is_shipped: true,
                settings: Settings::default(),
                body: Body::Op { op, statements: Expr::Block(Vec::new()), sets: Vec::new() },
            });
        }
        let (mut rules, mut counts) = (std::mem::take(&mut self.rules), FxHashMap::<Name, usize>::default());
        for (index, rule) in rules.iter_mut().enumerate() {
            let count = counts.entry(rule.op.clone()).or_default();
            *count += 1;
            rule.key = format!("{}#{count}", rule.op);
            let dialect = &self.dialect_entry(&rule.dialect).settings;
            let (placement, bare) = (dialect.placement.clone(), dialect.bare);
            if let Body::Op { op, .. } = rule.body {
                let declared = &mut self.declarations[op];
                declared.rules.push(index);
                rule.settings.inherit(&declared.settings);
                let is_context = matches!(&placement, Some(Placement::Inside(ops)) if ops.contains(&op));
                let top = Some(declared.has(Trait::Symbol));
                let placement = placement.filter(|_| !is_context);
                rule.settings.inherit(&Settings { placement, bare, top, ..Settings::default() });
            } else if matches!(rule.body, Body::Idiom(_)) && rule.settings.top != Some(true) {
                rule.settings.inherit(&Settings { placement, ..Settings::default() });
            }
        }
        self.rules = rules;
    }
}
