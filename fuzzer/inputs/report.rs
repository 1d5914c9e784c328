//! The program, command and crash of a bug report, saved as HTML, Markdown or plain text.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;

use super::loaded::Loaded;
use super::{command, lit};
use crate::ir::PassInfo;
use crate::oracle::crash::signature_of_log;
use crate::tool::Target;
use crate::tool::opt::Flags;

pub fn read(name: &str, text: &str, target: &Target, loaded: &mut Loaded) -> Result<()> {
    let text = without_quote_marks(&plain_text(text));
    let expected = signature_of_log(&text);
    loaded.mentioned.extend(expected.clone());
    let program = program(&text).context("it holds no MLIR program")?;
    let flags = invocation(&text, &target.info().passes);
    loaded.add_text(target, name.into(), lit::case_of(&program), &flags, expected);
    Ok(())
}

/// Mail from issue trackers holds raw `<` inside its HTML, so only the tags of such mail can be stripped.
fn plain_text(text: &str) -> Cow<'_, str> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)</?(?:pre|code|br|p|div|table|tr|td|th|body|html)(?: [^<>]*|/)?>|</?(?:span|a)(?: [^<>]*)?>")
            .expect("a valid pattern")
    });
    if !["<pre", "<PRE", "<code", "<html", "<br"].iter().any(|tag| text.contains(tag)) {
        return text.into();
    }
    let is_inline =
        |tag: &str| ["span", "a"].iter().any(|name| tag.trim_start_matches(['<', '/']).starts_with(name));
    let stripped = TAG.replace_all(text, |tag: &regex::Captures| if is_inline(&tag[0]) { "" } else { "\n" });
    html_escape::decode_html_entities(&stripped).replace('\u{a0}', " ").into()
}

/// Undoes the quoting of a reply.
fn without_quote_marks(text: &str) -> String {
    static MARKS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(?:>+ |>+$)+").expect("a valid pattern"));
    MARKS.replace_all(text, "").into()
}

/// The longest run of lines that reads as MLIR. Fences are no guide: many reports have none.
fn program(text: &str) -> Option<String> {
    static TOP_LEVEL: LazyLock<Regex> = LazyLock::new(|| {
        let alias = r"[#!][A-Za-z_][0-9A-Za-z_.]* *=";
        let op = r#"module(?: *\{| @| attributes)|"[a-z_0-9]+\.[0-9A-Za-z_.]+" *\(|[a-z_0-9]+\.[0-9A-Za-z_.]+ .*[@{%]"#;
        Regex::new(&format!(r"^(?:{alias}|{op}|%[^=]+=|\{{-#)")).expect("a valid pattern")
    });
    let mut candidates = vec![String::new()];
    let mut depth = 0;
    for line in text.lines() {
        let trimmed = line.trim();
        let current = candidates.last_mut()?;
        let is_fence = trimmed.starts_with("```") || trimmed.starts_with("~~~");
        let goes_on =
            !current.is_empty() && (trimmed.is_empty() || trimmed.starts_with(['/', '{', '-', ':']));
        let is_rule = trimmed.starts_with("--") || (trimmed.starts_with('/') && !trimmed.starts_with("//"));
        if !is_fence && (depth > 0 || TOP_LEVEL.is_match(trimmed) || (goes_on && !is_rule)) {
            let (code, closing_fence) =
                line.split_once("```").map_or((line, false), |(code, _)| (code, true));
            *current += code;
            current.push('\n');
            depth = if closing_fence { 0 } else { (depth + nesting(code)).max(0) };
        } else if !current.is_empty() {
            candidates.push(String::new());
            depth = 0;
        }
    }
    candidates.into_iter().filter(|candidate| !candidate.is_empty()).max_by_key(String::len)
}

/// Brackets opened less brackets closed, outside strings and comments.
fn nesting(line: &str) -> i32 {
    static SKIPPED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|//.*"#).expect("a valid pattern"));
    let code = SKIPPED.replace_all(line, "");
    code.matches(['{', '(']).count() as i32 - code.matches(['}', ')']).count() as i32
}

/// The first command that names both a file and a pass; failing that, whatever comes closest.
fn invocation(text: &str, passes: &[PassInfo]) -> Flags {
    static COMMAND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9A-Za-z_]+-opt(?:-[0-9]+|\.exe)? [^`]*").expect("a valid pattern"));
    let lines = command::join_continued(text.lines());
    let commands = lines.iter().flat_map(|line| COMMAND.find_iter(line)).filter_map(|found| {
        let invocation = command::parse(found.as_str(), passes).ok()??;
        let names_file = found.as_str().contains(".mlir") || found.as_str().contains("%s");
        let has_flags = !invocation.pipeline.steps.is_empty() || !command::left_out(&invocation).is_empty();
        Some(((!has_flags, !names_file), invocation))
    });
    commands.min_by_key(|(distance, _)| *distance).map(|(_, invocation)| invocation).unwrap_or_default()
}
