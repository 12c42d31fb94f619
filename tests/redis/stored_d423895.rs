//! What the release d423895 stored keeps opening. tests/stored/README.md describes the fixtures.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};
use test_support::{Connection, Redis, Reply, Server, seconds_of_work, wait_until};

use crate::replica::PATIENT;

const CONFIG: &str = include_str!("../stored/fixtures/d423895/redis/config.toml");
const DUMPS: &str = include_str!("../stored/fixtures/d423895/redis/dumps.json");
const SECRET: &str = "the secret of the sudoku site";
const DAY: u64 = 86_400_000;

/// The two clients of the recording.
const IPV4: &str = "192.0.2.1";
const IPV6: &str = "2001:db8:1:1::1";

fn start_ready(settings: &str) -> Server {
    let server = Server::start(&format!("{settings}\n{PATIENT}\n{CONFIG}"));
    wait_until("the service is ready", || {
        Connection::to(&server.address).get("/readyz").status == 200
    });
    server
}

/// Today's binary on a Redis that holds the release's values.
struct Upgraded {
    server: Server,
    redis: Redis,
}

impl Upgraded {
    fn start() -> Self {
        let redis = Redis::start("");
        let server = start_ready(&format!("store = '{}'", redis.url()));
        Self { server, redis }
    }

    fn restore(&self, name: &str) -> Value {
        self.restore_aged(name, 0)
    }

    /// Makes a dump all that Redis holds, and returns it. Each value's deadline is moved, as if the
    /// dump were `age` milliseconds old; no other byte changes.
    fn restore_aged(&self, name: &str, age: u64) -> Value {
        let dump = serde_json::from_str::<Value>(DUMPS).unwrap()[name].take();
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
        let dumped_at = dump["dumped_at"].as_u64().unwrap();
        let moved = |deadline: u64| deadline - dumped_at + now.as_millis() as u64 - age;
        let mut commands = redis::pipe();
        commands.cmd("FLUSHALL");
        for (key, value) in dump["values"].as_object().unwrap() {
            let value = value.as_str().unwrap();
            let bytes = match value.strip_prefix("1:") {
                Some(empty_at) => format!("1:{}", moved(empty_at.parse().unwrap())).into_bytes(),
                None => {
                    let mut record = BASE64.decode(value).unwrap();
                    let expiry = record[1..].first_chunk_mut().unwrap();
                    *expiry = moved(u64::from_be_bytes(*expiry)).to_be_bytes();
                    record
                }
            };
            commands.pset_ex(key, bytes, DAY);
        }
        let client = redis::Client::open(self.redis.url()).unwrap();
        commands
            .exec(&mut client.get_connection().unwrap())
            .unwrap();
        dump
    }

    fn post(&self, path: &str, body: &Value) -> Reply {
        Connection::to(&self.server.address).post(path, body)
    }

    fn verify(&self, id: &Value, idempotency_key: &Value) -> Reply {
        let (id, key) = (id.as_str().unwrap(), idempotency_key.as_str());
        self.server.verify_with_key(SECRET, id, key)
    }

    fn challenge(&self, client: &str, body: Value) -> Reply {
        self.server.post_from(client, "/challenge", &body)
    }

    fn work_for(&self, client: &str, sitekey: &str) -> f64 {
        seconds_of_work(&self.challenge(client, json!({ "sitekey": sitekey })).ok())
    }
}

#[test]
fn a_stored_challenge_takes_its_right_answer_once() {
    let service = Upgraded::start();
    for (name, secret, method) in [
        ("sudoku", SECRET, "puzzle"),
        ("sudoku6", "the secret of the sudoku6 site", "puzzle"),
        ("match", "the secret of the match site", "puzzle"),
        ("no-puzzle", SECRET, "work"),
        (
            "test-key",
            "0x0000000000000000000000000000000000000001",
            "puzzle",
        ),
    ] {
        let answer = &service.restore(&format!("challenge/{name}"))["answer"];
        let id = &service.post("/answer", answer).ok()["verification_id"];
        assert_eq!(service.post("/answer", answer).error(), "410 expired");
        let verdict = service
            .post("/verify", &json!({ "secret": secret, "response": id }))
            .ok();
        assert_eq!(
            ["hostname", "action", "cdata", "method"].map(|field| verdict[field].as_str()),
            ["example.com", "sign-up", "a_b", method].map(Some),
            "{name}"
        );
    }
}

