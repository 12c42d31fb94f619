//! What 99ea16b stored keeps opening. tests/stored/README.md describes the fixtures.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};
use test_support::{Connection, Redis, Reply, Server, wait_until};

use crate::faketime;
use crate::replica::PATIENT;
use test_support::recorded::{
    assert_blocks_hold, assert_includes, challenge, config, data_dir, read_json,
};

/// 2099-01-01T10:10:00Z
const RECORDED_AT: u64 = 4_070_945_400;

/// A console's key ends in the number of its period, which becomes the present one.
fn renumbered(key: &str) -> String {
    let (name, _) = key.rsplit_once(':').unwrap();
    let seconds = match name.rsplit(':').next() {
        Some("minute") => 60,
        Some("hour" | "events") => 3600,
        Some("six-hours") => 6 * 3600,
        _ => return key.into(),
    };
    format!("{name}:{}", unix_time() / seconds)
}

fn unix_time() -> u64 {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    now.unwrap().as_secs()
}

fn restore(dump: &str) -> Redis {
    let mut commands = redis::pipe();
    for (key, entry) in read_json(dump).as_object().unwrap() {
        let key = renumbered(key);
        if let Some(value) = entry["value"].as_str() {
            commands.set(&key, BASE64.decode(value).unwrap());
        }
        for (member, score) in entry["members"].as_object().into_iter().flatten() {
            commands.zadd(&key, member, score.as_u64().unwrap());
        }
        commands.pexpire(&key, entry["life"].as_i64().unwrap());
    }
    let redis = Redis::start("");
    let client = redis::Client::open(redis.url()).unwrap();
    let mut connection = client.get_connection().unwrap();
    commands.exec(&mut connection).unwrap();
    redis
}

fn start(redis: &Redis, config: &str) -> Server {
    let store = format!("store = '{}'\n{PATIENT}", redis.url());
    let server = Server::start(&format!("{store}\n{config}"));
    wait_until("the service is ready", || {
        Connection::to(&server.address).get("/readyz").status == 200
    });
    server
}

/// What the clients of the recording held, by name.
fn held(prefix: &str, count: usize) -> Vec<Value> {
    let all = read_json("records-held.json");
    let all = all.as_object().unwrap().iter();
    let named = all.filter(|(name, _)| name.starts_with(prefix));
    let found: Vec<_> = named.map(|(_, value)| value.clone()).collect();
    assert_eq!(found.len(), count, "{prefix}");
    found
}

fn one_held(name: &str) -> Value {
    held(name, 1).remove(0)
}

fn post(server: &Server, path: &str, body: &Value) -> Reply {
    Connection::to(&server.address).post(path, body)
}

fn answer(server: &Server, held: &Value) -> Reply {
    server.post_from(held["client"].as_str().unwrap(), "/answer", &held["answer"])
}

fn assert_verifies_once(server: &Server, held: &Value, id: &Value) -> Value {
    let secret = format!("the secret of the {} site", held["site"].as_str().unwrap());
    let fields = json!({ "secret": secret, "response": id });
    let verdict = post(server, "/verify", &fields).ok();
    let expected = json!({
        "success": true, "hostname": "example.com", "action": "sign-up", "cdata": "a_b",
        "method": held["method"], "rules": held["rules"],
    });
    assert_includes(&verdict, &expected);
    let again = post(server, "/verify", &fields);
    assert_eq!(again.verdict(), "timeout-or-duplicate");
    verdict
}

#[test]
fn each_challenge_takes_its_right_answer_once() {
    let redis = restore("records.json");
    let server = start(&redis, &config(""));
    for held in held("challenge/", 9) {
        let id = &answer(&server, &held).ok()["verification_id"];
        assert_eq!(answer(&server, &held).error(), "410 expired");
        assert_verifies_once(&server, &held, id);
    }
    post(&server, "/answer", &one_held("test-key/passing")).ok();
    let failing = post(&server, "/answer", &one_held("test-key/failing"));
    assert_eq!(failing.error(), "422 wrong-answer");
}

#[test]
fn each_challenge_refuses_a_wrong_answer() {
    let redis = restore("records.json");
    let server = start(&redis, &config(""));
    for mut held in held("challenge/", 9) {
        match held["answer"]["solution"] {
            Value::Null => held["answer"]["work"] = json!([]),
            _ => held["answer"]["solution"] = json!({ "0": 1 }),
        }
        assert_eq!(answer(&server, &held).error(), "422 wrong-answer", "{held}");
    }
}

