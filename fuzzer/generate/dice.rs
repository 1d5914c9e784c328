//! Random choices that go by one program's palette.

use super::choices::Choices;
use super::failure::Attempt;
use super::literal;
use super::palette::{Oddity, Palette, extreme};
use crate::ir::{DYNAMIC, Type};
use std::ops::{Deref, DerefMut};

/// It also serves as its [`Choices`].
pub struct Dice<'a> {
    pub choices: Choices<'a>,
    pub palette: Palette,
}

impl<'a> Deref for Dice<'a> {
    type Target = Choices<'a>;

    fn deref(&self) -> &Self::Target {
        &self.choices
    }
}

impl DerefMut for Dice<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.choices
    }
}

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut choices = Choices::new(bytes);
        Self { palette: Palette::draw(&mut choices), choices }
    }

    pub fn odd(&mut self, oddity: Oddity) -> bool {
        self.palette.odd(oddity, &mut self.choices)
    }

    /// A static size, at least 1.
    pub fn size(&mut self) -> i64 {
        self.palette.size(&mut self.choices)
    }

    /// A small number, or now and then an extreme one.
    pub fn number(&mut self) -> i64 {
        self.palette.number(&mut self.choices)
    }

    /// A constant of `ty`, as attribute text.
    pub fn constant(&mut self, ty: &Type) -> Attempt<String> {
        Ok(literal::constant(ty, &self.palette, &mut self.choices).ok_or("the type has no constant")?)
    }

    /// Another size for a dimension of any container.
    pub fn vary_size(&mut self, size: i64) -> i64 {
        let near = [size.saturating_add(1).max(1), size.saturating_mul(2).max(2)];
        self.choices.of([0, 0, 1, 1, 1, DYNAMIC, DYNAMIC, DYNAMIC, near[0], near[1], 3, 1 << 32])
    }

    pub fn vary_number(&mut self, number: i64) -> i64 {
        match self.choices.below(6) {
            0 => number.wrapping_add(1),
            1 => number.wrapping_sub(1),
            2 => self.choices.between(0, 8),
            _ => extreme(&mut self.choices),
        }
    }

    /// `text` with one of its free-standing integers changed.
    pub fn vary_numbers(&mut self, text: &str) -> Attempt<String> {
        let mut spans = Vec::new();
        let mut start = 0;
        for word in text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"-._".contains(c)) {
            spans.extend(word.parse::<i64>().ok().map(|number| (start..start + word.len(), number)));
            start += word.len() + 1;
        }
        let (span, number) = self.choices.pick(&spans).ok_or("it holds no number")?;
        let mut new = self.vary_number(*number);
        if !text.contains("i64") && !text.contains("index") {
            new = if text.contains("i32") { i64::from(new as i32) } else { new };
        }
        Ok(format!("{}{new}{}", &text[..span.start], &text[span.end..]))
    }

    /// Makes what is drawn from now on odd in the given ways.
    pub fn encourage(&mut self, oddities: &[Oddity]) {
        oddities.iter().for_each(|&oddity| self.palette.set_rate(oddity, 70));
    }
}
