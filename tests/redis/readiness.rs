//! `/readyz` fails, and the log says why, whenever Redis would fail a visitor.

use serde_json::json;
use test_support::{Redis, wait_until};

use crate::replica::{Replica, documented_user};

/// A server, and the URL of the user in the docs, who lacks this right.
fn without(missing: &str) -> (Redis, String) {
    let user = documented_user().split(' ').filter(|&word| word != missing);
    let redis = Redis::start(&Vec::from_iter(user).join(" "));
    let url = redis.url().replace("//", "//captcha:PASSWORD@");
    (redis, url)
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
    // `+select` is needed only for a database other than 0, and the service can do without `+info`.
    let optional = ["+select", "+info"];
    let words = documented_user().split(' ');
    let rights =
        Vec::from_iter(words.filter(|&word| word.starts_with('+') && !optional.contains(&word)));
    assert_eq!(rights.len(), 14);
    for missing in rights {
        let (_redis, url) = without(missing);
        let cause = match missing[1..].split('|').next().unwrap() {
            command @ ("set" | "evalsha" | "script") => format!("'{command}"),
            in_script => format!("{} failed", in_script.to_uppercase()),
        };
        Replica::start(&url, "").assert_unusable(&cause);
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
fn a_probe_costs_no_command() {
    let redis = Redis::start("");
    let replica = Replica::ready(&redis.url(), "");
    // The rest are this test's own. A round during which the service checks Redis is repeated.
    wait_until("200 probes cost next to nothing", || {
        let before = redis.figure("total_commands_processed");
        assert!((0..200).all(|_| replica.status("/readyz") == 200));
        redis.figure("total_commands_processed") - before < 20
    });
}