#[test]
fn each_id_is_live_and_gives_its_verdict_once() {
    let redis = restore("records.json");
    let server = start(&redis, &config(""));
    for held in held("id/", 5) {
        let status = server.post("/status", &json!({ "verification_id": held["id"] }));
        assert_eq!(status["live"], true, "{held}");
        let verdict = assert_verifies_once(&server, &held, &held["id"]);
        let solved = verdict["challenge_ts"].as_str().unwrap();
        assert!(solved.starts_with("2099-01-01T10:10:"), "{solved}");
    }
}

#[test]
fn an_id_outlives_restarts_of_the_service_and_none_of_redis() {
    for is_saved_before_the_upgrade in [true, false] {
        let mut redis = restore("records.json");
        if !is_saved_before_the_upgrade {
            drop(start(&redis, &config("")));
        }
        redis.ask::<()>(&["SAVE"]);
        let held = &held("id/", 5)[0];
        assert_verifies_once(&start(&redis, &config("")), held, &held["id"]);
        for _ in 0..2 {
            redis.kill();
            redis.restart();
            assert!(redis.ask::<Vec<String>>(&["KEYS", "*:i:*"]).len() >= 5);
            // The second replica finds a Redis that the first has used.
            for server in [(); 2].map(|()| start(&redis, &config(""))) {
                let status = server.post("/status", &json!({ "verification_id": held["id"] }));
                assert_eq!(status["live"], false);
            }
        }
    }
}

#[test]
fn a_standby_that_missed_the_upgrade_revives_no_id() {
    let master = restore("records.json");
    master.ask::<()>(&["CONFIG", "SET", "repl-diskless-sync-delay", "0"]);
    let standby = Redis::start(&format!("replicaof 127.0.0.1 {}", master.port));
    wait_until("the standby has the records", || {
        standby.try_ask::<u64>(&["DBSIZE"]).unwrap_or(0) > 0
    });
    master.ask::<()>(&["SET", "replicated", "1"]);
    crate::lost_writes::cut_off(&standby, &master);
    let held = &held("id/", 5)[0];
    assert_verifies_once(&start(&master, &config("")), held, &held["id"]);
    standby.ask::<()>(&["REPLICAOF", "NO", "ONE"]);
    let status =
        start(&standby, &config("")).post("/status", &json!({ "verification_id": held["id"] }));
    assert_eq!(status["live"], false);
}

#[test]
fn a_spent_id_passes_only_with_its_idempotency_key() {
    let redis = restore("records.json");
    let server = start(&redis, &config(""));
    let (retried, spent) = (one_held("retried-id"), one_held("spent-id"));
    let key = retried["idempotency_key"].as_str().unwrap();
    let verify = |held: &Value, key| {
        let id = held["id"].as_str().unwrap();
        server.verify_with_key("the secret of the sudoku site", id, key)
    };
    let other_key = "0b9f6d0e-3c55-4a0f-8f0b-2f4f4a1f9c77";
    for (held, key) in [
        (&retried, None),
        (&retried, Some(other_key)),
        (&spent, Some(key)),
    ] {
        assert_eq!(verify(held, key).verdict(), "timeout-or-duplicate");
    }
    let verdict = verify(&retried, Some(key)).ok();
    assert_eq!(verdict["challenge_ts"], retried["challenge_ts"]);
}

#[test]
fn each_receipt_is_traded_once_and_has_its_passes_left() {
    let redis = restore("records.json");
    // With less work, any numbers count as a proof.
    let server = start(
        &redis,
        &config("").replace("base_work = 0.01", "base_work = 0.001"),
    );
    let trade = |held: &Value, receipt: &Value| {
        let body = json!({ "method": "silent", "receipt": receipt });
        challenge(&server, held["client"].as_str().unwrap(), body)
    };
    for held in held("receipt/", 2) {
        let (mut receipt, mut passes) = (held["receipt"].clone(), 0);
        while receipt.is_string() {
            let token = &trade(&held, &receipt).ok()["token"];
            let answer = json!({ "token": token, "work": vec![0; 8] });
            let client = held["client"].as_str().unwrap();
            receipt = server.post_from(client, "/answer", &answer).ok()["receipt"].take();
            passes += 1;
        }
        assert_eq!(held["passes"], passes);
        assert_eq!(trade(&held, &held["receipt"]).status, 409);
    }
    let spent = one_held("spent-receipt");
    assert_eq!(trade(&spent, &spent["receipt"]).status, 409);
}

