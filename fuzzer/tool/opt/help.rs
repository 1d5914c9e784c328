//! Reading the passes and their options from an opt tool's `--help`.

use crate::ir::{Anchor, OptionInfo, OptionKind, PassInfo};

const PASS_INDENT: usize = 6;
const OPTION_INDENT: usize = 8;

/// Anchors are not in the help, and are left as [`Anchor::Any`].
pub fn passes(help: &str) -> Vec<PassInfo> {
    let mut passes: Vec<PassInfo> = Vec::new();
    let mut is_pipeline = false;
    for line in help.lines().skip_while(|line| line.trim() != "Passes:") {
        let entry = line.trim_start();
        let indent = line.len() - entry.len();
        let (head, summary) = entry.split_once(" - ").unwrap_or((entry.trim_end_matches(" -"), ""));
        let (head, summary) = (head.trim(), summary.trim().to_owned());
        if entry == "Pass Pipelines:" {
            is_pipeline = true;
        } else if indent == 2 && entry.starts_with('-') {
            // The tool's own options resume.
            break;
        } else if let (PASS_INDENT, Some(name)) = (indent, head.strip_prefix("--")) {
            passes.push(PassInfo {
                name: name.into(),
                summary,
                anchor: Anchor::Any,
                options: Vec::new(),
                is_pipeline,
            });
        } else if let Some(pass) = passes.last_mut() {
            if indent == OPTION_INDENT && head.starts_with('-') {
                pass.options.push(option(head.trim_start_matches('-'), summary));
            } else if let (Some(value), Some(option)) = (head.strip_prefix('='), pass.options.last_mut()) {
                add_choice(option, value);
            }
        }
    }
    passes
}

/// `head` is `name`, `name=<type>` or, for a name of one letter, `n <type>`.
fn option(head: &str, summary: String) -> OptionInfo {
    let (name, value) = head.split_once(['=', ' ', '[']).unwrap_or((head, ""));
    let kind = match value.trim_matches(['=', '<', '>', ']']) {
        "" => OptionKind::Flag,
        "int" | "long" => OptionKind::Int,
        "uint" | "ulong" => OptionKind::Unsigned,
        "number" => OptionKind::Float,
        _ => OptionKind::Text,
    };
    OptionInfo { name: name.into(), summary, kind }
}

fn add_choice(option: &mut OptionInfo, value: &str) {
    match &mut option.kind {
        _ if value == "<empty>" => {}
        OptionKind::Choice(values) => values.push(value.into()),
        kind => *kind = OptionKind::Choice(vec![value.into()]),
    }
}
