//! Reduces a program as text, for one that does not parse or that fails only as it is written.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::shrinker::{Shrinker, Subject};
use crate::ir::{CaseText, Pipeline, Traits};

/// Past this, a run for each token would use up any budget.
const MAX_TOKENS: usize = 2000;

impl Subject for CaseText {
    fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    fn pipeline_mut(&mut self) -> &mut Pipeline {
        &mut self.pipeline
    }

    fn finish_edit(&mut self, _: &Traits) -> Option<String> {
        Some(self.to_string())
    }
}

pub fn remove_text(shrinker: &mut Shrinker<CaseText>) {
    shrinker.in_chunks(|text| lines(&text.program), remove);
    shrinker.each(|text| groups(&text.program), |text, group| remove(text, std::slice::from_ref(group)));
    shrinker.in_chunks(|text| tokens(&text.program), remove);
}

fn remove(text: &mut CaseText, chunk: &[Range<usize>]) {
    text.program.replace_range(chunk[0].start..chunk[chunk.len() - 1].end, "");
}

fn spans<'a>(pattern: &'a Regex, text: &'a str) -> impl Iterator<Item = Range<usize>> {
    pattern.find_iter(text).map(|found| found.range())
}

fn lines(text: &str) -> Vec<Range<usize>> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r".*\n|.+").expect("a valid pattern"));
    spans(&LINE, text).collect()
}

/// The lines from each one that opens a brace to the one that closes it, the outermost last.
fn groups(text: &str) -> Vec<Range<usize>> {
    let (mut open, mut groups) = (Vec::new(), Vec::new());
    for line in lines(text) {
        for byte in text[line.clone()].bytes() {
            match byte {
                b'{' => open.push(line.start),
                b'}' => {
                    groups.extend(open.pop().filter(|&start| start < line.start).map(|start| start..line.end))
                }
                _ => {}
            }
        }
    }
    groups
}

fn tokens(text: &str) -> Vec<Range<usize>> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?:"[^"\n]*"|[%@#!^]?[\w.$]+|\S),? *"#).expect("a valid pattern"));
    Some(spans(&TOKEN, text).collect::<Vec<_>>()).filter(|all| all.len() <= MAX_TOKENS).unwrap_or_default()
}
