//! One case in one ordinary process.

use std::{
    os::unix::{fs::FileExt, process::ExitStatusExt},
    time::Instant,
};

use anyhow::{Result, bail};

use super::{
    channel::{Channel, Mode, Module, memory_file},
    outcome::{ANNOUNCE_PASSES, Ending, Limits, Outcome, Run, take_announcement},
    process::{Launch, contents},
    symbols::Symbolizer,
};

const MAX_STDERR: usize = 1 << 20;

/// A finished process, not yet judged.
pub struct Finished {
    pub run: Run,
    pub ending: Ending,
    pub modules: Vec<Module>,
    addresses: Vec<u64>,
}

pub fn execute(launch: &Launch, input: &[u8], args: &[&str], limits: Limits) -> Result<Finished> {
    let (stdin, stdout) = (memory_file()?, memory_file()?);
    stdin.write_all_at(input, 0)?;
    let channel = Channel::new(Mode::Watch, limits)?;
    let started = Instant::now();
    let process = launch.start(launch.command(args, stdin, stdout.try_clone()?), &channel, limits)?;
    let (status, stderr) = process.wait(limits.patience())?;
    let report = channel.reports(1)?.remove(0);
    // The library's word comes first: a launcher script hides the signal that ended the tool.
    let ending = report.ending.unwrap_or(match status {
        None => Ending::TimedOut,
        Some(status) => status.signal().map_or(Ending::Exited(status.code().unwrap_or(1)), Ending::Signalled),
    });
    if let Ending::Signalled(libc::SIGINT | libc::SIGTERM | libc::SIGHUP | libc::SIGQUIT) = ending {
        bail!("{} was interrupted", launch.path.display());
    }
    let run = Run {
        stdout: contents(&stdout)?,
        stderr: shorten(stderr),
        time: started.elapsed(),
        ..Run::default()
    };
    Ok(Finished { run, ending, modules: channel.modules()?, addresses: report.addresses })
}

/// Runs with exactly `args`. If that fails, a second process tells whether the program or a pass was at fault.
pub fn run(
    launch: &Launch,
    symbolizer: &Symbolizer,
    input: &[u8],
    args: &[&str],
    limits: Limits,
) -> Result<Run> {
    let Finished { mut run, ending, modules, addresses } = execute(launch, input, args, limits)?;
    run.outcome = ending.outcome(&run);
    match run.outcome {
        Outcome::Fine => run.passes_began = Some(true),
        Outcome::Rejected => {
            let mut again = execute(launch, input, &[args, &[ANNOUNCE_PASSES]].concat(), limits)?;
            run.passes_began = Some(take_announcement(&mut again.run.stderr));
            run.outcome = ending.outcome(&run);
        }
        Outcome::Crash { .. } => run.frames = symbolizer.frames(&addresses, &modules),
        _ => {}
    }
    Ok(run)
}

/// Keeps the start, which says how far the case got, and the end, which says why it crashed.
fn shorten(mut stderr: String) -> String {
    if stderr.len() > MAX_STDERR {
        let cut = stderr.floor_char_boundary(MAX_STDERR / 2)
            ..stderr.ceil_char_boundary(stderr.len() - MAX_STDERR / 2);
        stderr.replace_range(cut, "\n[...]\n");
    }
    stderr
}
