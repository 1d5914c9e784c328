//! Finds the expressions of a user's tables that are of the wrong sort whatever is drawn.
//!
//! A def's parameters and a list's items may be of any sort here. The generator finds mistakes in those by trying
//! the rule.

use super::Grammar;
use super::expr::{Build, Expr, Operator, Place};
use super::model::{Body, Role, Slot};
use super::sorts::{self, *};
use crate::ir::Type;
use anyhow::{Result, bail};

pub(super) fn check(grammar: &Grammar) -> Result<()> {
    let mut checker = Checker {
        grammar,
        defs: vec![ANY; grammar.defs.len()],
        slots: &[],
        locals: Vec::new(),
        reassigned: Vec::new(),
        place: Place::default(),
        mistake: None,
    };
    // In the second round a def knows what those below it give.
    for _ in 0..2 {
        for (def, body) in grammar.defs.iter().enumerate() {
            checker.defs[def] = checker.item(body, &[])?;
        }
    }
    for production in grammar.types.values() {
        checker.item(production, &[])?;
    }
    for declared in grammar.declarations.iter().filter(|declared| !grammar.is_shipped(declared.place)) {
        for slot in &declared.slots {
            checker.place = declared.place;
            let constraint = checker.item(&slot.constraint, &[])?;
            if matches!(slot.role, Role::Operand | Role::Result) {
                checker.compare(constraint, TYPED, &slot.name);
                checker.report()?;
            }
            if let Some(relation) = &slot.relation {
                checker.item(relation, &declared.slots)?;
            }
        }
    }
    for rule in grammar.rules().iter().filter(|rule| !rule.is_shipped) {
        match &rule.body {
            Body::Op { op, statements, .. } => checker.item(statements, &grammar.declarations[*op].slots)?,
            Body::Idiom(expr) | Body::Offer { expr, .. } => checker.item(expr, &[])?,
            Body::Example(_) => continue,
        };
    }
    Ok(())
}

struct Checker<'g> {
    grammar: &'g Grammar,
    /// What each def may give.
    defs: Vec<Sorts>,
    slots: &'g [Slot],
    locals: Vec<Sorts>,
    /// The locals that are set more than once, and so may hold anything.
    reassigned: Vec<usize>,
    place: Place,
    mistake: Option<(Place, String)>,
}

impl<'g> Checker<'g> {
    /// Checks the whole body of an item, and tells what it may give.
    fn item(&mut self, body: &Expr, slots: &'g [Slot]) -> Result<Sorts> {
        self.slots = slots;
        self.reassigned.clear();
        // A loop may read a local above the line that sets it again, so a first walk only finds such locals.
        self.sorts(body);
        self.mistake = None;
        let sorts = self.sorts(body);
        self.report()?;
        Ok(sorts)
    }

    fn report(&self) -> Result<()> {
        match &self.mistake {
            Some((place, message)) => bail!("{}: type error: {message}", self.grammar.describe(*place)),
            None => Ok(()),
        }
    }

    fn compare(&mut self, given: Sorts, taken: Sorts, taker: &str) {
        let is_wrong = given != ABSENT && given & taken == 0;
        if is_wrong && self.mistake.is_none() && !self.grammar.is_shipped(self.place) {
            let message = format!("`{taker}` takes {}, not {}", describe(taken), describe(given));
            self.mistake = Some((self.place, message));
        }
    }

    fn expect(&mut self, expr: &Expr, taken: Sorts, taker: &str) -> Sorts {
        let given = self.sorts(expr);
        self.compare(given, taken, taker);
        given
    }

