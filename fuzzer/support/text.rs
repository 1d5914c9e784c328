//! Keeps text from targets and users harmless and short wherever it is shown.

/// `text` with nothing that a terminal would act on, line breaks included.
pub fn one_line(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|c: char| c.is_control() || reorders(c), " ")
}

/// At most `limit` characters of `text`, with a mark if any are left out.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

/// About `limit` bytes of a log: its start and its end.
pub fn cap_log(log: &str, limit: usize) -> String {
    if log.len() <= limit {
        return log.into();
    }
    let (head, tail) = (log.floor_char_boundary(limit / 2), log.ceil_char_boundary(log.len() - limit / 2));
    format!("{}\n[{} bytes left out]\n{}", &log[..head], tail - head, &log[tail..])
}

/// "1 bug", "2 bugs".
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with(['s', 'h']) => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}
