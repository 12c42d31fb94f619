//! While Redis is gone nothing passes, and afterwards the service recovers by itself.
//! Faults that only a heartbeat finds are tested in src/store/redis, with short limits.

use std::time::Duration;

use serde_json::json;

use crate::replica::{NO_LIMITS, Replica, verification};
use test_support::{Fault, FaultyProxy, Redis, wait_until};

#[test]
fn redis_killed() {
    let mut redis = Redis::start("");
    let replica = Replica::ready(&redis.url(), "");
    let (answer, id) = (replica.solved_puzzle(), replica.id());
    redis.kill();
    replica.assert_down(&answer, &id);
    redis.restart();
    replica.until_ready();

    assert_eq!(replica.post("/answer", &answer).error(), "410 expired");
    assert_eq!(replica.verdict(&id), "timeout-or-duplicate");
    replica.assert_serves();
}

#[test]
fn redis_frozen() {
    let redis = Redis::start("");
    // A busy machine can outlast the short timeout too, so no single call of that replica must succeed.
    let hasty = Replica::ready(&redis.url(), "redis.timeout = 0.3");
    let replica = Replica::ready(&redis.url(), "");
    let (answer, id, untouched) = (replica.solved_puzzle(), replica.id(), replica.id());
    redis.signal("STOP");
    hasty.assert_down(&answer, &id);
    redis.signal("CONT");
    let status = json!({ "verification_id": untouched });
    wait_until("it serves again", || {
        hasty.post("/status", &status).json()["live"] == true
    });
    hasty.until_ready();

    assert_eq!(replica.verdict(&untouched), "success");
    replica.assert_serves();
}

#[test]
fn redis_down_at_start() {
    let mut redis = Redis::start("");
    let earlier = Replica::ready(&redis.url(), "");
    let (answer, id) = (earlier.solved_puzzle(), earlier.id());
    redis.kill();
    let replica = Replica::start(&redis.url(), "");
    replica.assert_down(&answer, &id);
    replica.0.wait_for("will keep trying", 1);
    redis.restart();
    replica.until_ready();
    replica.assert_serves();
}

#[test]
fn a_take_that_is_cut_off_fails_and_is_not_sent_again() {
    let redis = Redis::start("");
    let proxy = FaultyProxy::to(redis.port);
    let replica = Replica::ready(&proxy.url(), NO_LIMITS);
    replica.assert_serves();
    for (fault, has_run) in [(Fault::CutCommand, false), (Fault::CutReply, true)] {
        let (answer, id) = (replica.solved_work(), replica.id());
        for (path, body, key) in [
            ("/answer", &answer, ":c:"),
            ("/verify", &verification(&id), ":i:"),
        ] {
            proxy.take_command_count();
            proxy.inject(key, fault);
            replica.assert_unavailable(path, body);
            replica.until_ready();
            assert_eq!(proxy.take_command_count(), 1);
        }
        let second_tries = (
            replica.post("/answer", &answer).status,
            replica.verdict(&id),
        );
        let expected = if has_run {
            (410, "timeout-or-duplicate")
        } else {
            (200, "success")
        };
        assert_eq!((second_tries.0, &*second_tries.1), expected, "{fault:?}");
    }
}

#[test]
fn no_id_is_given_out_unless_it_was_stored() {
    let redis = Redis::start("");
    let proxy = FaultyProxy::to(redis.port);
    let replica = Replica::ready(&proxy.url(), "");
    let answer = replica.solved_puzzle();
    proxy.inject(":i:", Fault::CutCommand);
    replica.assert_unavailable("/answer", &answer);
}

#[test]
fn an_idempotency_key_recovers_a_lost_verdict() {
    let redis = Redis::start("");
    let proxy = FaultyProxy::to(redis.port);
    let replica = Replica::ready(&proxy.url(), "");
    replica.assert_serves();
    let id = replica.id();
    let key = &"1".repeat(32);
    proxy.inject(":i:", Fault::CutReply);
    assert_eq!(replica.verify_with_key(&id, key).status, 503);
    replica.until_ready();
    assert_eq!(replica.verdict(&id), "timeout-or-duplicate");
    assert_eq!(replica.verify_with_key(&id, key).verdict(), "success");
}

#[test]
fn the_first_request_after_an_idle_disconnect_succeeds() {
    let redis = Redis::start("");
    let proxy = FaultyProxy::to(redis.port);
    let url = proxy.url() + "/1";
    let replica = Replica::ready(&url, "");
    for losses in 1..=3 {
        let id = replica.id();
        // The request then arrives while the next connection is still being made.
        proxy.inject("SELECT", Fault::Delay(Duration::from_millis(300)));
        assert!(redis.ask::<u32>(&["CLIENT", "KILL", "TYPE", "normal"]) > 0);
        replica.0.wait_for("lost the connection", losses);
        assert_eq!(replica.verdict(&id), "success");
    }
}

#[test]
fn a_server_that_turns_read_only_is_not_ready() {
    let (redis, other) = (Redis::start(""), Redis::start("repl-diskless-sync-delay 0"));
    let replica = Replica::ready(&redis.url(), "");
    let (answer, id) = (replica.solved_puzzle(), replica.id());
    redis.ask::<()>(&["REPLICAOF", "127.0.0.1", &other.port.to_string()]);
    wait_until("it has lost its keys", || {
        redis.ask::<u64>(&["DBSIZE"]) == 0
    });
    replica.assert_unavailable("/answer", &answer);
    replica.assert_unusable("read only replica");
    replica.assert_down(&answer, &id);
    redis.ask::<()>(&["REPLICAOF", "NO", "ONE"]);
    replica.until_ready();
    replica.assert_serves();
}
