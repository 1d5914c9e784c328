//! Several workers, and several nodes on loopback.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::*;

const LOOPBACK: &str = "0100007F:";

#[test]
fn jobs_share_the_runs_and_the_corpus() {
    let campaign = Campaign::new();
    campaign.run(&format!("--jobs 3 --runs 700 {LEAN}"));
    assert_eq!(campaign.stat("runs"), 700);
    assert!(campaign.stat("from_siblings") > 0);
    assert_eq!(campaign.stat("crashes"), campaign.cases("crashes").len() as u64);
}

#[test]
fn a_killed_worker_is_replaced_and_metrics_stay_on_loopback() {
    let (campaign, port) = (Campaign::new(), free_port());
    let running = campaign.start(&format!("--jobs 2 --prometheus {port} {LEAN}"));
    let workers = || children(running.id()).into_iter().flat_map(children).collect::<Vec<_>>();
    wait_until(|| !campaign.cases("corpus").is_empty());
    let addresses = listeners(running.id());
    assert!(
        addresses.len() == 2 && addresses.iter().all(|address| address.starts_with(LOOPBACK)),
        "{addresses:?}"
    );

    let mut metrics = String::new();
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut metrics).unwrap();
    assert_says(&metrics, "executions_total");

    let old = workers();
    signal(old[1], Signal::SIGKILL);
    wait_until(|| workers().iter().filter(|worker| !old.contains(worker)).count() == 2);
    let corpus = campaign.cases("corpus").len();
    wait_until(|| campaign.cases("corpus").len() > corpus);
    assert_says(&running.stop(), "a worker died");
}

#[test]
fn a_node_that_is_killed_rejoins() {
    let ([hub, spoke], port) = ([Campaign::new(), Campaign::new()], free_port());
    let start_hub = || hub.start(&format!("--listen {port} --seed 1 --passes cse,canonicalize {LEAN}"));
    let start_spoke = || spoke.start(&format!("--join {port} --seed 2 --passes cse,canonicalize {LEAN}"));
    let shared = || {
        let ours = hub.cases("corpus");
        spoke.cases("corpus").keys().filter(|name| ours.contains_key(*name)).count()
    };
    let (running_hub, running_spoke) = (start_hub(), start_spoke());
    wait_until(|| hub.stat("from_peers") > 0 && spoke.stat("from_peers") > 0 && shared() > 0);
    assert_says(
        &expect(&mut Campaign::new().command(&format!("--listen {port} {LEAN}")), 2),
        "cannot listen",
    );
    drop(running_spoke);
    let before = spoke.cases("corpus");
    let running_spoke = start_spoke();
    wait_until(|| {
        let ours = hub.cases("corpus");
        spoke.cases("corpus").keys().any(|name| !before.contains_key(name) && ours.contains_key(name))
    });
    assert_says(&running_spoke.stop(), "joined the campaign");
    running_hub.stop();
}

#[test]
fn a_pipeline_from_a_peer_cannot_write_files() {
    let ([hub, spoke], port) = ([Campaign::new(), Campaign::new()], free_port());
    let running_hub = hub.start(&format!("--listen {port} --dialects arith {LEAN}"));
    // A user may give their own campaign any pipeline.
    let file = spoke.scratch.path().join("snapshot");
    let pipeline = format!("builtin.module(cse,snapshot-op-locations{{filename={}}})", file.display());
    let _running =
        Running::start(spoke.command(&format!("--join {port} {LEAN}")).args(["--pipeline", &pipeline]));
    wait_until(|| hub.stat("refused_from_peers") > 0);
    running_hub.stop();
    assert_eq!(hub.stat("from_peers"), 0);
    assert!(hub.cases("").values().all(|case| !case.contains("snapshot-op-locations")));
}
