//! What an opt tool says when `--verify-roundtrip` fails.

use crate::tool::diagnostic::op_named;

/// The words for a program that comes back changed, and for one that cannot be written or read.
pub const ROUND_TRIP_COMPLAINTS: [&str; 2] = ["op bytecode roundTrip", "cannot verify round-trip"];

pub enum RoundTripFault<'a> {
    /// The flag first tries the generic form, through which bytecode stores many attributes too.
    OfText,
    /// With the op or attribute at which the two programs first differ, or else nothing.
    Changed {
        at: &'a str,
    },
    Unreadable,
}

pub fn round_trip_fault(stderr: &str) -> Option<RoundTripFault<'_>> {
    let [changed, unreadable] = ROUND_TRIP_COMPLAINTS;
    if stderr.contains("op textual roundTrip") || stderr.contains("parse textual content") {
        Some(RoundTripFault::OfText)
    } else if stderr.contains(changed) {
        Some(RoundTripFault::Changed { at: first_change(stderr).unwrap_or_default() })
    } else {
        stderr.contains(unreadable).then_some(RoundTripFault::Unreadable)
    }
}

fn first_change(stderr: &str) -> Option<&str> {
    let (before, after) = stderr.split_once("<<<<<<Reference\n")?.1.split_once("\n=====\n")?;
    let (line, _) = before.lines().zip(after.lines()).find(|(before, after)| before != after)?;
    op_named(line.split_once(" = #").filter(|_| line.starts_with('#')).map_or(line, |(_, attr)| attr))
}
