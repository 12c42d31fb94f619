//! More puzzles are asked for than may be pending, while Redis keeps each of them waiting.

use std::sync::mpsc::channel;
use std::time::Duration;

use serde_json::json;

use crate::replica::Replica;
use test_support::{Connection, Redis, wait_until};

const MAX_PENDING: usize = 4;
const REQUESTS: usize = 24;

#[test]
fn max_pending_holds_while_redis_is_slow_and_the_shed_are_not_counted() {
    wait_until("the surplus is shed", sheds_the_surplus);
}

/// Requests first wait for the console's rules, which are read once a second. If the machine stalls for
/// longer than that, they wait for Redis too early to be shed, and this returns false.
fn sheds_the_surplus() -> bool {
    let redis = Redis::start("");
    let burst = MAX_PENDING + 1;
    let settings =
        format!("max_pending = {MAX_PENDING}\nlimits.burst = {burst}\nlimits.per_hour = 1");
    let replica = Replica::ready(&redis.url(), &settings);
    let ask = || Connection::to(&replica.0.address).post("/challenge", &json!({}));

    // This request renews the rules just before Redis stops, and counts against no limit.
    std::thread::sleep(Duration::from_secs(1));
    let silent = replica.post("/challenge", &json!({ "method": "silent" }));
    assert_eq!(silent.error(), "409 puzzle-required");
    redis.signal("STOP");
    let (sender, replies) = channel();
    let shed = std::thread::scope(|scope| {
        for sender in vec![sender; REQUESTS] {
            scope.spawn(move || sender.send(ask()).unwrap());
        }
        let early = std::iter::from_fn(|| replies.recv_timeout(Duration::from_secs(5)).ok());
        let shed = Vec::from_iter(early.take(REQUESTS - MAX_PENDING));
        redis.signal("CONT");
        shed
    });
    if shed.len() < REQUESTS - MAX_PENDING {
        return false;
    }
    for reply in shed {
        assert_eq!(reply.error(), "503 unavailable");
    }
    let statuses = Vec::from_iter(replies.iter().map(|reply| reply.status));
    assert_eq!(statuses, [200; MAX_PENDING]);
    assert_eq!([ask().status, ask().status], [200, 429]);
    true
}
