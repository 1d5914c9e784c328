//! Example programs, and what may be varied in them.

use std::fmt;
use std::sync::OnceLock;

use crate::ir::{DYNAMIC, Program, Type};

/// What may stand in for a type or a size of an example.
#[derive(Debug)]
pub enum Variation {
    Type(Type, Vec<Type>),
    Size(i64, Vec<i64>),
}

impl Variation {
    /// How many stand-ins there are.
    pub fn choices(&self) -> usize {
        match self {
            Self::Type(_, others) => others.len(),
            Self::Size(_, others) => others.len(),
        }
    }

    /// Puts in the stand-in at that index.
    pub fn apply(&self, choice: usize, program: &mut Program) {
        match self {
            Self::Type(from, others) => program.substitute_type(from, &others[choice]),
            Self::Size(from, others) => program.substitute_size(*from, others[choice]),
        }
    }

    /// Keeps the stand-ins whose index `keeps` accepts.
    pub fn retain(&mut self, mut keeps: impl FnMut(&Self, usize) -> bool) {
        let kept = Vec::from_iter((0..self.choices()).filter(|&choice| keeps(self, choice))).into_iter();
        match self {
            Self::Type(_, others) => *others = kept.map(|choice| others[choice].clone()).collect(),
            Self::Size(_, others) => *others = kept.map(|choice| others[choice]).collect(),
        }
    }
}

/// Its `vary` line.
impl fmt::Display for Variation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let size = |size: &i64| if *size == DYNAMIC { "?".into() } else { size.to_string() };
        let words: Vec<String> = match self {
            Self::Type(from, others) => [from].into_iter().chain(others).map(Type::to_string).collect(),
            Self::Size(from, others) => [from].into_iter().chain(others).map(size).collect(),
        };
        f.write_str("vary")?;
        words.iter().try_for_each(|word| match word.contains([' ', '=']) {
            true => write!(f, " `{word}`"),
            false => write!(f, " {word}"),
        })
    }
}

/// A small program in generic form, from which an op is copied. It is parsed on first use.
#[derive(Debug)]
pub struct Example {
    pub variations: Vec<Variation>,
    text: String,
    program: OnceLock<Option<Program>>,
}

impl Example {
    pub fn new(text: String, variations: Vec<Variation>) -> Self {
        Self { variations, text, program: OnceLock::new() }
    }

    pub fn program(&self) -> Option<&Program> {
        self.program.get_or_init(|| Program::parse(&self.text).ok()).as_ref()
    }
}
