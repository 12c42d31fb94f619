//! Clean restarts and kills, with no key set for them. `cargo bench --bench restart` does many more.

use serde_json::json;
use test_support::restarts::{kill_at_random, restart_under_load, start};
use test_support::{CROWDED, Connection, Server, own_address, paid_request, signal, two_sites};

#[test]
fn clean_restarts_under_load_lose_no_visitor() {
    let visits = restart_under_load(4);
    assert!(visits.lost == 0 && visits.retries > 0, "{visits:?}");
}

#[test]
fn no_kill_revives_what_was_spent() {
    let kills = kill_at_random(12, 200);
    assert_eq!(
        (kills.revived, kills.carried_over),
        (0, 12 * 6),
        "{kills:?}"
    );
}

#[test]
fn a_payment_outlasts_a_restart_and_is_never_good_twice() {
    let config = two_sites(&format!("limits.base_work = 0.001\n{CROWDED}"));
    let mut server = Server::launch(&[], &own_address(), &config);
    let address = server.address.clone();
    let redeem = |request| Connection::to(&address).post("/challenge", request).status;
    let [spent, kept] = [(); 2].map(|()| paid_request(&address));
    assert_eq!(redeem(&spent), 200);
    server.restart();
    assert_eq!([redeem(&spent), redeem(&kept)], [429, 200]);
    server.kill();
    server.start_again();
    let fresh = paid_request(&address);
    assert_eq!([&spent, &kept, &fresh].map(redeem), [429, 429, 200]);
}

#[test]
fn a_process_that_starts_while_the_last_is_stopping_takes_over_its_data() {
    let mut server = start("");
    let challenge = server.post("/challenge", &json!({ "method": "work" }));
    // A request that is under way keeps the old process from saving.
    let mut slow = Connection::to(&server.address);
    let head = "POST /status HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n";
    assert_eq!(slow.ask(head).status, 100);
    signal(server.child.id(), "TERM");
    crate::wait_until("the port is free", || {
        Connection::connect(&server.address).is_err()
    });
    let mut old = server.spawn_again();
    server.wait_for("waiting for another process", 1);

    let mut visitor = Connection::to(&server.address);
    let answer = json!({ "token": challenge["token"], "work": vec![0; 8] });
    visitor
        .send(Connection::post_request("/answer", &answer))
        .unwrap();
    slow.ask("{}");
    assert!(old.wait().unwrap().success());
    assert_eq!(visitor.reply().unwrap().status, 200);
}
