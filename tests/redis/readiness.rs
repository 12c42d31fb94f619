//! `/readyz` fails, and the log says why, whenever Redis would fail a visitor.

use serde_json::json;
use test_support::Redis;

use crate::replica::Replica;

/// The first release's docs gave these, and `+getdel`, which Redis 6.0 lacks.
const RELEASED_RIGHTS: [&str; 6] = ["get", "set", "setrange", "del", "evalsha", "script|load"];
const INDEX_RIGHTS: [&str; 8] = [
    "time", "pttl", "pexpire", "zadd", "zrem", "zcard", "zscore", "zrange",
];

/// A server, and the URL of a user with just these rights.
fn with_rights<'a>(rights: impl IntoIterator<Item = &'a str>) -> (Redis, String) {
    let rights: String = rights
        .into_iter()
        .map(|right| format!(" +{right}"))
        .collect();
    let redis = Redis::start(&format!(
        "user captcha on >PASSWORD ~sudoku-captcha:*{rights}"
    ));
    let url = redis.url().replace("//", "//captcha:PASSWORD@");
    (redis, url)
}

fn without(missing: &str) -> (Redis, String) {
    let all = RELEASED_RIGHTS.into_iter().chain(INDEX_RIGHTS);
    with_rights(all.filter(|&right| right != missing))
}

#[test]
fn a_full_redis_is_not_ready_but_redeems_ids() {
    let redis = Redis::start("");
    let replica = Replica::ready(&redis.url(), "");
    let id = replica.id();
    redis.ask::<()>(&["CONFIG", "SET", "maxmemory", "1"]);
    replica.assert_unavailable("/challenge", &json!({}));
    replica.assert_unusable("it is full");
    Replica::start(&redis.url(), "").assert_unusable("it is full");
    assert_eq!(replica.verdict(&id), "success");

    redis.ask::<()>(&["CONFIG", "SET", "maxmemory", "0"]);
    replica.until_ready();
    replica.assert_serves();
}

#[test]
fn a_master_that_waits_for_a_standby_is_not_ready() {
    let redis = Redis::start("min-replicas-to-write 1");
    Replica::start(&redis.url(), "").assert_unusable("NOREPLICAS");
}

#[test]
fn each_missing_right_is_named() {
    for missing in RELEASED_RIGHTS {
        let (_redis, url) = without(missing);
        let cause = match missing {
            "get" | "setrange" | "del" => format!("{} failed", missing.to_uppercase()),
            _ => format!("'{}", missing.split('|').next().unwrap()),
        };
        Replica::start(&url, "").assert_unusable(&cause);
    }
    for missing in INDEX_RIGHTS {
        let (_redis, url) = without(missing);
        let replica = Replica::ready(&url, "");
        replica
            .0
            .wait_for(&format!("{} failed", missing.to_uppercase()), 1);
        replica.assert_serves();
    }
}

#[test]
fn a_right_that_is_taken_away_shows_after_the_first_failure() {
    let (redis, url) = without("");
    let replica = Replica::ready(&url, "");
    let answer = replica.solved_puzzle();
    redis.ask::<()>(&["ACL", "SETUSER", "captcha", "-del"]);
    replica.assert_unavailable("/answer", &answer);
    replica.assert_unusable("DEL failed");
    redis.ask::<()>(&["ACL", "SETUSER", "captcha", "+del"]);
    replica.until_ready();
    assert_eq!(replica.verdict(&replica.id_for(&answer)), "success");
}

#[test]
fn a_user_from_the_released_docs_is_served_with_a_warning() {
    let (redis, url) = with_rights(RELEASED_RIGHTS);
    let burst = "limits.burst = 3\nlimits.per_hour = 1";
    let (limited, full) = (
        Replica::ready(&url, burst),
        Replica::ready(&redis.url(), burst),
    );
    limited.0.wait_for("do not bound this Redis", 1);
    for (one, other) in [(&limited, &full), (&full, &limited)] {
        let (kept, key) = (other.id_for(&one.solved_puzzle()), &"1".repeat(32));
        assert_eq!(one.verify_with_key(&kept, key).verdict(), "success");
    }
    limited.assert_serves();
    for replica in [limited, full] {
        assert_eq!(
            replica.post("/challenge", &json!({})).error(),
            "429 rate-limited"
        );
    }
}

#[test]
fn a_probe_costs_no_command() {
    let redis = Redis::start("");
    let replica = Replica::ready(&redis.url(), "");
    let before = redis.figure("total_commands_processed");
    assert!((0..200).all(|_| replica.status("/readyz") == 200));
    // The rest are this test's own, the advice at start, and perhaps a heartbeat.
    assert!(redis.figure("total_commands_processed") - before < 20);
}
