//! The console across replicas.

use serde_json::{Value, json};
use test_support::{CONSOLE_TOKEN, Cluster, Fault, FaultyProxy, Redis, wait_until};

use crate::replica::Replica;

fn replica(url: &str, settings: &str) -> Replica {
    Replica::ready(
        url,
        &format!("console_token = '{CONSOLE_TOKEN}'\ntrusted_proxies = '127.0.0.1'\n{settings}"),
    )
}

fn ask(replica: &Replica, visitor: &str) -> test_support::Reply {
    replica
        .0
        .post_from(visitor, "/challenge", &json!({ "method": "work" }))
}

fn funnel(replica: &Replica) -> Value {
    let summary = replica.0.read_console("summary?site=first");
    json!(["challenges", "passed", "verified", "refused"].map(|name| &summary[name]))
}

/// Also for replicas whose clocks differ.
pub fn assert_shared(one: &Replica, other: &Replica) {
    // Each read writes what that replica has counted.
    let [_, before] = [other, one].map(funnel);
    let (kept, key) = (
        other.id_for(&one.solved_puzzle()),
        &uuid::Uuid::max().to_string(),
    );
    for replica in [one, other] {
        assert_eq!(replica.verify_with_key(&kept, key).verdict(), "success");
    }
    assert_eq!(ask(other, "203.0.113.7").status, 200);
    let block = one
        .0
        .console(
            "POST blocks",
            &json!({ "network": "203.0.113.0/24", "seconds": 60 }),
        )
        .ok();
    let refused = ask(other, "203.0.113.7");
    assert_eq!(refused.error(), "403 blocked");
    let end = format!("DELETE blocks/{}", block["id"].as_str().unwrap());
    other.0.console(&end, &json!(null)).ok();
    assert_eq!(ask(one, "203.0.113.7").status, 200);

    // Nobody reads the other's console here, so it writes by itself.
    let added = [3, 1, 1, 1].into_iter().enumerate();
    let expected = Value::from_iter(added.map(|(at, count)| before[at].as_u64().unwrap() + count));
    wait_until("the figures are complete", || funnel(one) == expected);
    assert_eq!(funnel(other), expected);
    let path = format!(
        "events?ref={}",
        refused.json()["error"]["ref"].as_str().unwrap()
    );
    assert_eq!(one.0.read_console(&path)["events"][0]["reason"], "blocked");
}

#[test]
fn replicas_share_figures_events_and_blocks() {
    let redis = Redis::start("");
    assert_shared(&replica(&redis.url(), ""), &replica(&redis.url(), ""));
    let keys: Vec<String> = redis.ask(&["KEYS", "*:d:*"]);
    assert!(
        keys.len() > 8
            && keys
                .iter()
                .all(|key| (redis.ask::<i64>(&["PTTL", key]) == -1) == key.ends_with("service-key"))
    );
}

#[test]
fn a_replica_without_a_console_obeys_it() {
    let redis = Redis::start("");
    let console = replica(&redis.url(), "");
    let plain = Replica::ready(&redis.url(), "trusted_proxies = '127.0.0.1'");
    let open = ask(&plain, "203.0.113.7").ok();
    let block = json!({ "network": "203.0.113.7", "seconds": 60 });
    console.0.console("POST blocks", &block).ok();
    assert_eq!(ask(&plain, "203.0.113.7").error(), "403 blocked");
    let answer = json!({ "token": open["token"], "work": vec![0; 8] });
    assert_eq!(plain.post("/answer", &answer).error(), "403 blocked");

    console
        .0
        .console("POST attacks", &json!({ "seconds": 60 }))
        .ok();
    assert!(test_support::seconds_of_work(&ask(&plain, "203.0.113.8").ok()) > 4.0);
}