    fn expect_all<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        taken: Sorts,
        taker: &str,
    ) -> Sorts {
        exprs.into_iter().fold(ABSENT, |all, expr| all | self.expect(expr, taken, taker))
    }

    fn union<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Sorts {
        exprs.into_iter().fold(ABSENT, |all, expr| all | self.sorts(expr))
    }

    /// What `expr` may give. Mistakes in it are noted.
    fn sorts(&mut self, expr: &Expr) -> Sorts {
        match expr {
            Expr::Absent => ABSENT,
            Expr::Int(_) => NUMBER,
            Expr::Text(text) if Type::spelled(text).is_none() => TEXT,
            Expr::Text(_) | Expr::Type(_) => TYPE,
            Expr::Pattern(_) => PATTERN,
            Expr::Kind(_) => KIND,
            Expr::OpName(_) | Expr::OwnName => OP_NAME,
            Expr::Local(local) if self.reassigned.contains(local) => ANY,
            Expr::Local(local) => self.locals.get(*local).copied().unwrap_or(ANY),
            Expr::Slot(slot) => slot_gives(self.slots[*slot].role),
            Expr::Template(parts) => {
                self.union(parts);
                TEXT | TYPE
            }
            Expr::List(items) => {
                self.union(items);
                LIST
            }
            Expr::Def(def, arguments) => {
                self.union(arguments);
                self.defs[*def]
            }
            Expr::Offered(_, wanted) => {
                self.union(wanted);
                ANY
            }
            Expr::Call(function, arguments) => {
                let (takes, gives) = sorts::of_function(*function);
                for (at, argument) in arguments.iter().enumerate() {
                    self.expect(argument, takes[at.min(takes.len() - 1)], function.name());
                }
                gives
            }
            Expr::Measure(measure, numbers) => {
                self.expect_all(numbers, NUMBERS, &format!("{measure:?}"));
                PATTERN
            }
            Expr::Ops(bounds, _) => {
                self.expect_all(bounds, NUMBER, "ops");
                ABSENT
            }
            Expr::Binary(operator, sides) => self.binary(*operator, sides),
            Expr::Field(of, field) => {
                let taken = if field.position.is_some() { OP | LIST } else { OP };
                self.expect(of, taken, &format!(".{}", field.name));
                ANY
            }
            Expr::If(parts) => {
                self.sorts(&parts[0]);
                self.union(&parts[1..])
            }
            Expr::Pick(alternatives) => self.union(alternatives.iter().map(|(_, alternative)| alternative)),
            Expr::Each(local, parts) => {
                let ([item, list, filter], outer) = (&**parts, self.locals.len());
                self.locals.resize(local + 1, ANY);
                self.expect(list, ITEMS, "for");
                self.union([filter, item]);
                self.locals.truncate(outer);
                LIST
            }
            Expr::Block(statements) => self.block(statements),
            Expr::SetLocal(local, value) => {
                let sorts = self.sorts(value);
                if *local < self.locals.len() {
                    self.reassigned.push(*local);
                } else {
                    self.locals.resize(*local, ANY);
                    self.locals.push(sorts);
                }
                ABSENT
            }
            Expr::SetSlot(slot, value) => {
                let slot = &self.slots[*slot];
                self.expect(value, slot_takes(slot.role), &slot.name);
                ABSENT
            }
            Expr::Region(arguments, body) => {
                self.expect_all(arguments.iter().map(|(_, types)| types), TYPES, "region");
                self.sorts(body);
                REGION
            }
            Expr::Build(build) => self.build(build),
        }
    }

    fn block(&mut self, statements: &[(Place, Expr)]) -> Sorts {
        let (outer_place, outer_locals) = (self.place, self.locals.len());
        let mut last = ABSENT;
        for (place, statement) in statements {
            self.place = *place;
            last = self.sorts(statement);
        }
        self.place = outer_place;
        self.locals.truncate(outer_locals);
        last
    }

    fn binary(&mut self, operator: Operator, sides: &[Expr; 2]) -> Sorts {
        let (takes, gives) = match operator {
            Operator::Or | Operator::And => return self.union(sides),
            Operator::Equal | Operator::Unequal => (ANY, NUMBER),
            Operator::Union | Operator::Intersection => (TYPED, PATTERN),
            Operator::Concat => (ANY, LIST),
            _ => {
                let given = self.expect_all(sides, NUMBERS, operator.sign());
                return NUMBER | given & LIST;
            }
        };
        self.expect_all(sides, takes, operator.sign());
        gives
    }

    fn build(&mut self, build: &Build) -> Sorts {
        let declared = &self.grammar.declarations[build.op];
        for (name, value) in &build.slots {
            let takes = declared.slot(name).map_or(ANY, |slot| slot_takes(declared.slots[slot].role));
            self.expect(value, takes, name);
        }
        self.union(build.tags.iter().map(|(_, tag)| tag));
        OP
    }
}