#[test]
fn a_stored_challenge_refuses_a_wrong_answer_and_heats_its_client() {
    let service = Upgraded::start();
    // The number 3 fits no part of these two challenges, whichever parts are checked.
    for (name, sitekey, client, field, wrong) in [
        ("sudoku", "sudoku", IPV4, "solution", json!({ "0": 1 })),
        ("sudoku", "sudoku", IPV4, "work", json!(vec![3; 8])),
        ("sudoku6", "sudoku6", IPV6, "solution", json!({ "0": 1 })),
        ("match", "match", IPV4, "solution", json!([0])),
        ("no-puzzle", "sudoku", IPV6, "work", json!(vec![3; 8])),
    ] {
        let mut answer = service.restore(&format!("challenge/{name}"))["answer"].take();
        answer[field] = wrong;
        assert_eq!(service.post("/answer", &answer).error(), "422 wrong-answer");
        assert_eq!(service.work_for(client, sitekey), 2.0, "{name}");
    }
    let answer = &service.restore("challenge/failing-test-key")["answer"];
    assert_eq!(service.post("/answer", answer).error(), "422 wrong-answer");
}

#[test]
fn a_stored_id_gives_its_released_verdict_once() {
    let service = Upgraded::start();
    for name in ["id/sudoku", "id/no-puzzle"] {
        let dump = service.restore(name);
        let verdict = service.verify(&dump["id"], &Value::Null).ok();
        for (field, released) in dump["verdict"].as_object().unwrap() {
            assert_eq!(verdict[field], *released, "{name}: {field}");
        }
        let again = service.verify(&dump["id"], &Value::Null);
        assert_eq!(again.verdict(), "timeout-or-duplicate");
    }
}

#[test]
fn a_spent_id_passes_only_with_its_idempotency_key() {
    let service = Upgraded::start();
    let dump = service.restore("id/spent");
    for (key, verdict) in [
        (&Value::Null, "timeout-or-duplicate"),
        (
            &json!("0b9f6d0e-3c55-4a0f-8f0b-2f4f4a1f9c77"),
            "timeout-or-duplicate",
        ),
        (&dump["idempotency_key"], "success"),
    ] {
        assert_eq!(service.verify(&dump["id"], key).verdict(), verdict);
    }
}

#[test]
fn a_stored_deadline_still_counts() {
    let service = Upgraded::start();
    let answer = &service.restore_aged("challenge/sudoku", DAY)["answer"];
    assert_eq!(service.post("/answer", answer).error(), "410 expired");
    let id = &service.restore_aged("id/sudoku", DAY)["id"];
    assert_eq!(
        service.verify(id, &Value::Null).verdict(),
        "timeout-or-duplicate"
    );
    service.restore_aged("meter/passes", DAY);
    assert_eq!(service.work_for(IPV4, "sudoku"), 0.0);
}

#[test]
fn a_sites_stored_passes_raise_the_work() {
    let service = Upgraded::start();
    service.restore("meter/passes");
    assert_eq!(service.work_for("192.0.2.2", "sudoku"), 3.0);
    let challenge = service.challenge("192.0.2.3", json!({ "method": "work" }));
    assert_eq!(challenge.ok()["wait"], 33);
}

#[test]
fn the_urls_login_and_database_and_the_prefix_take_effect() {
    let redis = Redis::start("user captcha on >p@ss/word ~* +@all");
    let url = format!("valkey://captcha:p%40ss%2Fword@127.0.0.1:{}/3", redis.port);
    let server = start_ready(&format!("store = '{url}'\nredis.prefix = 'ours:'"));
    server.post("/challenge", &json!({ "method": "work" }));
    assert!(
        redis
            .ask::<String>(&["CLIENT", "LIST"])
            .contains("user=captcha")
    );
    redis.ask::<()>(&["SWAPDB", "0", "3"]);
    assert_eq!(redis.ask::<Vec<String>>(&["KEYS", "ours:v*:c:*"]).len(), 1);
}

#[test]
fn a_masters_name_keeps_its_case() {
    let master = Redis::start("");
    let sentinel = Redis::sentinel(&format!(
        "sentinel monitor My_Master 127.0.0.1 {} 1",
        master.port
    ));
    let port = sentinel.port;
    let server = start_ready(&format!(
        "store = 'redis://My_Master'\nredis.sentinels = '127.0.0.1:{port}'"
    ));
    server.post("/challenge", &json!({ "method": "work" }));
    assert_eq!(master.ask::<Vec<String>>(&["KEYS", "*:c:*"]).len(), 1);
}
