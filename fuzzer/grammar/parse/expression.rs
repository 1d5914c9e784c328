//! Statements, operators, brackets and templates.

use super::Parser;
use crate::grammar::pattern::Test;
use crate::grammar::{Control, Expr, Field, Function, Lists, Operator, Place, Types};
use crate::ir::DYNAMIC;
use anyhow::Result;

const NOT_BINDS: u8 = 3;
const PREFIX_BINDS: u8 = 10;

fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    if matches!(operator, Operator::Union | Operator::Intersection)
        && let (Some(left), Some(right)) = (left.as_pattern(), right.as_pattern())
    {
        return Expr::Pattern(if operator == Operator::Union { left.or(right) } else { left.and(right) });
    }
    Expr::Binary(operator, Box::new([left, right]))
}

impl<'a> Parser<'a, '_> {
    pub(super) fn statement(&mut self) -> Result<(Place, Expr)> {
        let (start, place) = (self.cursor, self.cursor.place());
        let name = self.cursor.word();
        if !name.is_empty() && self.cursor.eat_equals() {
            self.cursor.skip_lines();
            let value = Box::new(self.expression()?);
            return Ok(match (self.local(name), self.slot(name)) {
                (Some(local), _) => (place, Expr::SetLocal(local, value)),
                (None, Some(slot)) => {
                    self.sets.push(slot);
                    (place, Expr::SetSlot(slot, value))
                }
                (None, None) => {
                    let known = self.slots.iter().map(|slot| &*slot.name).chain(self.locals.iter().copied());
                    return Err(start.unknown("slot (a new local needs `let`)", name, known));
                }
            });
        }
        Ok(match name {
            "let" => {
                let name = self.cursor.name()?;
                self.cursor.expect("=")?;
                self.cursor.skip_lines();
                let value = Box::new(self.expression()?);
                (place, Expr::SetLocal(self.new_local(name), value))
            }
            "require" => (place, Expr::Call(Function::Control(Control::Require), vec![self.expression()?])),
            _ => {
                self.cursor = start;
                (place, self.expression()?)
            }
        })
    }

    /// Statements up to the closing brace.
    pub(super) fn block(&mut self) -> Result<Expr> {
        self.scoped(false, |parser| {
            let mut statements = Vec::new();
            loop {
                parser.cursor.skip_lines();
                if parser.cursor.eat("}") {
                    return Ok(Expr::Block(statements));
                }
                statements.push(parser.statement()?);
                if !(parser.cursor.eat(";") || parser.cursor.peek().starts_with(['\n', '}'])) {
                    return Err(parser.cursor.expected("`}`, `;` or a new line"));
                }
            }
        })
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.binding(0)
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn binding(&mut self, floor: u8) -> Result<Expr> {
        let nesting = self.names.nesting;
        self.deeper()?;
        let mut left = self.prefixed()?;
        while let Some((operator, binds)) = self.operator(floor) {
            self.cursor.skip_lines();
            left = binary(operator, left, self.binding(binds)?);
            if !left.is_constant() || operator == Operator::Intersection {
                self.deeper()?;
            }
        }
        self.names.nesting = nesting;
        Ok(left)
    }

    fn operator(&mut self, floor: u8) -> Option<(Operator, u8)> {
        let rest = self.cursor.peek();
        let &(sign, operator, binds) = Operator::SIGNS.iter().find(|(sign, ..)| rest.starts_with(sign))?;
        let eaten = binds > floor
            && if binds < NOT_BINDS { self.cursor.eat_word(sign) } else { self.cursor.eat(sign) };
        eaten.then_some((operator, binds))
    }

    fn prefixed(&mut self) -> Result<Expr> {
        if self.cursor.eat_word("not") {
            return Ok(Expr::Call(Function::Lists(Lists::Not), vec![self.binding(NOT_BINDS)?]));
        }
        if self.cursor.eat("~") {
            let inner = self.binding(PREFIX_BINDS)?;
            return Ok(match inner.as_pattern() {
                Some(pattern) => Expr::Pattern(Test::Not(pattern).into()),
                None => Expr::Call(Function::Types(Types::Complement), vec![inner]),
            });
        }
        let rest = self.cursor.peek();
        if rest.strip_prefix('-').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            return Ok(Expr::Int(self.cursor.number()?));
        }
        if self.cursor.eat("-") {
            return Ok(binary(Operator::Subtract, Expr::Int(0), self.binding(PREFIX_BINDS)?));
        }
        let mut expr = self.primary()?;
        while self.cursor.raw().starts_with(['[', '.']) {
            self.deeper()?;
            expr = match self.cursor.advance(1) {
                "." => self.cursor.name().and_then(|path| self.fields(expr, path.split('.')))?,
                _ => self.scoped(true, |parser| parser.subscript(expr))?,
            };
        }
        Ok(expr)
    }

    pub(super) fn fields<'f>(&mut self, of: Expr, mut path: impl Iterator<Item = &'f str>) -> Result<Expr> {
        path.try_fold(of, |of, name| {
            self.deeper()?;
            let position = self.names.field_position(self.cursor.item, name);
            Ok(Expr::Field(Box::new(of), Field { name: name.into(), position }))
        })
    }

    fn subscript(&mut self, list: Expr) -> Result<Expr> {
        let from = if self.cursor.peek().starts_with(':') { Expr::Int(0) } else { self.expression()? };
        let call = if self.cursor.eat(":") {
            let to = if self.cursor.peek().starts_with(']') { Expr::Absent } else { self.expression()? };
            Expr::Call(Function::Lists(Lists::Slice), vec![list, from, to])
        } else {
            Expr::Call(Function::Lists(Lists::At), vec![list, from])
        };
        self.cursor.expect("]")?;
        Ok(call)
    }

    fn primary(&mut self) -> Result<Expr> {
        let sign = self.cursor.peek().chars().next().filter(|sign| "?\"`!([{".contains(*sign));
        let Some(sign) = sign else {
            return if self.cursor.eat_word("if") { self.conditional() } else { self.named() };
        };
        self.cursor.advance(1);
        Ok(match sign {
            '?' => Expr::Int(DYNAMIC),
            '"' => Expr::Text(format!("\"{}\"", self.cursor.quoted('"')?).into()),
            '`' => self.template()?,
            '!' => Expr::Pattern(Test::Named(format!("!{}", self.cursor.name()?).into()).into()),
            '(' => self.scoped(true, |parser| {
                let inner = parser.expression()?;
                parser.cursor.expect(")").map(|()| inner)
            })?,
            '[' => self.list()?,
            _ => self.block()?,
        })
    }

    fn conditional(&mut self) -> Result<Expr> {
        let condition = self.expression()?;
        self.cursor.skip_lines();
        self.cursor.expect("then")?;
        self.cursor.skip_lines();
        let then = self.expression()?;
        let mut ahead = self.cursor;
        ahead.skip_lines();
        let mut otherwise = Expr::Absent;
        if ahead.eat_word("else") {
            ahead.skip_lines();
            ahead.joins_lines = self.cursor.joins_lines;
            self.cursor = ahead;
            otherwise = self.expression()?;
        }
        Ok(Expr::If(Box::new([condition, then, otherwise])))
    }

    /// `[a, b]` or `[item for x in list if filter]`.
    fn list(&mut self) -> Result<Expr> {
        let Some(variable) = loop_variable(self.cursor.raw()) else {
            return Ok(Expr::List(self.separated("]", Self::expression)?));
        };
        self.scoped(true, |parser| {
            let local = parser.new_local(variable);
            let item = parser.expression()?;
            for word in ["for", variable, "in"] {
                parser.cursor.expect(word)?;
            }
            parser.locals[local] = "";
            let list = parser.expression()?;
            parser.locals[local] = variable;
            let filter = if parser.cursor.eat_word("if") { parser.expression()? } else { Expr::Int(1) };
            parser.cursor.expect("]")?;
            Ok(Expr::Each(local, Box::new([item, list, filter])))
        })
    }

    fn template(&mut self) -> Result<Expr> {
        let mut parts = Vec::new();
        loop {
            let rest = self.cursor.raw();
            let close = rest.find('`').ok_or_else(|| self.cursor.error("a closing ` is missing"))?;
            let hole = rest[..close].find("${");
            let text = self.cursor.advance(hole.unwrap_or(close));
            parts.push(Expr::Text(text.replace('\n', " ").into()));
            if hole.is_none() {
                self.cursor.advance(1);
                return Ok(if parts.len() == 1 { parts.remove(0) } else { Expr::Template(parts) });
            }
            self.cursor.advance(2);
            parts.push(self.scoped(true, |parser| {
                let inner = parser.expression()?;
                parser.cursor.expect("}").map(|()| inner)
            })?);
        }
    }
}

/// The variable of the comprehension that `text` is the inside of. Its item comes first, and needs the name.
fn loop_variable(text: &str) -> Option<&str> {
    let mut open = Vec::new();
    for (at, c) in text.char_indices() {
        match (open.last(), c) {
            (Some(&quote @ ('`' | '"')), _) if c == quote => {
                open.pop();
            }
            (Some('`'), '{') if text[..at].ends_with('$') => open.push(c),
            (Some('`' | '"'), _) => {}
            (_, '(' | '[' | '{' | '`' | '"') => open.push(c),
            (_, ')' | ']' | '}') => {
                open.pop()?;
            }
            (None, ',') => return None,
            (None, ' ') if text[at..].starts_with(" for ") => return text[at..].split_whitespace().nth(1),
            _ => {}
        }
    }
    None
}