/// Those buckets were named without the service's key.
#[test]
fn the_clients_buckets_start_afresh() {
    let redis = restore("records.json");
    let server = start(&redis, &config(""));
    challenge(&server, "192.0.2.1", json!({ "sitekey": "limited" })).ok();
}

#[test]
fn the_quota_of_silent_passes_is_still_spent() {
    let redis = restore("records.json");
    let server = start(&redis, &config(""));
    answer(&server, &one_held("challenge/calm")).ok();
    let silent = json!({ "sitekey": "managed", "method": "silent" });
    assert_eq!(challenge(&server, "198.18.5.1", silent.clone()).status, 409);
    redis.age(2 * 3_600_000);
    challenge(&server, "198.18.5.1", silent).ok();
}

#[test]
fn the_indexes_still_bound_a_sites_challenges() {
    let redis = restore("records.json");
    let server = start(&redis, &config("max_live = 1"));
    challenge(&server, "198.18.5.1", json!({ "sitekey": "match" })).ok();
    assert_eq!(answer(&server, &one_held("challenge/match")).status, 410);
    answer(&server, &one_held("challenge/sudoku6")).ok();
}

fn assert_history_is_whole(server: &Server, listed: &Value) {
    let figures = json!({
        "started": 4, "challenges": 4, "passed": 3, "verified": 2, "refused": 3, "gave_up": 1,
        "first_try": { "answered": 2, "right": 1 },
        "solve_seconds": { "count": 1 },
        "routes": [
            { "route": "puzzle", "challenges": 2, "passed": 1, "verified": 1 },
            { "route": "silent", "challenges": 0 },
            { "route": "remembered", "passed": 1, "verified": 1 },
            { "route": "work", "passed": 1, "verified": 0 },
        ],
        "actions": [{ "action": "sign-up", "challenges": 4, "passed": 3 }],
        "refusals": [
            { "reason": "wrong-solution", "count": 1 },
            { "reason": "blocked", "count": 1 },
            { "reason": "origin-not-allowed", "count": 1 },
        ],
        "rules": [{ "rule": "watched", "count": 1 }],
        "networks": [
            { "network": "198.19.5.0/24", "challenges": 3, "passed": 2, "refused": 1 },
            { "network": "198.18.100.0/24", "passed": 1 },
            { "network": "198.18.3.0/24", "refused": 1 },
            { "network": "192.0.2.0/24", "refused": 1 },
        ],
        "asns": [{ "network": "AS64500", "challenges": 3 }],
        "countries": [{ "network": "NL", "challenges": 3 }],
    });
    let totals = json!({ "started": 5, "passed": 4, "verified": 3, "refused": 4 });
    for window in ["1h", "24h", "7d"] {
        let summary = |site| server.read_console(&format!("summary?window={window}{site}"));
        assert_includes(&summary("&site=sudoku"), &figures);
        assert_includes(&summary(""), &totals);
    }
    assert_includes(&server.read_console("events")["events"], &listed["events"]);
    for event in listed["events"].as_array().unwrap() {
        let found = server.read_console(&format!("events?ref={}", event["ref"].as_str().unwrap()));
        assert_includes(&found["events"], &json!([event]));
    }
    let setup = server.read_console("setup?site=sudoku");
    let last_used = setup["site"]["secrets"][0]["last_used"].as_str().unwrap();
    assert!(last_used.starts_with("2099-01-01T10:10:"), "{setup}");
}

#[test]
fn the_consoles_documents_have_their_history_and_blocks() {
    let (redis, listed) = (
        restore("documents.json"),
        read_json("documents-listed.json"),
    );
    let server = start(&redis, &config(""));
    assert_history_is_whole(&server, &listed);
    assert_blocks_hold(&server, &listed);
}

#[test]
fn the_consoles_file_has_its_history() {
    let five_minutes_later = (RECORDED_AT + 300 - unix_time()).cast_signed();
    let (_folder, config) = data_dir();
    // The second start reads whatever the first one made of the file.
    for _ in 0..2 {
        let mut server = faketime::launch(five_minutes_later, &config);
        assert_history_is_whole(&server, &read_json("console-listed.json"));
        server.stop();
    }
}
