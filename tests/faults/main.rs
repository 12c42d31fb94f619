//! The real binary under faults. They need Linux, nginx and Caddy, so `tests/faults/run` runs them and `cargo test` does not.

mod caddy;
mod connections;
mod flood;
mod listening;
mod log;
mod nginx;
mod play;
mod proxies;
mod restarts;
mod sheets;
mod starting;
mod stopping;
mod timeouts;

use serde_json::{Value, json};

use test_support::{Connection, SECRET, Server, right_answer, two_sites, wait_until};

const SLOW_HEAD: &str = "POST /challenge HTTP/1.1\r\nCookie: ";
const SLOW_BODY: &str = "POST /challenge HTTP/1.1\r\nContent-Length: 9999\r\n\r\n{";

fn config(settings: &str) -> String {
    two_sites(&format!("{settings}\n[limits]\nenabled = false"))
}

fn start(settings: &str) -> Server {
    Server::start(&config(settings))
}

/// An honest visitor, from the challenge to the verdict.
fn visit(address: &str) {
    redeem(
        address,
        &Connection::to(address).post("/challenge", &json!({})).ok(),
    );
}

fn redeem(address: &str, challenge: &Value) {
    let answer = right_answer(challenge);
    let id = Connection::to(address).post("/answer", &answer).ok()["verification_id"].take();
    let verdict =
        Connection::to(address).post("/verify", &json!({ "secret": SECRET, "response": id }));
    assert_eq!(verdict.verdict(), "success");
}

fn run(program: &str, arguments: &[&str]) {
    let status = std::process::Command::new(program).args(arguments).status();
    assert!(status.expect(program).success(), "{program} {arguments:?}");
}

fn assert_clean_exit(server: &mut Server) {
    wait_until("it has exited", || {
        server.child.try_wait().unwrap().is_some()
    });
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}

fn open_files(server: &Server) -> usize {
    std::fs::read_dir(format!("/proc/{}/fd", server.child.id()))
        .unwrap()
        .count()
}
