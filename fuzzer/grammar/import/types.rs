//! Type constraints become patterns, and type definitions become `type` items.

use super::catalog::Kind;
use super::leaves;
use super::pattern::{ANY, NEVER, Pattern};
use super::records::Record;
use super::table::{UNKNOWN, Writer, full_name, item_name};

/// Which way a pattern may err. Under a negation it must be too narrow, for the whole to be too wide.
#[derive(Clone, Copy, PartialEq)]
enum Slack {
    Wide,
    Narrow,
}

impl Slack {
    fn unknown(self) -> Pattern {
        if self == Slack::Wide { ANY } else { NEVER }
    }

    fn flipped(self) -> Slack {
        if self == Slack::Wide { Slack::Narrow } else { Slack::Wide }
    }
}

const CONTAINERS: [&str; 7] = [
    "ShapedType",
    "VectorType",
    "TensorType",
    "RankedTensorType",
    "MemRefType",
    "BaseMemRefType",
    "ComplexType",
];

impl<'a> Writer<'a, '_> {
    pub fn add_type(&mut self, def: Record<'a>) {
        if let Some(name) = full_name(def) {
            let text = self.syntax('!', def).unwrap_or(UNKNOWN.into());
            self.table.types.insert(name.clone(), format!("type !{name} = {text}"));
        }
    }

    pub fn type_constraint(&mut self, constraint: Record<'a>) -> Pattern {
        if let Some(base) = constraint.record("baseType") {
            return self.type_constraint(base);
        }
        let Some(predicate) = constraint.record("predicate") else { return ANY };
        if constraint.is_anonymous() {
            return self.type_predicate(predicate);
        }
        let pattern = self.expand(predicate, Slack::Wide);
        let is_word = matches!(&pattern, Pattern::Atom(text) if !text.contains('('));
        if is_word || constraint.name() == "AnyType" {
            return pattern;
        }
        let name = item_name(constraint);
        self.define(&name, &pattern.to_string());
        Pattern::Atom(name)
    }

    pub fn type_predicate(&mut self, predicate: Record<'a>) -> Pattern {
        self.predicate(predicate, Slack::Wide)
    }

    /// The types of a C++ class, given as plain code.
    pub fn type_class(&self, class: &str) -> Pattern {
        self.condition(&format!("isa<{class}>($_self)"), Slack::Wide)
    }

    fn predicate(&mut self, predicate: Record<'a>, slack: Slack) -> Pattern {
        match predicate.owner() {
            Some(owner) if slack == Slack::Wide => self.type_constraint(owner),
            _ => self.expand(predicate, slack),
        }
    }

    fn expand(&mut self, predicate: Record<'a>, slack: Slack) -> Pattern {
        if predicate.is("CPred") {
            let code = predicate.code("predExpr");
            return Pattern::all(
                leaves::split_conjunction(&code).iter().map(|part| self.condition(part, slack)),
            );
        }
        let mut children = |slack| -> Vec<Pattern> {
            predicate.records("children").into_iter().map(|child| self.predicate(child, slack)).collect()
        };
        let subject = [predicate.code("replacement"), predicate.code("suffix")].concat();
        let is_element = |class: &&str| subject.contains(&format!("cast<{class}>($_self).getElementType()"));
        if predicate.is("Or") {
            Pattern::either(children(slack))
        } else if predicate.is("Neg") {
            Pattern::all(children(slack.flipped())).negated()
        } else if predicate.is("And") || subject == "elementType" {
            // ODS passes the element to a lambda under that name; the enclosing Concat picks it.
            Pattern::all(children(slack))
        } else if CONTAINERS.iter().any(is_element) {
            Pattern::all(children(slack)).of()
        } else if subject == "getElementTypeOrSelf($_self)" {
            let element = Pattern::all(children(slack));
            Pattern::either([element.clone(), element.of()])
        } else {
            slack.unknown()
        }
    }

    fn condition(&self, code: &str, slack: Slack) -> Pattern {
        if let Some(leaf) = leaves::recognise(code) {
            return match leaf.pattern.as_str() {
                _ if !leaf.is_exact && slack == Slack::Narrow => NEVER,
                "~Any" => NEVER,
                text => Pattern::parse(text),
            };
        }
        if let Some(inner) = code.strip_prefix('!') {
            return self.condition(inner, slack.flipped()).negated();
        }
        let Some(class) = code.strip_prefix("isa<").and_then(|rest| rest.strip_suffix(">($_self)")) else {
            return slack.unknown();
        };
        if class.contains(',') {
            return Pattern::either(
                class.split(',').map(|one| self.condition(&format!("isa<{one}>($_self)"), slack)),
            );
        }
        let defs = match self.catalog.find(Kind::Type, class, None) {
            Some(def) => vec![def],
            None => self.catalog.implementers(class).to_vec(),
        };
        let names: Vec<_> =
            defs.into_iter().filter_map(full_name).map(|name| Pattern::Atom(format!("!{name}"))).collect();
        if names.is_empty() { slack.unknown() } else { Pattern::either(names) }
    }
}
