//! SIGTERM and SIGINT.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::json;

use crate::{assert_clean_exit, config, start, wait_until};
use test_support::{Connection, Server, signal};

/// The `100 Continue` shows that a route has the request, and waits for its body.
fn request_in_flight(address: &str) -> Connection {
    let mut connection = Connection::to(address);
    let head = "POST /challenge HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n";
    assert_eq!(connection.ask(head).status, 100);
    connection
}

fn stop_under_load(mut server: Server, process: u32) {
    let (address, served) = (&server.address, AtomicUsize::new(0));
    let load = || {
        let mut connection = Connection::to(address);
        while let Some(reply) = connection
            .send(Connection::post_request("/challenge", &json!({})))
            .ok()
            .and_then(|()| connection.reply())
        {
            assert_eq!(reply.ok()["kind"], "sudoku");
            served.fetch_add(1, Relaxed);
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(load);
        }
        wait_until("the load is on", || served.load(Relaxed) >= 50);
        let mut in_flight = [(); 16].map(|()| request_in_flight(address));
        signal(process, "TERM");
        wait_until("new clients are refused", || {
            Connection::connect(address).is_err()
        });
        for connection in &mut in_flight {
            connection.send("{}").unwrap();
        }
        for reply in in_flight.map(|mut connection| connection.reply().unwrap()) {
            assert_eq!(reply.ok()["kind"], "sudoku");
            assert_eq!(reply.header("connection"), "close");
        }
    });
    assert_clean_exit(&mut server);
    assert!(!server.log().contains("WARN"), "{}", server.log());
}

#[test]
fn requests_in_flight_finish() {
    let server = start("");
    let process = server.child.id();
    stop_under_load(server, process);
}

#[test]
fn requests_in_flight_finish_as_pid_1() {
    let unshare = ["unshare", "--map-root-user", "--pid", "--kill-child"];
    let server = Server::launch(&unshare, "127.0.0.1:0", &config(""));
    let read = |path: String| std::fs::read_to_string(path).unwrap();
    let process = read(format!("/proc/{0}/task/{0}/children", server.child.id()));
    let process: u32 = process.trim().parse().unwrap();
    assert!(read(format!("/proc/{process}/status")).contains(&format!("NSpid:\t{process}\t1\n")));
    stop_under_load(server, process);
}

#[test]
fn clients_that_connected_before_the_signal_are_served() {
    let mut server = start("");
    let process = server.child.id();
    signal(process, "STOP");
    let mut queued = [(); 200].map(|()| Connection::to(&server.address));
    for connection in &mut queued {
        connection.send("GET /healthz HTTP/1.1\r\n\r\n").unwrap();
    }
    signal(process, "TERM");
    signal(process, "CONT");
    assert!(
        queued
            .iter_mut()
            .all(|connection| connection.reply().unwrap().status == 200)
    );
    assert_clean_exit(&mut server);
}

#[test]
fn idle_connections_are_not_waited_for() {
    let mut server = start("metrics_listen = \"127.0.0.1:0\"");
    let mut idle = [(); 2].map(|()| Connection::to(&server.address));
    idle[0].get("/healthz");
    signal(server.child.id(), "INT");
    assert_clean_exit(&mut server);
    assert!(!server.log().contains("WARN"), "{}", server.log());
}
