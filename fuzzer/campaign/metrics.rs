//! The campaign's figures for Prometheus, through LibAFL's monitor.

use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result};
use libafl::monitors::stats::{AggregatorOps, ClientStatsManager, UserStats, UserStatsValue};
use libafl::monitors::{Monitor, PrometheusMonitor};
use libafl_bolts::{ClientId, current_time};

use super::stats::Stats;

/// The whole campaign is shown as one client, so that its series survive a change of shift.
const CAMPAIGN: ClientId = ClientId(0);

pub struct Metrics {
    monitor: PrometheusMonitor,
    clients: ClientStatsManager,
}

impl Metrics {
    pub fn on_port(port: u16) -> Result<Self> {
        let address = (Ipv4Addr::LOCALHOST, port);
        // The monitor binds in the background, and only logs a failure.
        TcpListener::bind(address)
            .with_context(|| format!("cannot serve metrics on port {port} of loopback"))?;
        let mut clients = ClientStatsManager::default();
        clients.client_stats_insert(CAMPAIGN)?;
        Ok(Self { monitor: PrometheusMonitor::new(address), clients })
    }

    pub fn publish(&mut self, stats: &Stats) -> Result<()> {
        let now = stats.now();
        self.clients.update_client_stats_for(CAMPAIGN, |client| {
            client.update_executions(now.runs, current_time());
            client.update_corpus_size(now.corpus);
            client.update_objective_size(now.crashes);
            for (name, value) in [("blocks", now.blocks), ("findings", now.findings), ("valid", now.valid)] {
                client.update_user_stats(
                    name.into(),
                    UserStats::new(UserStatsValue::Number(value), AggregatorOps::Max),
                );
            }
        })?;
        Ok(self.monitor.display(&mut self.clients, "progress", CAMPAIGN)?)
    }
}
