//! The resident memory of the real binary, on Linux: `cargo bench --bench memory [-- SECONDS]`
//!
//! SECONDS is the life of a challenge in the waves, 20 by default. Raise it if a wave does not fill up.

use std::thread::{scope, sleep};
use std::time::Duration;

use serde_json::json;

use test_support::{Connection, Server, two_sites};

const MILLION: usize = 1_000_000;
const WAVE: usize = 250_000;
const WAVES: usize = 8;
const CLIENTS: usize = 2;
const BATCH: usize = 100;

/// No-puzzle challenges draw no picture, so a million take seconds. This much `cdata` makes their
/// records as long as a puzzle's, whose solution, kind and client take more bytes.
const PADDING: usize = 15 + 2 + 9;

fn start(ttl: u32) -> Server {
    let settings = format!(
        "challenge_ttl = {ttl}\nmetrics_listen = \"127.0.0.1:0\"
        [limits]\nenabled = false\nno_puzzle_wait = 0\nno_puzzle_work = 1.0"
    );
    Server::start(&two_sites(&settings).replace("example.com", "www.example.com"))
}

fn issue(server: &Server, count: usize) {
    let body = json!({ "method": "work", "action": "signup", "cdata": "x".repeat(PADDING) });
    let request = Connection::post_request("/challenge", &body)
        .replace("Host: a", "Origin: https://www.example.com");
    let client = || {
        let mut connection = Connection::to(&server.address);
        for _ in 0..count / CLIENTS / BATCH {
            connection.send(request.repeat(BATCH)).unwrap();
            assert!((0..BATCH).all(|_| connection.reply().unwrap().status == 200));
        }
    };
    scope(|scope| (0..CLIENTS).for_each(|_| drop(scope.spawn(client))));
}

fn number_after(label: &str, text: &str) -> f64 {
    let rest = text.split_once(label).unwrap().1;
    rest.split_whitespace().next().unwrap().parse().unwrap()
}

fn live(server: &Server) -> f64 {
    let metrics = server.metrics();
    number_after("live_entries{entry=\"challenge\"}", &metrics)
}

fn resident(server: &Server) -> f64 {
    server.megabytes("VmRSS:")
}

fn idle() {
    println!(
        "idle, with the demo and every pack: {:.1} MB",
        resident(&Server::start(""))
    );
    let server = start(300);
    println!("idle: {:.1} MB", resident(&server));
    let mut connection = Connection::to(&server.address);
    (0..1000).for_each(|_| drop(connection.post("/challenge", &json!({})).ok()));
    let before = resident(&server);
    println!("after 1,000 puzzles: {before:.1} MB");

    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let mut connections: Vec<_> = (0..4000).map(|_| Connection::to(&server.address)).collect();
    connections
        .iter_mut()
        .for_each(|connection| drop(connection.get("/healthz")));
    println!(
        "an idle connection: {:.1} kB",
        (resident(&server) - before) * 1000.0 / connections.len() as f64
    );
}

fn a_million() {
    let server = start(3600);
    let idle = resident(&server);
    for (what, count) in [
        ("a million challenges", MILLION),
        ("two million more, past max_live", 2 * MILLION),
    ] {
        issue(&server, count);
        let (live, now, peak) = (live(&server), resident(&server), server.megabytes("VmHWM:"));
        let each = (now - idle) * 1e6 / live;
        println!("{what}: {live} live, {now:.1} MB (peak {peak:.1}), {each:.0} bytes each");
    }
}

fn waves(ttl: u32) {
    let server = start(ttl);
    for wave in 1..=WAVES {
        issue(&server, WAVE);
        let (count, full) = (live(&server), resident(&server));
        while live(&server) > 0.0 {
            sleep(Duration::from_millis(500));
        }
        // For the sweep to shrink the tables.
        sleep(Duration::from_secs(3));
        println!(
            "wave {wave}: {count} live, {full:.1} MB; expired, {:.1} MB",
            resident(&server)
        );
    }
}

fn main() {
    let ttl = std::env::args().find_map(|argument| argument.parse().ok());
    idle();
    a_million();
    waves(ttl.unwrap_or(20));
}
