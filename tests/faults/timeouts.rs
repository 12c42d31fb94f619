//! A client that stalls at any step is let go.

use std::thread::sleep;
use std::time::Duration;

use crate::{SLOW_BODY, SLOW_HEAD, start, visit, wait_until};
use test_support::Connection;

#[test]
fn trickling_gains_no_time() {
    for opening in [SLOW_HEAD, SLOW_BODY] {
        let server = start("");
        let mut slow = Connection::to(&server.address);
        slow.send(opening).unwrap();
        visit(&server.address);
        wait_until("the connection is closed", || slow.send(" ").is_err());
    }
}

#[test]
fn a_body_that_never_comes_is_refused() {
    let server = start("");
    assert_eq!(
        Connection::to(&server.address).ask(SLOW_BODY).error(),
        "400 bad-request"
    );
}

#[test]
fn a_silent_connection_is_closed_long_before_a_used_one() {
    let server = start("idle_timeout = 600");
    let mut used = Connection::to(&server.address);
    used.get("/healthz");
    sleep(Duration::from_secs(2));
    assert!(Connection::to(&server.address).reply().is_none());
    assert_eq!(used.get("/healthz").status, 200);
}

#[test]
fn an_idle_connection_is_closed_without_a_word_in_the_log() {
    let server = start("idle_timeout = 3");
    let mut idle = Connection::to(&server.address);
    idle.get("/healthz");
    assert!(idle.reply().is_none());
    assert!(!server.log().contains("timed-out"));
}

#[test]
fn a_client_that_never_reads_is_dropped() {
    let server = start("idle_timeout = 600");
    let mut deaf = Connection::to(&server.address);
    // The replies are several times what the kernel's buffers hold.
    deaf.send("GET /widget.js HTTP/1.1\r\n\r\n".repeat(1000))
        .unwrap();
    visit(&server.address);
    server.wait_for("timed-out", 1);
    wait_until("the connection is closed", || deaf.send(" ").is_err());
}
