//! Commands that work as pasted into a shell.

use std::path::Path;

use super::text::one_line;

/// A word as a shell reads it back, with only the value of a `--flag=value` in quotes.
pub fn quoted(word: &str) -> String {
    let quote = |text: &str| shlex::try_quote(&one_line(text)).map(String::from).unwrap_or_default();
    match word.split_once('=') {
        Some((flag, value)) if flag.starts_with('-') => format!("{}={}", quote(flag), quote(value)),
        _ => quote(word),
    }
}

pub fn command(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// A path as an argument, which no program takes for a flag.
pub fn path_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with('-') { format!("./{text}") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_the_same_words() {
        let words = ["my opt", "--pass=a=$(id) b='c'", "", "`x`"];
        assert_eq!(shlex::split(&command(words)).unwrap(), words);
        assert_eq!(path_word(Path::new("-out")), "./-out");
    }
}
