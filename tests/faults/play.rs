//! The practice page under a flood.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{start, wait_until};
use test_support::Connection;

#[test]
fn one_network_cannot_take_every_puzzle() {
    let server = start("play = true\ntrusted_proxies = ['127.0.0.1']");
    let ask = |connection: &mut Connection, client: &str| {
        let request = format!("GET /play/new HTTP/1.1\r\nX-Forwarded-For: {client}\r\n\r\n");
        connection.ask(request).status
    };
    let (is_full, done) = (AtomicBool::new(false), AtomicBool::new(false));
    let flood = || {
        let mut connection = Connection::to(&server.address);
        while !done.load(Relaxed) {
            is_full.fetch_or(ask(&mut connection, "203.0.113.1") == 503, Relaxed);
        }
    };
    let statuses = std::thread::scope(|scope| {
        for _ in 0..40 {
            scope.spawn(flood);
        }
        let player = scope.spawn(|| {
            wait_until("the flood is shed", || is_full.load(Relaxed));
            let mut connection = Connection::to(&server.address);
            [(); 20].map(|()| ask(&mut connection, "198.51.100.2"))
        });
        let statuses = player.join();
        done.store(true, Relaxed);
        statuses.unwrap()
    });
    assert_eq!(statuses, [200; 20]);
}
