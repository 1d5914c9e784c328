//! What the C++ conditions at the leaves of ODS type predicates mean.

use std::sync::LazyLock;

use regex::Regex;

/// A line is a condition as plain code, then `=` and the same as a pattern, or `<` and a wider pattern.
/// In a condition `@` is the type, cast or not, and `#` a number or list, which the pattern calls `$1`, `$2`.
const LEAVES: &str = include_str!("leaves.txt");

pub struct Leaf {
    pub pattern: String,
    pub is_exact: bool,
}

static TABLE: LazyLock<Vec<(Regex, Leaf)>> = LazyLock::new(|| {
    let entry = |line: &str| {
        let (condition, rest) = line.split_once(' ').expect("a condition, then its meaning");
        let (relation, pattern) = rest.trim_start().split_at(1);
        let source = regex::escape(condition)
            .replace('@', r"(?:\$_self|cast<[\w:]+>\(\$_self\))")
            .replace(r"\#", r#"([-\d,]+|"[\w.]+")"#);
        let regex = Regex::new(&format!("^{source}$")).expect("an escaped condition");
        (regex, Leaf { pattern: pattern.trim().to_string(), is_exact: relation == "=" })
    };
    LEAVES.lines().filter(|line| !line.is_empty() && !line.starts_with("//")).map(entry).collect()
});

pub fn recognise(condition: &str) -> Option<Leaf> {
    TABLE.iter().find_map(|(regex, leaf)| {
        let mut pattern = leaf.pattern.clone();
        for (i, number) in regex.captures(condition)?.iter().enumerate().skip(1) {
            pattern = pattern.replace(&format!("${i}"), &number?.as_str().replace(',', ", "));
        }
        Some(Leaf { pattern, is_exact: leaf.is_exact })
    })
}

/// The conditions in `a&&b`, each without the parentheses around it.
pub fn split_conjunction(code: &str) -> Vec<&str> {
    let (mut depth, mut first_close) = (0, None);
    for (i, c) in code.char_indices() {
        depth += i32::from(c == '(') - i32::from(c == ')');
        if depth == 0 && c == ')' {
            first_close.get_or_insert(i);
        }
        if depth == 0 && code[i..].starts_with("&&") && !code.contains("||") {
            return [split_conjunction(&code[..i]), split_conjunction(&code[i + 2..])].concat();
        }
    }
    let is_wrapped = code.starts_with('(') && first_close == Some(code.len() - 1);
    if is_wrapped { split_conjunction(&code[1..code.len() - 1]) } else { vec![code] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_carry_over_and_casts_do_not_matter() {
        assert_eq!(recognise("cast<VectorType>($_self).getRank()==2").unwrap().pattern, "Rank(2)");
        assert_eq!(recognise("$_self.isSignedInteger(8)").unwrap().pattern, "si8");
        assert!(recognise("isLucky($_self)").is_none());
    }

    #[test]
    fn conjunctions_split_at_the_top_only() {
        assert_eq!(split_conjunction("((a(b&&c))&&(d))"), ["a(b&&c)", "d"]);
    }
}
