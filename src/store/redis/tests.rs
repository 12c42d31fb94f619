use std::sync::Arc;
use std::time::Duration;

use test_support::{Fault, FaultyProxy, Redis};

use super::*;
use crate::site::SiteId;
use crate::store::conformance::{self, key};

fn settings(port: u16) -> Settings {
    let host = "127.0.0.1".into();
    Settings::new(Server::Direct(Address { host, port }))
}

fn open(redis: &Redis) -> RedisStore {
    RedisStore::open(&Settings {
        timeout: Duration::from_secs(60),
        ..settings(redis.port)
    })
}

fn record(expires: Millis) -> Record {
    Record {
        site: SiteId::of("site"),
        expires,
        data: (*b"data").into(),
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn conforms() {
    let redis = Redis::start("");
    conformance::run(Arc::new(open(&redis))).await;
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn version_1_stays_as_it_was_released() {
    const NOW: Millis = 0x0190_0000_0000;
    let redis = Redis::start("");
    let (store, key) = (open(&redis), Digest(*b"\x00\x01 sixteen bytes"));
    let expires = NOW + 0x10_0000;
    let increment = Increment {
        bucket: key,
        amount: 0x10_0000,
        capacity: Millis::MAX,
        overflow: Overflow::Reject,
    };
    store
        .put_challenge(key, record(expires), NOW)
        .await
        .unwrap();
    store.put_id(key, record(expires), NOW).await.unwrap();
    store.fill_buckets(&[increment], NOW).await.unwrap();

    let name = |letter| format!("sudoku-captcha:v1:{letter}:0001207369787465656e206279746573");
    let value = |letter| redis.ask::<Vec<u8>>(&["GET", &name(letter)]);
    let head = b"\x01\x00\x00\x01\x90\x00\x10\x00\x00";
    assert_eq!(value('c'), [&head[..], b"data"].concat());
    assert_eq!(value('i'), [&head[..], &[0; 16], b"data"].concat());
    assert_eq!(value('m'), b"1:1717987966976");

    store.take_id(key, Some(Uuid::max()), NOW).await.unwrap();
    let retry_mark = 0xda2c3334c39f0c20f63219a1221de7df_u128.to_be_bytes();
    assert_eq!(value('i'), [&head[..], &retry_mark, b"data"].concat());

    assert_eq!(redis.ask::<u64>(&["DBSIZE"]), 3);
    for letter in ['c', 'i', 'm'] {
        let life: Millis = redis.ask(&["PTTL", &name(letter)]);
        assert!((0x8_0000..=0x10_0000).contains(&life), "{letter}: {life}");
    }
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn a_later_version_is_not_guessed_at() {
    let redis = Redis::start("");
    let store = open(&redis);
    let increment = Increment {
        bucket: key(1),
        amount: 1,
        capacity: 1,
        overflow: Overflow::Reject,
    };
    for value in ["2:0", "\x01", &"\x02".repeat(40)] {
        for entry in [Entry::Challenge, Entry::Id, Entry::Bucket] {
            redis.ask::<()>(&["SET", &store.keys.of(entry, key(1)), value]);
        }
        for error in [
            store.take_challenge(key(1), 0).await.unwrap_err(),
            store.peek_id(key(1), 0).await.unwrap_err(),
            store.take_id(key(1), None, 0).await.unwrap_err(),
            store.fill_buckets(&[increment], 0).await.unwrap_err(),
        ] {
            assert!(error.0.contains("unknown format"), "{error}");
        }
    }
}

#[test]
fn a_record_that_is_cut_short_is_an_error() {
    for (entry, head) in [(Entry::Challenge, 9), (Entry::Id, 25)] {
        let value = layout::wrap(entry, &record(10));
        for length in 0..=value.len() {
            let data = layout::unwrap(entry, Some(value[..length].into()), 9);
            assert_eq!(data.ok().flatten().as_deref(), value.get(head..length));
        }
    }
}

fn open_with_short_limits(port: u16) -> RedisStore {
    RedisStore::open(&Settings {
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
    store
        .put_challenge(key(1), record(3_600_000), 0)
        .await
        .unwrap();
    proxy.take_command_count();
    proxy.inject(":c:", Fault::Silence);
    assert!(store.take_challenge(key(1), 0).await.is_err());
    wait_for_ping(&store, |ping| ping.is_ok()).await;
    assert_eq!(proxy.take_command_count(), 1);
    assert!(store.take_challenge(key(1), 0).await.unwrap().is_some());
}
