//! No-puzzle requests cost their sender nothing. A flood of them stays within the bounds.

use std::net::Ipv4Addr;

use serde_json::{Value, json};
use test_support::{Connection, OTHER_SECRET, Redis, Reply, SECRET, right_answer};

use crate::replica::Replica;

/// `scale` is the number of requests between two steps of a visitor.
fn settings(scale: u32) -> String {
    format!(
        "trusted_proxies = ['127.0.0.1']\nredis.timeout = 60\nmax_live = {}\nmax_ids = 100\nmax_meters = {}",
        scale * 5 / 4,
        scale * 2
    )
}

/// Sends each request from an address of its own.
struct Crowd {
    connection: Connection,
    last_address: u32,
}

impl Crowd {
    fn at(replica: &Replica) -> Self {
        Self {
            connection: Connection::to(&replica.0.address),
            last_address: Ipv4Addr::new(198, 18, 0, 0).into(),
        }
    }

    fn challenge(&mut self, body: &Value) -> Reply {
        self.last_address += 1;
        self.challenge_again(self.last_address, body)
    }

    fn challenge_again(&mut self, address: u32, body: &Value) -> Reply {
        let header = format!("\r\nX-Forwarded-For: {}\r\n", Ipv4Addr::from(address));
        let request = Connection::post_request("/challenge", body);
        self.connection.ask(request.replacen("\r\n", &header, 1))
    }

    fn flood(&mut self, requests: u32) {
        let body = json!({ "method": "work", "cdata": "x".repeat(255) });
        (0..requests).for_each(|_| drop(self.challenge(&body).ok()));
    }
}

/// How many flows pass on the flooded site and on another, with `scale` requests between their steps.
/// The flows overlap, so that they share the flood.
fn surviving_flows(redis: &Redis, scale: u32, flows: usize) -> [usize; 2] {
    let replica = Replica::ready(&redis.url(), &settings(scale));
    let mut crowd = Crowd::at(&replica);
    let sites = [("first", SECRET), ("other", OTHER_SECRET)];
    let (mut answers, mut ids, mut passed) = ([None, None], [None, None], [0, 0]);
    for round in 0..flows + 2 {
        for (site, (sitekey, secret)) in sites.into_iter().enumerate() {
            if let Some(id) = ids[site].take() {
                let verdict = replica.post("/verify", &json!({ "secret": secret, "response": id }));
                passed[site] += usize::from(verdict.verdict() == "success");
            }
            if let Some(answer) = answers[site].take() {
                ids[site] = replica
                    .post("/answer", &answer)
                    .json()
                    .get("verification_id")
                    .cloned();
            }
            if round < flows {
                let challenge = crowd.challenge(&json!({ "sitekey": sitekey })).ok();
                answers[site] = Some(right_answer(&challenge));
            }
        }
        crowd.flood(scale);
    }
    passed
}

#[test]
fn honest_flows_survive_and_redis_holds_no_more_than_the_bounds() {
    let redis = Redis::start("");
    assert_eq!(surviving_flows(&redis, 200, 5), [5, 5]);
    let count = |pattern| redis.ask::<Vec<String>>(&["KEYS", pattern]).len();
    assert_eq!(count("*:c:*"), 250);
    // Each site's own meter comes on top.
    assert!((400..=402).contains(&count("*:m:*")));
}

#[test]
#[ignore = "takes minutes: tests/redis/run --ignored runs it"]
fn all_of_100_flows_survive_in_8_mb() {
    let redis = Redis::start("maxmemory 8mb\nmaxmemory-policy volatile-ttl");
    let passed = surviving_flows(&redis, 2000, 100);
    let [evicted, used] = ["evicted_keys", "used_memory"].map(|name| redis.figure(name));
    assert_eq!((passed, evicted), ([100, 100], 0), "in {used} bytes");
}

#[test]
fn a_flood_pushes_out_only_its_own_sites_oldest_challenges() {
    let redis = Redis::start("");
    // One pass then gives the no-puzzle route a wait, for up to an hour.
    let surge = "limits.no_puzzle_site_per_hour = 1";
    let replica = Replica::ready(&redis.url(), &format!("{}\n{surge}", settings(100)));
    let (mut crowd, work) = (Crowd::at(&replica), json!({ "method": "work" }));
    let id = replica.id_for(&replica.solved_work());
    let oldest = replica.solved_puzzle();
    let elsewhere = right_answer(&crowd.challenge(&json!({ "sitekey": "other" })).ok());
    let limited = Ipv4Addr::new(192, 0, 2, 1).into();
    (0..5).for_each(|_| drop(crowd.challenge_again(limited, &work).ok()));

    crowd.flood(1000);
    assert_eq!(replica.verdict(&id), "success");
    replica.id_for(&elsewhere);
    assert_eq!(
        crowd.challenge_again(limited, &work).error(),
        "429 rate-limited"
    );
    assert!(crowd.challenge(&work).ok()["wait"].as_u64() > Some(0));
    assert_eq!(replica.post("/answer", &oldest).error(), "410 expired");
}

#[test]
fn the_rule_for_maxmemory_covers_the_largest_entries() {
    let redis = Redis::start("");
    let bounds =
        "max_live = 1000\nmax_meters = 3000\nredis.timeout = 60\ntrusted_proxies = ['127.0.0.1']";
    let replica = Replica::ready(&redis.url(), bounds);
    let hostname = format!(
        "{}.xn--bcher-kva.example",
        vec!["a".repeat(57); 4].join(".")
    );
    let body = json!({ "method": "work", "action": "a".repeat(32), "cdata": "x".repeat(255) });
    let mut connection = Connection::to(&replica.0.address);
    for n in 0..1100_u32 {
        let address = Ipv4Addr::from(0xc612_0000 + n);
        let headers = format!("\r\nOrigin: https://{hostname}\r\nX-Forwarded-For: {address}\r\n");
        let request = Connection::post_request("/challenge", &body);
        connection.ask(request.replacen("\r\n", &headers, 1)).ok();
    }
    for (pattern, count, rule) in [("*:v1:c*", 1000, 1100), ("*:v1:m*", 3000, 400)] {
        let before = redis.figure("used_memory");
        let script = "redis.call('DEL', unpack(redis.call('KEYS', ARGV[1])))";
        redis.ask::<()>(&["EVAL", script, "0", pattern]);
        let each = (before - redis.figure("used_memory")) / count;
        println!("{pattern}: {each} bytes each");
        assert!((rule / 2..=rule).contains(&each));
    }
}
