//! No-puzzle requests cost their sender nothing. A flood of them stays within the bounds.

use std::net::Ipv4Addr;

use serde_json::{Value, json};
use test_support::{Connection, OTHER_SECRET, Redis, Reply, SECRET, right_answer};

use crate::replica::Replica;

fn settings(max_live: u32, max_meters: u32) -> String {
    format!("trusted_proxies = ['127.0.0.1']\nmax_live = {max_live}\nmax_meters = {max_meters}")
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
        self.connection.ask(request_from(address, body))
    }

    /// `requests` is a multiple of 100, which is how many are pipelined.
    fn flood(&mut self, requests: u32) {
        let body = json!({ "method": "work", "cdata": "x".repeat(255) });
        for _ in 0..requests / 100 {
            let batch = (1..=100).map(|n| request_from(self.last_address + n, &body));
            self.connection.send(batch.collect::<String>()).unwrap();
            self.last_address += 100;
            (0..100).for_each(|_| drop(self.connection.reply().unwrap().ok()));
        }
    }
}

fn request_from(address: u32, body: &Value) -> String {
    Connection::post_request_from(Ipv4Addr::from(address), "/challenge", body)
}

/// The visitors go in two groups, a step apart, so that they share the flood.
#[test]
fn in_8_mb_100_flows_a_site_survive_2000_requests_between_their_steps() {
    let redis = Redis::start("maxmemory 8mb\nmaxmemory-policy volatile-ttl");
    let replica = Replica::ready(&redis.url(), &settings(2500, 4000));
    let mut crowd = Crowd::at(&replica);
    let sites = [("first", SECRET), ("other", OTHER_SECRET)];
    let (mut answers, mut ids, mut passed) = (Vec::new(), Vec::new(), [0, 0]);
    // Without bounds, this fills Redis.
    crowd.flood(6000);
    for newcomers in [50, 50, 0, 0] {
        crowd.flood(2000);
        for (site, id) in ids.drain(..) {
            let (_, secret) = sites[site];
            let reply = replica.post("/verify", &json!({ "secret": secret, "response": id }));
            passed[site] += usize::from(reply.verdict() == "success");
        }
        for (site, answer) in answers.drain(..) {
            let id = replica.post("/answer", &answer).json()["verification_id"].take();
            ids.push((site, id));
        }
        for site in (0..2 * newcomers).map(|visitor| visitor % 2) {
            let challenge = crowd.challenge(&json!({ "sitekey": sites[site].0 })).ok();
            answers.push((site, right_answer(&challenge)));
        }
    }
    assert_eq!((passed, redis.figure("evicted_keys")), ([100, 100], 0));
    let count = |pattern| redis.ask::<Vec<String>>(&["KEYS", pattern]).len();
    assert_eq!(count("*:c:*"), 2500);
    // Each site's own meter comes on top.
    assert!((4000..=4002).contains(&count("*:m:*")));
}

#[test]
fn with_default_bounds_a_flood_fills_no_redis_and_spares_the_other_site() {
    for policy in ["noeviction", "volatile-lru"] {
        let redis = Redis::start(&format!("maxmemory 2mb\nmaxmemory-policy {policy}"));
        let replica = Replica::ready(&redis.url(), "trusted_proxies = ['127.0.0.1']");
        let (mut crowd, other) = (Crowd::at(&replica), json!({ "sitekey": "other" }));
        let (id, earlier) = (replica.id(), right_answer(&crowd.challenge(&other).ok()));
        let limited = Ipv4Addr::new(192, 0, 2, 1).into();
        let ask_as_limited = |crowd: &mut Crowd| {
            crowd
                .challenge_again(limited, &json!({ "method": "work" }))
                .status
        };
        while ask_as_limited(&mut crowd) == 200 {}

        // These would take more than is free. Each must get its challenge.
        crowd.flood(1500);
        let later = [(); 20].map(|()| right_answer(&crowd.challenge(&other).ok()));
        for answer in later.iter().chain([&earlier]) {
            replica.id_for(answer);
        }
        assert_eq!(replica.verdict(&id), "success");
        assert_eq!(ask_as_limited(&mut crowd), 429);
        assert_eq!(redis.figure("evicted_keys"), 0, "{policy}");
    }
}

#[test]
fn a_flood_pushes_out_only_its_own_sites_oldest_challenges() {
    let redis = Redis::start("");
    // One pass then gives the no-puzzle route a wait, for up to an hour.
    let surge = "limits.no_puzzle_site_per_hour = 1";
    let replica = Replica::ready(&redis.url(), &format!("{}\n{surge}", settings(100, 200)));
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
    let replica = Replica::ready(&redis.url(), &settings(1000, 3000));
    let hostname = format!(
        "{}.xn--bcher-kva.example",
        vec!["a".repeat(57); 4].join(".")
    );
    let body = json!({ "method": "work", "action": "a".repeat(32), "cdata": "x".repeat(255) });
    let mut connection = Connection::to(&replica.0.address);
    for n in 0..1100_u32 {
        let origin = format!("\r\nOrigin: https://{hostname}\r\n");
        let request = request_from(0xc612_0000 + n, &body);
        connection.ask(request.replacen("\r\n", &origin, 1)).ok();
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
