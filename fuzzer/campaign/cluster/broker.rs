//! A node's LLMP broker. It also watches its workers, and keeps up the connection to another broker.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use libafl::Error;
use libafl_bolts::ClientId;
use libafl_bolts::llmp::{
    Flags, LLMP_FLAG_FROM_B2B, Listener, LlmpBroker, LlmpBrokerInner, LlmpHook, LlmpMsgHookResult, Tag,
};
use libafl_bolts::shmem::UnixShMem;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};

use super::pages::Pages;
use super::tags::{EVENT, HEARTBEAT, STOP};
use crate::campaign::message::note;
use crate::campaign::plan::{Peers, Plan};
use crate::campaign::process::{Ending, stop_flag};

/// A broker keeps every message for those who join later, so after this much the node starts afresh.
const MAX_TRAFFIC_BYTES: u64 = 128 << 20;
const POLL: Duration = Duration::from_millis(20);
const HEARTBEAT_PERIOD: Duration = Duration::from_secs(1);
/// LLMP does not tell when a connection ends, so this much silence is taken for that.
const SILENCE: Duration = Duration::from_secs(15);
const REJOIN_PERIOD: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Traffic {
    bytes: AtomicU64,
    from_peers: AtomicU64,
}

impl LlmpHook<UnixShMem, Pages> for &Traffic {
    fn on_new_message(
        &mut self,
        _: &mut LlmpBrokerInner<UnixShMem, Pages>,
        _: ClientId,
        tag: &mut Tag,
        flags: &mut Flags,
        message: &mut [u8],
        _: &mut Vec<(Tag, Flags, Vec<u8>)>,
    ) -> Result<LlmpMsgHookResult, Error> {
        if *flags & LLMP_FLAG_FROM_B2B == LLMP_FLAG_FROM_B2B {
            self.from_peers.fetch_add(1, Relaxed);
        }
        if *tag != EVENT {
            return Ok(LlmpMsgHookResult::Handled);
        }
        self.bytes.fetch_add(message.len() as u64, Relaxed);
        Ok(LlmpMsgHookResult::ForwardToClients)
    }
}

/// Passes messages on until every worker has ended.
pub fn serve(listener: TcpListener, plan: &Plan) -> Result<Ending> {
    let stop = stop_flag()?;
    let traffic = Traffic::default();
    let mut broker = LlmpBroker::new(Pages::default(), (&traffic, ()))?;
    broker.inner_mut().launch_listener(Listener::Tcp(listener))?;
    let (mut working, mut ending, mut has_told_to_stop) = (plan.jobs, Ending::Done, false);
    let (mut next_heartbeat, mut next_join) = (Instant::now(), Instant::now());
    while working > 0 {
        std::thread::sleep(POLL);
        // It fails if a worker dies just as it turns a page.
        if broker.broker_once().is_err() {
            return Ok(Ending::Died);
        }
        match waitpid(None, Some(WaitPidFlag::WNOHANG))? {
            WaitStatus::StillAlive => {}
            status => {
                working -= 1;
                let code = if let WaitStatus::Exited(_, code) = status { Some(code) } else { None };
                ending = ending.max(Ending::of_code(code));
            }
        }
        if traffic.bytes.load(Relaxed) > MAX_TRAFFIC_BYTES {
            ending = ending.max(Ending::Renew);
        }
        let inner = broker.inner_mut();
        if !has_told_to_stop && (stop.load(Relaxed) || ending != Ending::Done) {
            inner.send_buf(STOP, &[])?;
            has_told_to_stop = true;
        }
        let now = Instant::now();
        if plan.peers != Peers::None && now >= next_heartbeat {
            inner.send_buf(HEARTBEAT, &[])?;
            next_heartbeat = now + HEARTBEAT_PERIOD;
        }
        if traffic.from_peers.swap(0, Relaxed) > 0 {
            next_join = now + SILENCE;
        }
        // Joining before our workers have their ids would give one of them the connection's id.
        let has_all_workers = inner.peek_next_client_id().0 as usize > plan.jobs;
        if let Peers::Join(port) = plan.peers
            && has_all_workers
            && now >= next_join
        {
            next_join = now + join(inner, port);
        }
    }
    Ok(ending)
}

/// Tells how long to wait before trying again.
fn join(broker: &mut LlmpBrokerInner<UnixShMem, Pages>, port: u16) -> Duration {
    if broker.connect_b2b((Ipv4Addr::LOCALHOST, port)).is_ok() {
        note(&format!("joined the campaign on port {port}"));
        SILENCE
    } else {
        note(&format!("no campaign answers on port {port}; fuzzing alone until one does"));
        REJOIN_PERIOD
    }
}
