//! Forks a node's workers with LibAFL's Launcher; the parent becomes their broker.

use std::cell::Cell;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result};
use libafl::Error;
use libafl::events::{ClientDescription, EventConfig, Launcher};
use libafl::monitors::NopMonitor;
use libafl_bolts::core_affinity::{Cores, get_core_ids};
use nix::sched::{sched_getaffinity, sched_setaffinity};
use nix::unistd::Pid;

use super::broker;
use super::link::Link;
use super::pages::Pages;
use crate::campaign::glue::from_libafl;
use crate::campaign::plan::{Peers, Plan, WorkerSlot};
use crate::campaign::process::{Ending, end_with_parent, exit};

/// Runs `work` in each of `plan.jobs` processes. Every process, this one too, ends through [`exit`].
pub fn launch(plan: &Plan, work: impl FnOnce(Link) -> Result<Ending>) -> Result<Ending> {
    // The kernel picks the port unless the user did, so unrelated campaigns never meet.
    let wanted = if let Peers::Listen(port) = plan.peers { port } else { 0 };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, wanted))
        .with_context(|| format!("cannot listen on port {wanted} of loopback"))?;
    let port = listener.local_addr()?.port();
    let listener = Cell::new(Some(listener));

    // The Launcher pins each worker. That helps when every core has one; otherwise campaigns would
    // crowd on the first cores, so the pin is undone.
    let (node, this) = (Pid::this(), Pid::from_raw(0));
    let affinity = sched_getaffinity(this)?;
    let mut cores: Vec<usize> = get_core_ids()?.into_iter().map(|core| core.0).collect();
    let is_pinned = cores.len() == plan.jobs;
    if !is_pinned {
        cores.truncate(1);
    }
    let connect = |_: &_, client: Option<ClientDescription>, _| {
        let listener = listener.take().ok_or_else(|| Error::illegal_state("connected twice"))?;
        let Some(client) = client else { exit(broker::serve(listener, plan)) };
        drop(listener);
        let prepared = end_with_parent(node).and_then(|()| match is_pinned {
            true => Ok(()),
            false => Ok(sched_setaffinity(this, &affinity)?),
        });
        let slot = WorkerSlot { index: client.id() - 1, jobs: plan.jobs };
        let link = prepared.and_then(|()| Link::to_broker(port, slot).map_err(from_libafl));
        Ok((None::<()>, link.unwrap_or_else(|error| exit(Err(error)))))
    };
    Launcher::builder()
        .shmem_provider(Pages::default())
        .monitor(NopMonitor::new())
        .configuration(EventConfig::AlwaysUnique)
        .overcommit(plan.jobs / cores.len())
        .cores(&Cores::from(cores))
        .run_client(|_, link, _| exit(work(link)))
        .build()
        .launch_with_manager(connect)
        .map_err(from_libafl)?;
    Ok(Ending::Done)
}
