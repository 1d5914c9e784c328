//! A valid program whose custom syntax or bytecode the target cannot read back.

use anyhow::Result;

use super::Finding;
use super::diagnostic::{gist, op_named};
use crate::ir::{self, Pipeline};
use crate::tool::Outcome;
use crate::triage::lab::{Lab, Mode, VERIFY_ROUND_TRIP};
use crate::triage::text::first_error;
use crate::triage::{Evidence, Kind, Signature};

fn without_passes(program: &str) -> String {
    ir::join_case(program, &Pipeline::default())
}

pub fn check_text(lab: &mut Lab, program: &str) -> Result<Option<Finding>> {
    let Some(printed) = lab.output(Mode::Custom, program, &Pipeline::default())? else { return Ok(None) };
    let reread = lab.run(Mode::Custom, &without_passes(&printed))?;
    if reread.outcome != Outcome::Rejected {
        return Ok(None);
    }
    let error = first_error(&reread.stderr);
    let op = op_named(&error).or_else(|| op_at_error(&reread.stderr, &printed)).unwrap_or_default();
    Ok(Some(Finding {
        signature: Signature::of_finding(Kind::TextRoundTrip, op, &gist(&error)),
        evidence: Evidence {
            case_text: without_passes(program),
            log: reread.stderr,
            steps: vec![Vec::new(); 2],
        },
    }))
}

/// The last op that starts on or before the line of the first error.
fn op_at_error<'a>(stderr: &str, text: &'a str) -> Option<&'a str> {
    let line = stderr.split_once(": error: ")?.0.rsplit(':').nth(1)?.parse().ok()?;
    text.lines().take(line).filter_map(op_named).last()
}

pub fn check_bytecode(lab: &mut Lab, program: &str) -> Result<Option<Finding>> {
    let case_text = without_passes(program);
    let (run, crash) = lab.run_and_sign(Mode::Bytecode, &case_text)?;
    // The same flag first tries the generic form, through which bytecode stores many attributes too.
    let is_about_text =
        run.stderr.contains("op textual roundTrip") || run.stderr.contains("parse textual content");
    let (place, message) = match crash {
        Some(crash) if lab.run(Mode::Generic, &case_text)?.outcome == Outcome::Fine => {
            (crash.place.clone(), crash.summary())
        }
        Some(_) => return Ok(None),
        None if is_about_text => return Ok(None),
        None if run.stderr.contains("op bytecode roundTrip") => {
            (first_change(&run.stderr).unwrap_or_default().into(), "it comes back changed".into())
        }
        None if run.stderr.contains("cannot verify round-trip") => {
            let error = first_error(&run.stderr);
            (op_named(&error).unwrap_or_default().into(), gist(&error))
        }
        None => return Ok(None),
    };
    Ok(Some(Finding {
        signature: Signature::of_finding(Kind::BytecodeRoundTrip, &place, &message),
        evidence: Evidence { case_text, log: run.stderr, steps: vec![vec![VERIFY_ROUND_TRIP.into()]] },
    }))
}

/// The op or attribute on the first line that differs between the two programs that the target prints.
fn first_change(stderr: &str) -> Option<&str> {
    let (before, after) = stderr.split_once("<<<<<<Reference\n")?.1.split_once("\n=====\n")?;
    let (line, _) = before.lines().zip(after.lines()).find(|(before, after)| before != after)?;
    op_named(line.split_once(" = #").filter(|_| line.starts_with('#')).map_or(line, |(_, attr)| attr))
}
