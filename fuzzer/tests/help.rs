//! What the commands say of themselves.

use crate::common::mlirfuzz;
use crate::crashes::outcome;

#[test]
fn every_command_has_help() {
    let (_, overview) = outcome(mlirfuzz().arg("--help"));
    let listed = overview.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let names = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands = Vec::from_iter(names.filter(|name| !["", "help"].contains(name)));
    assert!(commands.contains(&"run"), "{overview}");
    for command in commands {
        let (status, help) = outcome(mlirfuzz().args([command, "--help"]));
        assert!(status == 0 && help.contains(&format!("Usage: mlirfuzz {command}")), "{help}");
    }
}
