//! Type patterns, simplified as they are built.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// Any text that binds tighter than the operators.
    Atom(String),
    Not(Box<Pattern>),
    All(Vec<Pattern>),
    Either(Vec<Pattern>),
}

pub const ANY: Pattern = Pattern::All(Vec::new());
pub const NEVER: Pattern = Pattern::Either(Vec::new());

impl Pattern {
    /// Reads a sum of products, the only form that the table of leaves uses.
    pub fn parse(text: &str) -> Pattern {
        let factor = |text: &str| if text == "Any" { ANY } else { Pattern::Atom(text.to_string()) };
        Pattern::either(text.split(" | ").map(|product| Pattern::all(product.split(" & ").map(factor))))
    }

    pub fn all(parts: impl IntoIterator<Item = Pattern>) -> Pattern {
        let mut factors = Vec::new();
        for factor in parts.into_iter().flat_map(Pattern::factors) {
            if factor == NEVER {
                return NEVER;
            }
            if !factors.contains(&factor) {
                factors.push(factor);
            }
        }
        if factors.len() == 1 { factors.remove(0) } else { Pattern::All(factors) }
    }

    pub fn either(parts: impl IntoIterator<Item = Pattern>) -> Pattern {
        let terms = parts.into_iter().flat_map(|part| match part {
            Pattern::Either(terms) => terms,
            other => vec![other],
        });
        let mut kept: Vec<Pattern> = Vec::new();
        for term in terms {
            if term == ANY {
                return ANY;
            }
            match kept.iter().enumerate().find_map(|(i, earlier)| Some((i, earlier.united_with(&term)?))) {
                Some((i, united)) => kept[i] = united,
                None => kept.push(term),
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Pattern::Either(kept) }
    }

    pub fn negated(self) -> Pattern {
        match self {
            Pattern::Not(inner) => *inner,
            Pattern::Atom(text) if text.starts_with('~') => Pattern::Atom(text[1..].to_string()),
            other if other == ANY => NEVER,
            other if other == NEVER => ANY,
            other => Pattern::Not(Box::new(other)),
        }
    }

    /// Containers of this.
    pub fn of(self) -> Pattern {
        if self == ANY || self == NEVER { self } else { Pattern::Atom(format!("Of({self})")) }
    }

    fn factors(self) -> Vec<Pattern> {
        match self {
            Pattern::All(factors) => factors,
            other => vec![other],
        }
    }

    /// `Vector & Count(2)` with `Vector & Count(4)` gives `Vector & Count(2, 4)`.
    fn united_with(&self, other: &Pattern) -> Option<Pattern> {
        let (mut ours, theirs) = (self.clone().factors(), other.clone().factors());
        if ours.len() != theirs.len() {
            return None;
        }
        let differing: Vec<usize> = (0..ours.len()).filter(|&i| ours[i] != theirs[i]).collect();
        if differing.is_empty() {
            return Some(self.clone());
        }
        let [at] = differing[..] else { return None };
        let (Pattern::Atom(a), Pattern::Atom(b)) = (&ours[at], &theirs[at]) else { return None };
        let call = ["Count(", "Rank(", "Width("].into_iter().find(|call| a.starts_with(call))?;
        ours[at] = Pattern::Atom(format!("{}, {}", a.strip_suffix(')')?, b.strip_prefix(call)?));
        Some(Pattern::all(ours))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tight = |part: &Pattern| match part {
            Pattern::All(_) | Pattern::Either(_) => format!("({part})"),
            _ => part.to_string(),
        };
        match self {
            Pattern::Atom(text) => f.write_str(text),
            Pattern::Not(inner) => write!(f, "~{}", tight(inner)),
            Pattern::All(parts) if parts.is_empty() => f.write_str("Any"),
            Pattern::Either(parts) if parts.is_empty() => f.write_str("~Any"),
            Pattern::All(parts) => f.write_str(&parts.iter().map(tight).collect::<Vec<_>>().join(" & ")),
            Pattern::Either(parts) => {
                f.write_str(&parts.iter().map(Pattern::to_string).collect::<Vec<_>>().join(" | "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_that_differ_in_one_list_are_united() {
        let pattern = Pattern::parse("Vector & Count(2) | Vector & Count(4) | Tensor & Count(8) | i1 | i1");
        assert_eq!(pattern.to_string(), "Vector & Count(2, 4) | Tensor & Count(8) | i1");
    }

    #[test]
    fn operators_keep_their_precedence() {
        let pattern =
            Pattern::all([Pattern::parse("Int | Float"), Pattern::parse("i1 | f16").negated(), ANY]);
        assert_eq!(pattern.to_string(), "(Int | Float) & ~(i1 | f16)");
    }
}