#[test]
fn a_replica_that_cannot_read_the_blocks_lets_nobody_pass() {
    let redis = Redis::start("");
    let block = json!({ "network": "203.0.113.7", "seconds": 60 });
    replica(&redis.url(), "")
        .0
        .console("POST blocks", &block)
        .ok();
    let keys: Vec<String> = redis.ask(&["KEYS", "*:measures"]);
    let document: Vec<u8> = redis.ask(&["GET", &keys[0]]);
    redis.ask::<()>(&["SETRANGE", &keys[0], "0", "\x7f"]);
    let plain = Replica::ready(&redis.url(), "trusted_proxies = '127.0.0.1'");
    assert_eq!(ask(&plain, "203.0.113.7").error(), "503 unavailable");
    plain.0.wait_for("unknown format version", 1);
    redis.ask::<()>(&[
        "SETRANGE",
        &keys[0],
        "0",
        &char::from(document[0]).to_string(),
    ]);
    assert_eq!(ask(&plain, "203.0.113.7").error(), "403 blocked");
}

#[test]
fn replicas_share_them_on_a_cluster_too() {
    let redis = Cluster::of_one();
    let start = || replica(&redis.url(), "redis.cluster = true");
    assert_shared(&start(), &start());
}

#[test]
fn replicas_that_write_at_once_lose_no_count() {
    let redis = Redis::start("");
    let replicas = [(); 3].map(|()| replica(&redis.url(), "limits.enabled = false"));
    std::thread::scope(|scope| {
        for replica in &replicas {
            scope.spawn(move || {
                for _ in 0..30 {
                    ask(replica, "192.0.2.1").ok();
                    funnel(replica);
                }
            });
        }
    });
    wait_until("all are written", || {
        replicas
            .iter()
            .all(|replica| funnel(replica)[0].as_u64() >= Some(90))
    });
    assert_eq!(
        replicas[0].0.read_console("summary")["networks"][0]["challenges"],
        90
    );
}

#[test]
fn a_batch_whose_reply_is_lost_counts_once() {
    let redis = Redis::start("");
    let proxy = FaultyProxy::to(redis.port);
    let replica = replica(&proxy.url(), "");
    funnel(&replica);
    proxy.inject("write_documents", Fault::CutReply);
    ask(&replica, "192.0.2.1").ok();
    replica.0.console("GET summary", &json!(null));
    replica.0.wait_for("connected to Redis", 2);
    assert_eq!(funnel(&replica)[0], 1);
    assert_eq!(replica.0.read_console("summary")["challenges"], 1);
}

#[test]
fn an_outage_shows_as_a_check_and_its_refusals_are_found_afterwards() {
    let mut redis = Redis::start("");
    let replica = replica(&redis.url(), "");
    redis.kill();
    let refused = ask(&replica, "192.0.2.1");
    assert_eq!(refused.error(), "503 unavailable");
    assert_eq!(
        replica.0.console("GET summary", &json!(null)).error(),
        "503 unavailable"
    );
    assert_eq!(replica.0.failed_checks(), ["store"]);

    redis.restart();
    replica.until_ready();
    let path = format!(
        "events?ref={}",
        refused.json()["error"]["ref"].as_str().unwrap()
    );
    assert_eq!(
        replica.0.read_console(&path)["events"][0]["reason"],
        "store-failed"
    );
    assert_eq!(
        replica.0.read_console("setup")["checks"][0]["level"],
        "warning"
    );
}

