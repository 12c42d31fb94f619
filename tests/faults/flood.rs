//! More challenges are asked for than can be drawn.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use serde_json::{Value, json};

use crate::{redeem, start, visit, wait_until};
use test_support::{Connection, Reply};

const FLOODERS: usize = 32;

fn ask(connection: &mut Connection, sitekey: &str, from: &str) -> Reply {
    let body = json!({ "sitekey": sitekey });
    connection.ask(Connection::post_request_from(from, "/challenge", &body))
}

/// Floods a site, with each connection at the address that `from` gives it. Meanwhile visitors of
/// the site `first` must pass at the first try.
fn visitors_pass_during_flood(sitekey: &str, from: fn(usize) -> String) {
    // Few connections are spare, so most refusals are not delayed and the queue stays full.
    let server = start(
        "workers = 1\nmax_pending = 16\nmax_connections = 40\ntrusted_proxies = ['127.0.0.1']",
    );
    let address = &server.address;
    let done = AtomicBool::new(false);
    let [shed, issued] = [0, 0].map(AtomicUsize::new);
    let flood = |index| {
        let mut connection = Connection::to(address);
        while !done.load(Relaxed) {
            let reply = ask(&mut connection, sitekey, &from(index));
            if reply.status == 200 {
                issued.fetch_add(1, Relaxed);
            } else {
                assert_eq!(reply.error(), "503 unavailable");
                assert_eq!(reply.header("retry-after"), "1");
                shed.fetch_add(1, Relaxed);
            }
        }
    };
    let visitors = || {
        let mut connection = Connection::to(address);
        let challenges: [Value; 5] = std::array::from_fn(|_| {
            let (shed_before, issued_before) = (shed.load(Relaxed), issued.load(Relaxed));
            wait_until("some are shed and some issued", || {
                shed.load(Relaxed) > shed_before && issued.load(Relaxed) > issued_before
            });
            assert_eq!(connection.get("/healthz").status, 200);
            ask(&mut connection, "first", "203.0.113.1").ok()
        });
        for challenge in &challenges {
            redeem(address, challenge);
        }
    };
    std::thread::scope(|scope| {
        for index in 0..FLOODERS {
            scope.spawn(move || flood(index));
        }
        let outcome = scope.spawn(visitors).join();
        done.store(true, Relaxed);
        outcome.unwrap();
    });
    visit(address);
}

#[test]
fn a_flood_from_many_networks_sheds_nobody_on_another_site() {
    visitors_pass_during_flood("other", |index| format!("198.18.{index}.1"));
}

#[test]
fn a_flood_from_one_network_sheds_nobody_from_another() {
    visitors_pass_during_flood("first", |index| format!("198.18.0.{index}"));
}
