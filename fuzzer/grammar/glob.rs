//! Names of ops and passes in which `*` stands for any text, and nothing else is special.

/// The crate wants a sign for any one character too. No name or command line holds this one.
pub type Glob = wildmatch::WildMatchPattern<'*', '\0'>;

/// Whether `name` fits `glob`. For many names, make the [`Glob`] once.
pub fn fits(glob: &str, name: &str) -> bool {
    Glob::new(glob).matches(name)
}

/// A list such as `arith.* -arith.constant`, in which the last word that fits a name decides.
pub struct Selection(Vec<(Glob, bool)>);

impl Selection {
    pub fn new(words: &str) -> Self {
        let read = |word: &str| (Glob::new(word.trim_start_matches('-')), !word.starts_with('-'));
        Self(words.split_whitespace().map(read).collect())
    }

    pub fn selects(&self, name: &str) -> bool {
        self.0.iter().rfind(|(glob, _)| glob.matches(name)).is_some_and(|&(_, is_wanted)| is_wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_star_is_special() {
        for (glob, name) in
            [("*", ""), ("a.*", "a.b.c"), ("*-to-*", "x-to-y"), ("a*b", "abab"), ("a?[b]", "a?[b]")]
        {
            assert!(fits(glob, name), "{glob} {name}");
        }
        for (glob, name) in
            [("", "a"), ("a", "ab"), ("a?", "ab"), ("[a]", "a"), ("a.b", "axb"), ("a*a", "a"), ("A", "a")]
        {
            assert!(!fits(glob, name), "{glob} {name}");
        }
    }

    #[test]
    fn the_last_word_that_fits_decides() {
        let selection = Selection::new("arith.* -arith.div* arith.divf");
        let selected =
            ["arith.addi", "arith.divsi", "arith.divf", "math.abs"].map(|name| selection.selects(name));
        assert_eq!(selected, [true, false, true, false]);
    }
}