#[test]
fn a_replica_puts_back_the_blocks_that_redis_loses_and_not_the_undone_ones() {
    let mut redis = Redis::start("");
    let knowing = replica(&redis.url(), "");
    let block = |network| {
        let request = json!({ "network": network, "seconds": 600 });
        knowing.0.console("POST blocks", &request)
    };
    let end = format!(
        "DELETE blocks/{}",
        block("192.0.2.1").ok()["id"].as_str().unwrap()
    );
    redis.ask::<()>(&["SAVE"]);
    knowing.0.console(&end, &json!(null)).ok();
    block("192.0.2.2").ok();
    redis.kill();
    assert_eq!(block("192.0.2.3").error(), "503 not-saved");
    redis.restart();

    let newcomer = replica(&redis.url(), "");
    wait_until("the blocks are back", || {
        let blocks = newcomer.0.read_console("blocks");
        let networks = blocks["blocks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|block| &block["network"]);
        networks.eq([&json!("192.0.2.2/32"), &json!("192.0.2.3/32")])
    });

    let keys: Vec<String> = redis.ask(&["KEYS", "*:measures"]);
    redis.ask::<()>(&["SET", &keys[0], "\x02\x07"]);
    let copy = format!("{}:damaged", keys[0]);
    wait_until("the damaged document is set aside", || {
        knowing.0.read_console("blocks");
        redis.ask(&["EXISTS", &copy])
    });
    assert_eq!(redis.ask::<String>(&["GET", &copy]), "\x02\x07");
    assert_eq!(ask(&newcomer, "192.0.2.2").status, 403);
    let reports = |replica: &Replica| replica.0.failed_checks().contains(&"damaged-data".into());
    assert!(reports(&knowing) || reports(&newcomer));
}

#[test]
fn an_idle_replica_does_not_keep_reading_its_blocks() {
    let redis = Redis::start("");
    let replica = replica(&redis.url(), "");
    let block = json!({ "network": "192.0.2.1", "seconds": 600 });
    replica.0.console("POST blocks", &block).ok();
    // The upkeep runs every 3 s.
    wait_until("a round of upkeep sends nothing", || {
        let before = redis.figure("total_commands_processed");
        std::thread::sleep(std::time::Duration::from_secs(4));
        redis.figure("total_commands_processed") - before <= 3
    });
}

#[test]
fn a_move_to_redis_takes_blocks_and_figures_along_once() {
    let redis = Redis::start("");
    let block = |replica: &Replica, network| {
        let request = json!({ "network": network, "seconds": 600 });
        replica.0.console("POST blocks", &request).ok()
    };
    let (mut alone, shared) = (replica("memory", ""), replica(&redis.url(), ""));
    for (replica, network) in [(&alone, "10.0.0.1"), (&shared, "10.0.0.2")] {
        ask(replica, "192.0.2.1").ok();
        block(replica, network);
        funnel(replica);
    }
    alone.0.stop();
    let data_dir = format!(
        "data_dir = {:?}",
        alone.0.folder.path().join("sudoku-captcha-data")
    );
    for _ in 0..2 {
        let moved = replica(&redis.url(), &data_dir);
        assert_eq!(funnel(&moved)[0], 2);
        assert_eq!(
            [
                ask(&moved, "10.0.0.1").status,
                ask(&moved, "10.0.0.2").status
            ],
            [403; 2]
        );
        assert!(moved.0.failed_checks().is_empty());
    }
}

#[test]
fn replicas_agree_on_a_key_and_redis_holds_no_address() {
    let redis = Redis::start("");
    let replicas = [(); 2].map(|()| replica(&redis.url(), "limits.no_puzzle_burst = 1"));
    assert_eq!(
        replicas
            .each_ref()
            .map(|replica| ask(replica, "198.51.100.77").status),
        [200, 429]
    );
    let names = |redis: &Redis, pattern| redis.ask::<Vec<String>>(&["KEYS", pattern]);
    let [challenge] = &names(&redis, "*:c:*")[..] else {
        panic!("one challenge was issued");
    };
    let value: Vec<u8> = redis.ask(&["GET", challenge]);
    for address in [&[198, 51, 100, 77][..], b"198.51.100.77"] {
        assert!(!value.windows(address.len()).any(|bytes| bytes == address));
    }
    // Another service has another key, so a bucket's name cannot be worked out from the address.
    let other = Redis::start("");
    ask(
        &replica(&other.url(), "limits.no_puzzle_burst = 1"),
        "198.51.100.77",
    )
    .ok();
    let (ours, theirs) = (names(&redis, "*:m:*"), names(&other, "*:m:*"));
    assert!(
        ours.len() == 4 && ours.iter().all(|name| !theirs.contains(name)),
        "{ours:?}"
    );
}

#[test]
fn a_failed_reload_shows_on_the_other_replica() {
    let redis = Redis::start("");
    let (one, other) = (replica(&redis.url(), ""), replica(&redis.url(), ""));
    one.0.reload("max_live = 0");
    // To read a replica's console makes it write what it knows.
    one.0.failed_checks();
    assert_eq!(other.0.failed_checks(), ["failed-reload"]);
}
