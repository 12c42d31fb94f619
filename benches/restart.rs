//! What restarts and kills cost the real binary's visitors, on loopback: `cargo bench --bench restart`

use std::thread::scope;
use std::time::Instant;

use serde_json::json;
use test_support::restarts::{self, issue};

const CLIENTS: usize = 2;
const CHALLENGES: usize = 1_000_000;
/// This much `cdata` makes a no-puzzle challenge's record as long as a puzzle's, with its hostname and action.
const PADDING: usize = 40;

fn main() {
    println!("20 clean restarts: {:?}", restarts::restart_under_load(20));
    println!("200 kills: {:?}", restarts::kill_at_random(200, 5000));

    let mut server = restarts::start("metrics_listen = '127.0.0.1:0'\nchallenge_ttl = 3600");
    let body = json!({ "method": "work", "cdata": "x".repeat(PADDING) });
    let client = || issue(&server.address, CHALLENGES / CLIENTS, &body);
    scope(|scope| (0..CLIENTS).for_each(|_| drop(scope.spawn(client))));
    for _ in 0..3 {
        let began = Instant::now();
        server.stop();
        let stopped = began.elapsed();
        let snapshot = server
            .folder
            .path()
            .join("sudoku-captcha-data/live.snapshot");
        let megabytes = snapshot.metadata().unwrap().len() / 1_000_000;
        server.start_again();
        let started = began.elapsed() - stopped;
        assert!(server.metrics().contains(&format!(
            "live_entries{{entry=\"challenge\"}} {CHALLENGES}\n"
        )));
        println!("a million challenges: stop {stopped:.2?}, start {started:.2?}, {megabytes} MB");
    }
}
