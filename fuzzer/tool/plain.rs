//! One case in one ordinary process.

use std::{
    os::unix::{fs::FileExt, process::ExitStatusExt},
    time::Instant,
};

use anyhow::{Result, bail};

use super::{
    binary::Tool,
    channel::{Channel, Mode, Module, memory_file},
    outcome::{Ending, Limits, Outcome, Run},
    process::{Launch, MAX_FILE_SIZE, contents},
};
use crate::support::text::cap_log;

const MAX_STDERR: usize = 1 << 20;

/// A finished process, not yet judged.
pub struct Finished {
    pub run: Run,
    pub ending: Ending,
    pub modules: Vec<Module>,
    addresses: Vec<u64>,
}

pub fn execute(launch: &Launch, input: &[u8], flags: &[String], limits: Limits) -> Result<Finished> {
    let (stdin, stdout) = (memory_file()?, memory_file()?);
    stdin.write_all_at(input, 0)?;
    let channel = Channel::new(Mode::Watch, limits)?;
    let started = Instant::now();
    let process = launch.start(launch.command(flags, stdin, stdout.try_clone()?), &channel, limits)?;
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
    // The start of a long log says how far the case got, and its end why it crashed.
    let mut stderr = cap_log(&stderr, MAX_STDERR);
    if ending == Ending::Signalled(libc::SIGXFSZ) {
        stderr += &format!("\n[mlirfuzz stopped the tool at {} MiB of output]\n", MAX_FILE_SIZE >> 20);
    }
    let run = Run { stdout: contents(&stdout)?, stderr, time: started.elapsed(), ..Run::default() };
    Ok(Finished { run, ending, modules: channel.modules()?, addresses: report.addresses })
}

/// Runs with exactly `flags`. If that fails, a second process tells whether the program or a pass was at fault.
pub fn run(tool: &Tool, input: &[u8], flags: &[String], limits: Limits) -> Result<Run> {
    let kind = tool.launch.kind;
    let Finished { mut run, ending, modules, addresses } = execute(&tool.launch, input, flags, limits)?;
    let outcome = |run: &Run| ending.outcome(run, |run| kind.has_succeeded(run));
    run.outcome = outcome(&run);
    match (run.outcome, kind.announcing_flag()) {
        (Outcome::Fine, _) => run.passes_began = Some(true),
        (Outcome::Rejected, Some(flag)) => {
            let mut again = execute(&tool.launch, input, &[flags, &[flag.into()]].concat(), limits)?;
            run.passes_began = Some(kind.take_announcement(&mut again.run.stderr));
            run.outcome = outcome(&run);
        }
        (Outcome::Crash { .. }, _) => run.frames = tool.symbolizer.frames(&addresses, &modules),
        _ => {}
    }
    Ok(run)
}
