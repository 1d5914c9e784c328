//! A worker's event manager. LibAFL's own cannot tell a sibling, which shares our folder and whose
//! word is taken, from a peer on another machine, whose cases must be checked and run here.

use std::collections::VecDeque;
use std::time::Duration;

use libafl::Error;
use libafl::events::{
    Event, EventConfig, EventFirer, EventReceiver, EventWithStats, ProgressReporter, SendExiting,
};
use libafl::state::Stoppable;
use libafl_bolts::HasLen;
use libafl_bolts::llmp::{LLMP_FLAG_FROM_B2B, LlmpClient};
use libafl_bolts::shmem::UnixShMem;

use super::pages::Pages;
use super::tags::{EVENT, STOP};
use crate::campaign::engine::state::{State, metadata};
use crate::campaign::input::CaseInput;
use crate::campaign::plan::WorkerSlot;
use crate::campaign::stats::Count;

/// When peers send faster than we run, the oldest of their cases are dropped.
const MAX_WAITING_BYTES: usize = 64 << 20;

pub struct Link {
    pub slot: WorkerSlot,
    client: Option<LlmpClient<UnixShMem, Pages>>,
    from_peers: VecDeque<CaseInput>,
    waiting_bytes: usize,
}

impl Link {
    /// The link of a single job, which has nobody to talk to.
    pub fn alone() -> Self {
        Self {
            slot: WorkerSlot { index: 0, jobs: 1 },
            client: None,
            from_peers: VecDeque::new(),
            waiting_bytes: 0,
        }
    }

    pub(super) fn to_broker(port: u16, slot: WorkerSlot) -> Result<Self, Error> {
        let client = LlmpClient::create_attach_to_tcp(Pages::default(), port)?;
        // A page vanishes with its last user, so the broker must have ours before we can end.
        while !client.safe_to_unmap() {
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(Self { slot, client: Some(client), ..Self::alone() })
    }

    /// The next case that a peer sent. Nothing about it has been checked.
    pub fn take_from_peer(&mut self) -> Option<CaseInput> {
        let input = self.from_peers.pop_front()?;
        self.waiting_bytes -= input.len();
        Some(input)
    }

    fn hold(&mut self, input: CaseInput) {
        if self.slot.owns(input.bytes_hash()) {
            self.waiting_bytes += input.len();
            self.from_peers.push_back(input);
        }
        while self.waiting_bytes > MAX_WAITING_BYTES {
            self.take_from_peer();
        }
    }
}

impl EventFirer<CaseInput, State> for Link {
    fn fire(&mut self, state: &mut State, event: EventWithStats<CaseInput>) -> Result<(), Error> {
        let Some(client) = &mut self.client else { return Ok(()) };
        let bytes = postcard::to_stdvec(&event)?;
        metadata(state).tally.add(Count::BytesSent, bytes.len() as u64);
        client.send_buf(EVENT, &bytes)
    }

    /// Any name makes LibAFL send the observers along.
    fn configuration(&self) -> EventConfig {
        EventConfig::from_name("mlirfuzz")
    }

    fn should_send(&self) -> bool {
        self.client.is_some()
    }
}

impl EventReceiver<CaseInput, State> for Link {
    fn try_receive(&mut self, state: &mut State) -> Result<Option<(EventWithStats<CaseInput>, bool)>, Error> {
        while let Some(client) = &mut self.client {
            let own_id = client.sender().id();
            let Some((sender, tag, flags, bytes)) = client.recv_buf_with_flags()? else { break };
            let is_from_peer = flags & LLMP_FLAG_FROM_B2B == LLMP_FLAG_FROM_B2B;
            if tag == STOP && !is_from_peer {
                state.request_stop();
            }
            if tag != EVENT || sender == own_id && !is_from_peer {
                continue;
            }
            let Ok(event) = postcard::from_bytes::<EventWithStats<CaseInput>>(bytes) else { continue };
            match event.event() {
                Event::NewTestcase { input, .. } | Event::Objective { input: Some(input), .. }
                    if is_from_peer =>
                {
                    self.hold(input.clone());
                }
                Event::NewTestcase { observers_buf: Some(_), .. } => {
                    metadata(state).tally.add(Count::FromSiblings, 1);
                    return Ok(Some((event, true)));
                }
                // A sibling's bugs are in the folder already.
                _ => {}
            }
        }
        Ok(None)
    }

    fn on_interesting(&mut self, _: &mut State, _: EventWithStats<CaseInput>) -> Result<(), Error> {
        Ok(())
    }
}

/// Figures go to the supervisor, which outlives the broker, so none travel here.
impl ProgressReporter<State> for Link {
    fn maybe_report_progress(&mut self, _: &mut State, _: Duration) -> Result<(), Error> {
        Ok(())
    }

    fn report_progress(&mut self, _: &mut State) -> Result<(), Error> {
        Ok(())
    }
}

/// The broker is the workers' parent, and sees them end.
impl SendExiting for Link {
    fn send_exiting(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn on_shutdown(&mut self) -> Result<(), Error> {
        Ok(())
    }
}
