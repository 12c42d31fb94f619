use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use test_support::{Cluster, Fault, FaultyProxy, Redis};

use uuid::Uuid;

use super::*;
use crate::clock::{HOUR, MINUTE, Millis};
use crate::digest::Digest;
use crate::site_id::SiteId;
use crate::store::live::conformance::{self, BOUNDS, in_minutes, increment, key, record};
use crate::store::{
    Document, Documents, Hold, Increment, MailboxPass, Overflow, Record, Result, Store,
};

fn address(port: u16) -> Address {
    let host = "127.0.0.1".into();
    Address { host, port }
}

fn settings(port: u16) -> Settings {
    Settings::new(Server::Direct(address(port)))
}

fn name(letter: char, key: Digest) -> String {
    format!("sudoku-captcha:v1:{letter}:{key}")
}

fn open_with(settings: Settings) -> RedisStore {
    RedisStore::open(&settings, BOUNDS, 1)
}

fn open_with_long_timeout(settings: Settings) -> RedisStore {
    open_with(Settings {
        timeout: Duration::from_secs(60),
        ..settings
    })
}

fn open(redis: &Redis) -> RedisStore {
    open_with_long_timeout(settings(redis.port))
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn conforms() {
    let redis = Redis::start("");
    conformance::run(Arc::new(open(&redis)), &|millis| redis.age(millis)).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn a_cluster_conforms() {
    let Cluster { masters } = &Cluster::start();
    let server = Server::Cluster(vec![address(masters[0].port)]);
    let store = Arc::new(open_with_long_timeout(Settings::new(server)));
    conformance::run(store, &|millis| {
        masters.iter().for_each(|master| master.age(millis))
    })
    .await;
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn replicas_need_not_agree_on_the_time() {
    const NOW: Millis = 1000 * HOUR;
    for other in [NOW - HOUR, NOW + HOUR] {
        let redis = Redis::start("");
        let store = open(&redis);
        let limit = [increment(1, 3, 3, Overflow::Reject)];
        let fill = async |now| in_minutes(store.fill_buckets(&limit, now).await.unwrap());
        let hold = async |limit, now| {
            let (quota, until) = (key(1), now + 3 * MINUTE);
            let hold = Hold {
                quota,
                limit,
                until,
            };
            store.hold_slot(hold, now).await.unwrap()
        };
        for n in [1, 2] {
            store
                .put_challenge(key(n), record("a", NOW), NOW)
                .await
                .unwrap();
            store.put_id(key(n), record("a", NOW), NOW).await.unwrap();
        }
        assert_eq!((fill(NOW).await, hold(2, NOW).await), (Ok(vec![0]), 0));

        redis.age(2 * MINUTE);
        let taken = store.take_challenge(key(1), other).await.unwrap().unwrap();
        assert_eq!((taken.writers_now - NOW) / MINUTE, 2);
        assert!(store.peek_id(key(1), other).await.unwrap().is_some());
        assert!(store.take_id(key(1), None, other).await.unwrap().is_some());
        assert_eq!((fill(other).await, hold(2, other).await), (Err(1), 1));

        redis.age(MINUTE);
        assert_eq!((fill(other).await, hold(0, NOW).await), (Ok(vec![0]), 1));
        redis.age(2 * MINUTE);
        assert_eq!(store.take_challenge(key(2), other).await.unwrap(), None);
        assert_eq!(store.take_id(key(2), None, other).await.unwrap(), None);
    }
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn values_are_written_as_the_docs_say() {
    const NOW: Millis = 0x0190_0000_0000;
    let redis = Redis::start("");
    let (store, key) = (open(&redis), Digest(*b"\x00\x01 sixteen bytes"));
    let record = || Record {
        site: SiteId(*b"the site"),
        expires: NOW + 0x10_0000,
        data: (*b"\x01data").into(),
    };
    let increment = Increment {
        bucket: key,
        amount: 0x10_0000,
        ..increment(0, 0, 60, Overflow::Reject)
    };
    store.put_challenge(key, record(), NOW).await.unwrap();
    store.put_id(key, record(), NOW).await.unwrap();
    store.fill_buckets(&[increment], NOW).await.unwrap();

    let name = |letter| format!("sudoku-captcha:v1:{letter}:0001207369787465656e206279746573");
    let value = |letter| redis.ask::<Vec<u8>>(&["GET", &name(letter)]);
    let (head, tail) = (b"\x02\x00\x00\x01\x90\x00\x10\x00\x00", b"the site\x01data");
    let info: redis::InfoDict = redis.ask(&["INFO"]);
    let generation = &info.get::<String>("master_replid").unwrap()[..16];
    let tail = &[tail, generation.as_bytes()].concat();
    assert_eq!(value('c'), [&head[..], tail].concat());
    assert_eq!(value('i'), [&head[..], &[0; 16], tail].concat());
    assert_eq!(value('m'), b"2");

    store.take_id(key, Some(Uuid::max()), NOW).await.unwrap();
    let retry_mark = 0xda2c3334c39f0c20f63219a1221de7df_u128.to_be_bytes();
    assert_eq!(value('i'), [&head[..], &retry_mark, tail].concat());

    for name in ["generation", "upgraded"].map(|name| format!("sudoku-captcha:v1:{name}")) {
        assert_eq!(redis.ask::<String>(&["GET", &name]), generation);
    }
    let names: Vec<String> = redis.ask(&["KEYS", "*:v1:*:*"]);
    assert_eq!(names.len(), 6, "each has an index: {names:?}");
    for name in names {
        let life: Millis = redis.ask(&["PTTL", &name]);
        assert!((0x8_0000..=0x10_0000).contains(&life), "{name}: {life}");
    }
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn a_mailbox_and_a_verdict_take_no_more_memory_than_the_docs_say() {
    const COUNT: u64 = 2100;
    let redis = Redis::start("");
    let settings = Settings {
        timeout: Duration::from_secs(60),
        ..settings(redis.port)
    };
    let store = RedisStore::open(&settings, Default::default(), 1);
    let used = || {
        redis
            .ask::<redis::InfoDict>(&["INFO"])
            .get::<u64>("used_memory")
            .unwrap()
    };
    store
        .count_mailbox(conformance::mailbox_pass(COUNT, 0), 0)
        .await
        .unwrap();
    for (senders, has_retry, most) in [(0..3, false, 500), (3..4, true, 400)] {
        let before = used();
        for sender in senders {
            redis.age(7 * HOUR);
            for n in 0..COUNT {
                let retry = has_retry.then_some((key(n), HOUR));
                let pass = MailboxPass {
                    retry,
                    ..conformance::mailbox_pass(n, sender)
                };
                store.count_mailbox(pass, 0).await.unwrap();
            }
        }
        let each = (used() - before) / COUNT;
        assert!((most / 2..=most).contains(&each), "{each}");
    }
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn a_document_may_have_no_expiry() {
    let redis = Redis::start("");
    let store = open(&redis);
    let mut expected = None;
    for (expires, lives) in [(HOUR, 1..=HOUR as i64), (Millis::MAX, -1..=-1)] {
        let (name, data) = ("a".into(), vec![1]);
        let document = Document {
            name,
            data,
            expires,
        };
        assert!(store.write_if(expected, vec![document], 0).await.unwrap());
        assert!(lives.contains(&redis.ask(&["PTTL", "sudoku-captcha:v1:d:a"])));
        expected = Some(&[1]);
    }
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn an_index_forgets_what_has_expired() {
    let redis = Redis::start("");
    let store = open(&redis);
    for n in 0..50 {
        store.put_id(key(n), record("a", 0), 0).await.unwrap();
        let limit = increment(n, 5, 10, Overflow::Reject);
        store.fill_buckets(&[limit], 0).await.unwrap();
        redis.age(2 * MINUTE);
    }
    for index in [&format!("is:{}", SiteId::of("a")), "ms:droppable"] {
        let index = format!("sudoku-captcha:v1:{index}");
        assert_eq!(redis.ask::<u32>(&["ZCARD", &index]), 3, "{index}");
    }
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn a_later_format_is_neither_guessed_at_nor_touched() {
    let redis = Redis::start("");
    let store = open(&redis);
    let (quota, limit, until) = (key(1), 1, 1);
    let entries = ['c', 'i', 'r', 'm', 'q', 'b'];
    // A later layout, two heads that are cut short, and both known layouts with later data.
    for value in [
        &format!("\x03{}", "\x01".repeat(40)),
        "\x01",
        &format!("\x02{}", "\x01".repeat(16)),
        &format!("\x01{}", "\x02".repeat(40)),
        &"\x02".repeat(60),
    ] {
        for entry in entries {
            redis.ask::<()>(&["SET", &name(entry, key(1)), value]);
        }
        for error in [
            store.take_challenge(key(1), 0).await.unwrap_err(),
            store.take_id(key(1), None, 0).await.unwrap_err(),
            store
                .take_id(key(1), Some(Uuid::max()), 0)
                .await
                .unwrap_err(),
            store.take_receipt(key(1), 0).await.unwrap_err(),
            store.peek_id(key(1), 0).await.unwrap_err(),
            store
                .count_mailbox(conformance::mailbox_pass(1, 0), 0)
                .await
                .unwrap_err(),
            store.peek_receipt(key(1), 0).await.unwrap_err(),
            store
                .fill_buckets(&[increment(1, 1, 1, Overflow::Reject)], 0)
                .await
                .unwrap_err(),
            store
                .hold_slot(
                    Hold {
                        quota,
                        limit,
                        until,
                    },
                    0,
                )
                .await
                .unwrap_err(),
        ] {
            assert!(error.0.contains("unknown format"), "{error}");
        }
        for entry in entries {
            assert_eq!(redis.ask::<String>(&["GET", &name(entry, key(1))]), value);
        }
    }
    store.ping().await.unwrap();
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn values_of_layout_1_are_read_with_and_without_their_site() {
    const NOW: Millis = 1000 * HOUR;
    let redis = Redis::start("");
    let store = open(&redis);
    let mut raw = redis::Client::open(redis.url()).unwrap();
    let mut restore = |letter, value: &[u8]| {
        let words = (name(letter, key(1)), value, "PX", 2 * MINUTE);
        redis::cmd("SET").arg(words).exec(&mut raw).unwrap();
    };
    let head = [&[1][..], &(NOW + 2 * MINUTE).to_be_bytes()].concat();
    let index = format!("sudoku-captcha:v1:cs:{}", SiteId(*b"the site"));
    redis.ask::<()>(&["ZADD", &index, "0", &key(1).to_string()]);
    for (tail, zero, listed) in [(&b""[..], "", 1), (b"the site\xff", "0", 0)] {
        restore('c', &[&head[..], b"\x01data", tail].concat());
        let challenge = store.take_challenge(key(1), NOW).await.unwrap().unwrap();
        assert_eq!(*challenge.data, *b"\x01data");
        assert!((NOW..NOW + MINUTE).contains(&challenge.writers_now));
        assert_eq!(store.take_challenge(key(1), NOW).await.unwrap(), None);
        assert_eq!(redis.ask::<u32>(&["ZCARD", &index]), listed);

        restore('i', &[&head[..], &[0; 16], b"\x01data", tail].concat());
        for is_repeat in [false, true] {
            let taking = store.take_id(key(1), Some(Uuid::max()), NOW);
            let id = taking.await.unwrap().unwrap();
            assert_eq!(
                (id.taken.data, id.is_repeat),
                (challenge.data.clone(), is_repeat)
            );
        }
        assert_eq!(store.take_id(key(1), None, NOW).await.unwrap(), None);

        restore('m', format!("1:{zero}{}", NOW + 2 * MINUTE).as_bytes());
        let limit = [increment(1, 1, 5, Overflow::Reject)];
        let outcome = store.fill_buckets(&limit, NOW).await.unwrap();
        assert_eq!(in_minutes(outcome), Ok(vec![2]));
    }
}

/// Counts a month of heartbeats from a few hundred quick ones, with a probe after each look.
#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn an_idle_replica_sends_under_200_000_commands_a_month() {
    let (single, cluster) = (Redis::start(""), Cluster::start());
    for (server, nodes) in [
        (
            Server::Direct(address(single.port)),
            std::slice::from_ref(&single),
        ),
        (
            Server::Cluster(vec![address(cluster.masters[0].port)]),
            &cluster.masters,
        ),
    ] {
        let usual = Settings::new(server);
        let beats_a_month = 31 * 24 * 3600 / usual.heartbeat_interval.as_secs();
        let heartbeat_interval = Duration::from_millis(1);
        let store = open_with_long_timeout(Settings {
            heartbeat_interval,
            ..usual
        });
        store.ping().await.unwrap();
        nodes
            .iter()
            .for_each(|node| node.ask::<()>(&["CONFIG", "RESETSTAT"]));
        let (beats, commands) = loop {
            tokio::time::sleep(Duration::from_millis(10)).await;
            store.ping().await.unwrap();
            let calls = calls(nodes);
            let of = |name: &str| calls.get(name).copied().unwrap_or(0);
            // Each check runs one SET in its script. INFO is this test's, and so is the library's CLIENT.
            let beats = of("set") - of("evalsha");
            if beats >= 500 {
                let ours = calls.iter().filter(|(name, _)| {
                    !["info", "client", "config"]
                        .iter()
                        .any(|own| name.starts_with(own))
                });
                break (beats, ours.map(|(_, count)| count).sum::<u64>());
            }
        };
        let a_month = commands * beats_a_month / beats;
        println!("{a_month} commands a month");
        assert!(a_month <= 200_000);
    }
}

/// How often each command has run, in scripts too.
fn calls(nodes: &[Redis]) -> HashMap<String, u64> {
    let mut calls = HashMap::new();
    for node in nodes {
        for line in node.ask::<String>(&["INFO", "commandstats"]).lines() {
            if let ["cmdstat", name, "calls", count, ..] =
                line.split(['_', ':', '=', ',']).collect::<Vec<_>>()[..]
            {
                *calls.entry(name.into()).or_default() += count.parse::<u64>().unwrap();
            }
        }
    }
    calls
}

fn open_with_short_limits(port: u16) -> RedisStore {
    open_with(Settings {
        timeout: Duration::from_millis(300),
        heartbeat_interval: Duration::from_millis(50),
        health_timeout: Duration::ZERO,
        ..settings(port)
    })
}

async fn wait_for_ping(store: &RedisStore, wanted: impl Fn(Result<()>) -> bool) {
    let polling = async {
        while !wanted(store.ping().await) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), polling)
        .await
        .unwrap();
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn a_frozen_server_counts_as_down_until_it_thaws() {
    let redis = Redis::start("");
    let store = open_with_short_limits(redis.port);
    wait_for_ping(&store, |ping| ping.is_ok()).await;
    redis.signal("STOP");
    // Only a failed attempt to connect names the address. From then on, calls do not wait.
    wait_for_ping(&store, |ping| {
        ping.is_err_and(|error| error.0.contains("127.0.0.1"))
    })
    .await;
    redis.signal("CONT");
    wait_for_ping(&store, |ping| ping.is_ok()).await;
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn a_silently_dead_connection_is_replaced_and_its_take_is_not_sent_again() {
    let redis = Redis::start("");
    let proxy = FaultyProxy::to(redis.port);
    let store = open_with_short_limits(proxy.port);
    wait_for_ping(&store, |ping| ping.is_ok()).await;
    // The calls that must succeed go through a store that a busy machine does not time out.
    let patient = open(&redis);
    patient
        .put_challenge(key(1), record("a", 0), 0)
        .await
        .unwrap();
    proxy.take_command_count();
    proxy.inject(":c:", Fault::Silence);
    assert!(store.take_challenge(key(1), 0).await.is_err());
    wait_for_ping(&store, |ping| ping.is_ok()).await;
    assert_eq!(proxy.take_command_count(), 1);
    assert!(patient.take_challenge(key(1), 0).await.unwrap().is_some());
}
