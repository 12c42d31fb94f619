//! More challenges are asked for than can be drawn.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use serde_json::json;

use crate::{redeem, start, visit, wait_until};
use test_support::Connection;

#[test]
fn the_excess_is_shed_while_the_other_routes_are_served() {
    let server = start("workers = 1\nmax_pending = 4");
    let address = &server.address;
    let challenges = [(); 10].map(|()| Connection::to(address).post("/challenge", &json!({})).ok());
    let (done, shed, issued) = (
        AtomicBool::new(false),
        AtomicUsize::new(0),
        AtomicUsize::new(0),
    );
    let flood = || {
        let mut connections = [(); 64].map(|()| Connection::to(address));
        while !done.load(Relaxed) {
            for connection in &mut connections {
                connection
                    .send(Connection::post_request("/challenge", &json!({})))
                    .unwrap();
            }
            for reply in connections
                .iter_mut()
                .map(|connection| connection.reply().unwrap())
            {
                if reply.status == 200 {
                    issued.fetch_add(1, Relaxed);
                } else {
                    assert_eq!(reply.error(), "503 unavailable");
                    assert_eq!(reply.header("retry-after"), "1");
                    shed.fetch_add(1, Relaxed);
                }
            }
        }
    };
    let honest_work = || {
        for challenge in &challenges {
            let (shed_before, issued_before) = (shed.load(Relaxed), issued.load(Relaxed));
            wait_until("some are shed and some issued", || {
                shed.load(Relaxed) > shed_before && issued.load(Relaxed) > issued_before
            });
            redeem(address, challenge);
            assert_eq!(Connection::to(address).get("/healthz").status, 200);
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(flood);
        let outcome = scope.spawn(honest_work).join();
        done.store(true, Relaxed);
        outcome.unwrap();
    });
    visit(address);
}
