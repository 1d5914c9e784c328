//! Whole campaigns, through the command line.

mod cluster;
mod format_1;
mod options;
mod resume;
mod search;
mod side_work;
mod single_cases;

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::TempDir;

use crate::common::mlirfuzz;

/// Switches off what is slow to start or to end, for tests that are about something else.
const LEAN: &str = "--without coverage,reduction,findings,seeds";

struct Campaign {
    scratch: TempDir,
}

impl Campaign {
    fn new() -> Self {
        Self { scratch: tempfile::tempdir().unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join("my campaign").join(name)
    }

    /// One job, unless `flags` say otherwise.
    fn command(&self, flags: &str) -> Command {
        let mut command = mlirfuzz();
        command.args(["run", "--out"]).arg(self.path("")).args(flags.split_whitespace());
        if !flags.contains("--jobs") {
            command.args(["--jobs", "1"]);
        }
        command
    }

    /// Runs to the end, and gives all that was printed.
    fn run(&self, flags: &str) -> String {
        expect(&mut self.command(flags), 0)
    }

    fn start(&self, flags: &str) -> Running {
        Running::start(&mut self.command(flags))
    }

    /// A figure of `stats.json`; 0 until there is one.
    fn stat(&self, name: &str) -> u64 {
        let json =
            fs::read(self.path("stats.json")).map(|bytes| serde_json::from_slice::<Value>(&bytes).unwrap());
        json.ok().and_then(|json| json[name].as_u64()).unwrap_or(0)
    }

    /// The `.mlir` files below a folder, by their path within it.
    fn cases(&self, folder: &str) -> BTreeMap<PathBuf, String> {
        let root = self.path(folder);
        let files = walkdir::WalkDir::new(&root).into_iter().flatten().map(walkdir::DirEntry::into_path);
        let read = |path: PathBuf| {
            Some((path.strip_prefix(&root).ok()?.to_owned(), fs::read_to_string(&path).ok()?))
        };
        files.filter(|path| path.extension().is_some_and(|end| end == "mlir")).filter_map(read).collect()
    }
}

/// A campaign in the background, which a failing test does not leave behind.
struct Running(Option<Child>);

impl Running {
    fn start(command: &mut Command) -> Self {
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn id(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    /// Interrupts it, and gives all that it printed.
    fn stop(mut self) -> String {
        signal(self.id(), Signal::SIGINT);
        printed(self.0.take().unwrap().wait_with_output().unwrap(), 0)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }
}

fn signal(process: u32, signal: Signal) {
    kill(Pid::from_raw(process as i32), signal).unwrap();
}

fn printed(output: Output, status: i32) -> String {
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    assert!(!text.contains("itself has a bug") && !text.contains("panicked"), "{text}");
    text
}

fn expect(command: &mut Command, status: i32) -> String {
    printed(command.output().unwrap(), status)
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "expected {words:?} in:\n{text}");
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(180), "waited in vain");
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn children(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: Vec<_> =
        threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    lists.iter().flat_map(|list| list.split_whitespace()).map(|id| id.parse().unwrap()).collect()
}

/// A process and all below it.
fn family(process: u32) -> Vec<u32> {
    [process].into_iter().chain(children(process).into_iter().flat_map(family)).collect()
}

/// A zombie has no command line.
fn is_alive(process: u32) -> bool {
    fs::read(format!("/proc/{process}/cmdline")).is_ok_and(|line| !line.is_empty())
}

/// The addresses, as `/proc` spells them, on which a process and those below it listen.
fn listeners(process: u32) -> Vec<String> {
    let open =
        family(process).into_iter().flat_map(|id| fs::read_dir(format!("/proc/{id}/fd"))).flatten().flatten();
    let open: Vec<_> = open.flat_map(|file| fs::read_link(file.path())).collect();
    let tables: Vec<_> =
        ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().flat_map(fs::read_to_string).collect();
    let rows =
        tables.iter().flat_map(|table| table.lines()).map(|row| row.split_whitespace().collect::<Vec<_>>());
    let is_ours = |inode: &str| open.iter().any(|file| file == Path::new(&format!("socket:[{inode}]")));
    rows.filter(|row| row[3] == "0A" && is_ours(row[9])).map(|row| row[1].to_owned()).collect()
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
