//! Replicas whose clocks are ten minutes behind and ahead of Redis's. libfaketime sets them, and
//! time passes only in Redis.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::faketime;
use crate::replica::{PATIENT, Replica, verification};
use test_support::{CONSOLE_TOKEN, Redis, SECRET, Server, right_answer};

const SECOND: u64 = 1000;

fn config(redis: &Redis) -> String {
    let site = |key: &str, secret: &str, more: &str| {
        format!(
            "[[site]]\nkey = '{key}'\nsecrets = {secret:?}\nhostnames = 'example.com'\n\
             distortion = 'off'\nwork = 'off'\n{more}\n"
        )
    };
    let managed = "mode = 'managed'\nsilent_per_hour = 1";
    format!(
        "store = '{}'\nchallenge_ttl = 300\nverification_ttl = 120\n{PATIENT}
        console_token = '{CONSOLE_TOKEN}'\ntrusted_proxies = '127.0.0.1'
        [limits]
        no_puzzle_wait = 60\nno_puzzle_burst = 20\nno_puzzle_work = 0.001
        base_work = 0.001\nbusy_work = 0.001\nmax_work = 0.001\ncalm_heat = 19\n{}{}",
        redis.url(),
        site("first", SECRET, "remember = 240"),
        site("managed", "the managed site's secret", managed),
    )
}

fn replica(redis: &Redis, offset_seconds: i64) -> Replica {
    let replica = Replica(faketime::launch(offset_seconds, &config(redis)));
    replica.until_ready();

    let verdict = replica.post("/verify", &verification(&replica.id())).ok();
    let shown = humantime::parse_rfc3339(verdict["challenge_ts"].as_str().unwrap()).unwrap();
    let difference = shown.duration_since(SystemTime::now());
    assert_eq!(difference.is_ok(), offset_seconds > 0);
    assert!(difference.unwrap_or_else(|error| error.duration()) > Duration::from_secs(500));
    replica
}

/// Runs the steps twice, each replica once in each place.
fn both_ways(steps: impl Fn(&Redis, &Replica, &Replica)) {
    let redis = Redis::start("");
    let [behind, ahead] = [-600, 600].map(|offset| replica(&redis, offset));
    for (one, other) in [(&behind, &ahead), (&ahead, &behind)] {
        redis.ask::<()>(&["FLUSHALL"]);
        steps(&redis, one, other);
    }
}

fn free_work(challenge: &Value) -> Value {
    json!({ "token": challenge["token"], "work": vec![0; 8] })
}

#[test]
fn the_console_shows_the_same_on_any_replica() {
    let redis = Redis::start("");
    crate::console::assert_shared(&replica(&redis, -600), &replica(&redis, 600));
}

#[test]
fn a_challenge_lives_as_long_on_any_replica() {
    both_ways(|redis, issuer, checker| {
        let [quick, slow, late] = [(); 3].map(|()| issuer.solved_puzzle());
        checker.id_for(&quick);
        redis.age(270 * SECOND);
        checker.id_for(&slow);
        redis.age(30 * SECOND);
        assert_eq!(checker.post("/answer", &late).error(), "410 expired");
    });
}

#[test]
fn the_wait_is_neither_waived_nor_stretched() {
    both_ways(|redis, issuer, checker| {
        let [hasty, early, patient] = [(); 3].map(|()| issuer.solved_work());
        assert_eq!(checker.post("/answer", &hasty).error(), "422 wrong-answer");
        redis.age(30 * SECOND);
        assert_eq!(checker.post("/answer", &early).error(), "422 wrong-answer");
        redis.age(30 * SECOND);
        assert_eq!(issuer.verdict(&checker.id_for(&patient)), "success");
    });
}

#[test]
fn an_id_and_its_retries_live_as_long_on_any_replica() {
    both_ways(|redis, one, other| {
        let (id, late) = (one.id(), one.id());
        let key = "0b9f6d0e-5c1a-4f0b-9a43-7d2f6c8e1b55";
        assert!(other.is_live(&id));
        let verdict = other.verify_with_key(&id, key).ok();
        assert_eq!(verdict["success"], true);

        redis.age(90 * SECOND);
        for replica in [one, other] {
            assert_eq!(replica.verify_with_key(&id, key).ok(), verdict);
            assert_eq!(replica.verdict(&id), "timeout-or-duplicate");
            assert!(replica.is_live(&late));
        }
        redis.age(30 * SECOND);
        for replica in [one, other] {
            let repeated = replica.verify_with_key(&id, key).verdict();
            assert_eq!(repeated, "timeout-or-duplicate");
            assert!(!replica.is_live(&late));
            assert_eq!(replica.verdict(&late), "timeout-or-duplicate");
        }
    });
}

#[test]
fn receipts_keep_the_first_deadline_from_replica_to_replica() {
    both_ways(|redis, one, other| {
        let ask = |replica: &Replica, pass: &Value| {
            assert!(pass["receipt"].is_string(), "{pass}");
            let request = json!({ "receipt": pass["receipt"] });
            replica.post("/challenge", &request).ok()
        };
        let mut pass = one.post("/answer", &one.solved_puzzle()).ok();
        // Each receipt and each challenge changes clocks in some of these.
        for (issuer, checker) in [(other, other), (other, one), (other, one)] {
            redis.age(35 * SECOND);
            let challenge = ask(issuer, &pass);
            assert_eq!(challenge["kind"], "work");
            redis.age(35 * SECOND);
            pass = checker.post("/answer", &free_work(&challenge)).ok();
        }
        redis.age(31 * SECOND);
        let puzzle = ask(other, &pass);
        assert_eq!(puzzle["kind"], "sudoku");

        // A remembered challenge that is answered after the deadline passes, and earns no receipt.
        let pass = one.post("/answer", &right_answer(&puzzle)).ok();
        let challenge = ask(one, &pass);
        redis.age(241 * SECOND);
        let last = other.post("/answer", &free_work(&challenge)).ok();
        assert_eq!(last.get("receipt"), None);
    });
}

#[test]
fn a_silent_pass_holds_its_slot_for_an_hour_on_any_replica() {
    both_ways(|redis, one, other| {
        let ask = |replica: &Replica| {
            let request = r#"{"sitekey":"managed"}"#;
            let headers = "Origin: https://example.com\r\nUser-Agent: Firefox\r\n";
            let reply = Server::exchange(&replica.0.address, "POST /challenge", headers, request);
            serde_json::from_str::<Value>(&reply).unwrap()
        };
        let silent = ask(one);
        assert_eq!(silent["kind"], "work");
        other.id_for(&free_work(&silent));
        redis.age(3540 * SECOND);
        for replica in [one, other] {
            assert_eq!(ask(replica)["kind"], "sudoku");
        }
        redis.age(121 * SECOND);
        assert_eq!(ask(one)["kind"], "work");
    });
}
