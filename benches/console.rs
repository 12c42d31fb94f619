//! What the console's counting costs the real binary, on Linux: `cargo bench --bench console`
//!
//! `-- FILE.mmdb` gives both servers that database, which only the console then searches.

use std::net::Ipv4Addr;

use serde_json::json;
use test_support::{CONSOLE_TOKEN, Connection, Redis, Server};

const ROUNDS: usize = 41;
const PER_ROUND: u32 = 1024;
const CONNECTIONS: usize = 32;
const MILLION: u32 = 1_000_000;
const HEAVY: &str = "203.0.113";

fn start(settings: &str) -> Server {
    let database = std::env::args().find(|argument| argument.ends_with(".mmdb"));
    let geoip = database.map_or(String::new(), |path| format!("geoip = {path:?}"));
    Server::start(&format!(
        "trusted_proxies = '127.0.0.1'\n{geoip}\n{settings}
        [[site]]\nkey = 'site'\nsecrets = 'the secret of the benchmark'\nhostnames = 'example.com'"
    ))
}

fn request(visitor: &str, method: &str, action: u32) -> String {
    let body = json!({ "method": method, "action": format!("action-{action}") });
    let head = format!("Origin: https://example.com\r\nX-Forwarded-For: {visitor}");
    Connection::post_request("/challenge", &body).replace("Host: a", &head)
}

/// Keeps all connections busy.
fn send(server: &Server, requests: impl Iterator<Item = String>) {
    let mut open =
        Vec::from_iter((0..CONNECTIONS).map(|_| (Connection::to(&server.address), false)));
    let finish = |(connection, is_busy): &mut (Connection, bool)| {
        assert!(!std::mem::take(is_busy) || connection.reply().unwrap().status == 200);
    };
    for (number, request) in requests.enumerate() {
        let next = &mut open[number % CONNECTIONS];
        finish(next);
        next.0.send(request).unwrap();
        next.1 = true;
    }
    open.iter_mut().for_each(finish);
}

/// Every request has a new network and a new action, which is the most work for the console.
fn cost(store: &str, settings: [String; 2], method: &str) {
    let servers = settings.map(|settings| start(&settings));
    let before = servers.each_ref().map(Server::cpu_time);
    for round in 0..ROUNDS {
        let random = |_| {
            request(
                &Ipv4Addr::from_bits(rand::random()).to_string(),
                method,
                rand::random(),
            )
        };
        // In turns, and each goes first as often, so that the machine's noise falls on both.
        for turn in [round % 2, 1 - round % 2] {
            send(&servers[turn], (0..PER_ROUND).map(random));
        }
    }
    // The whole time counts, with the writes that happen between a server's turns.
    let requests = ROUNDS as f64 * f64::from(PER_ROUND);
    let [off, on] =
        [0, 1].map(|at| (servers[at].cpu_time() - before[at]).as_secs_f64() * 1e6 / requests);
    println!(
        "| {store} | {method} | {off:.1} µs | {on:.1} µs | {:.3} |",
        on / off
    );
}

fn memory(console: &str) {
    // With these, the store itself holds next to nothing.
    let small = "max_live = 100\nlimits.enabled = false";
    let servers = [start(small), start(&format!("{console}\n{small}"))];
    for (server, state) in servers.iter().zip(["off", "on"]) {
        let idle = server.megabytes("VmRSS:");
        let single = (0..MILLION).map(|number| {
            (
                format!("2001:{:x}:{:x}::1", number >> 16, number & 0xffff),
                number,
            )
        });
        let requests = single.flat_map(|(visitor, number)| {
            let heavy = (number % 2500 == 0).then(|| request(&format!("{HEAVY}.1"), "work", 0));
            heavy.into_iter().chain([request(&visitor, "work", number)])
        });
        send(server, requests);
        let (now, peak) = (server.megabytes("VmRSS:"), server.megabytes("VmHWM:"));
        println!(
            "console {state}: idle {idle:.1} MB; after a million networks and actions {now:.1} MB, peak {peak:.1} MB"
        );
    }
    let summary = servers[1].read_console("summary");
    println!(
        "the busiest, where {HEAVY}.0/24 sent 400, evenly spread: {}",
        summary["networks"][0]
    );
}

fn main() {
    let console = format!("console_token = '{CONSOLE_TOKEN}'");
    println!("| store | method | console off | on | ratio |\n|---|---|--:|--:|--:|");
    for method in ["puzzle", "work"] {
        cost("memory, both off", [String::new(), String::new()], method);
        cost(
            "memory and data_dir",
            [String::new(), format!("{console}\ndata_dir = 'data'")],
            method,
        );
        let redis = [Redis::start(""), Redis::start("")];
        let [off, on] = redis
            .each_ref()
            .map(|redis| format!("store = '{}'", redis.url()));
        cost("Redis", [off, format!("{on}\n{console}")], method);
    }
    memory(&console);
}
