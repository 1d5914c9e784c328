//! What is kept of the run that shows a bug: `stderr.txt`, and the stack.

use crate::oracle::crash::stack::{address, file_name, input_verified, is_system};
use crate::support::text::{cap_log, shorten};
use crate::tool::{Frame, Run};

const LOG_BYTES: usize = 32 << 10;
const FRAME_CHARS: usize = 300;
const STORED_FRAMES: usize = 64;

/// What the tool printed, with our named frames in place of a backtrace of bare addresses.
pub(super) fn of(run: &Run) -> String {
    if run.frames.is_empty() {
        return cap_log(&run.stderr, LOG_BYTES);
    }
    let mut log = cap_log(before_backtrace(&run.stderr), LOG_BYTES / 4);
    log += "Stack dump:\n";
    for (number, frame) in run.frames.iter().enumerate() {
        let function =
            frame.function.as_deref().map_or(String::new(), |name| shorten(name, FRAME_CHARS) + " ");
        log += &format!("#{number} {:#018x} {function}({})\n", frame.offset, address(frame));
    }
    cap_log(&log, LOG_BYTES)
}

pub fn before_backtrace(stderr: &str) -> &str {
    let end =
        ["PLEASE submit a bug report", "Please report issues", "Stack dump"].map(|start| stderr.find(start));
    &stderr[..end.into_iter().flatten().min().unwrap_or(stderr.len())]
}

/// The frames between the abort and the pass manager or parser, each with its number.
pub fn telling_frames(frames: &[Frame]) -> impl Iterator<Item = (usize, &Frame)> {
    let own = frames.iter().enumerate().filter(|(_, frame)| !is_system(frame));
    own.take_while(|(_, frame)| input_verified(std::slice::from_ref(frame)).is_none())
}

/// Those frames for `bug.json`, without the paths of their modules.
pub(super) fn stack(frames: &[Frame]) -> Vec<Frame> {
    let stored = |(_, frame): (usize, &Frame)| Frame {
        function: frame.function.as_deref().map(|name| shorten(name, FRAME_CHARS).into()),
        module: file_name(&frame.module).into(),
        offset: frame.offset,
    };
    telling_frames(frames).take(STORED_FRAMES).map(stored).collect()
}
