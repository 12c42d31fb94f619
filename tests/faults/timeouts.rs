//! The configured timeout. The fixed ones are tested in src/server, with short limits.

use test_support::Connection;

use crate::start;

#[test]
fn an_idle_connection_is_closed_without_a_word_in_the_log() {
    let mut server = start("idle_timeout = 1");
    let mut idle = Connection::to(&server.address);
    idle.get("/healthz");
    assert!(idle.reply().is_none());
    assert!(!server.stop().contains("timed-out"));
}
