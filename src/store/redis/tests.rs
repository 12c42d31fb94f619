use std::sync::Arc;

use super::*;
use crate::config::{Config, Source};
use crate::digest::SiteId;
use crate::store::conformance::{self, key};

fn open(redis: &test_support::Redis) -> RedisStore {
    let source = Source {
        text: format!("store = '{}'\nredis.timeout = 60", redis.url()),
        ..Source::default()
    };
    RedisStore::open(&Config::load(&source).unwrap().startup.redis.unwrap())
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
    let redis = test_support::Redis::start("");
    conformance::run(Arc::new(open(&redis))).await;
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn version_1_stays_as_it_was_released() {
    const NOW: Millis = 0x0190_0000_0000;
    let redis = test_support::Redis::start("");
    let (store, key) = (open(&redis), Digest(*b"\x00\x01 sixteen bytes"));
    let expires = NOW + 0x10_0000;
    let charge = Charge {
        meter: key,
        cost: 0x10_0000,
        capacity: Millis::MAX,
        strict: true,
    };
    store
        .put_challenge(key, record(expires), NOW)
        .await
        .unwrap();
    store.put_id(key, record(expires), NOW).await.unwrap();
    store.charge(&[charge], NOW).await.unwrap();

    let name = |letter| format!("sudoku-captcha:v1:{letter}:0001207369787465656e206279746573");
    let value = |letter| redis.ask::<Vec<u8>>(&["GET", &name(letter)]);
    let head = b"\x01\x00\x00\x01\x90\x00\x10\x00\x00";
    assert_eq!(value('c'), [&head[..], b"data"].concat());
    assert_eq!(value('i'), [&head[..], &[0; 16], b"data"].concat());
    assert_eq!(value('m'), b"1:1717987966976");

    store.take_id(key, Some(Uuid::max()), NOW).await.unwrap();
    let spender = 0xda2c3334c39f0c20f63219a1221de7df_u128.to_be_bytes();
    assert_eq!(value('i'), [&head[..], &spender, b"data"].concat());

    assert_eq!(redis.ask::<u64>(&["DBSIZE"]), 3);
    for letter in ['c', 'i', 'm'] {
        let life: Millis = redis.ask(&["PTTL", &name(letter)]);
        assert!((0x8_0000..=0x10_0000).contains(&life), "{letter}: {life}");
    }
}

#[tokio::test]
#[ignore = "needs redis-server: tests/redis/run runs it"]
async fn a_later_version_is_not_guessed_at() {
    let redis = test_support::Redis::start("");
    let store = open(&redis);
    let charge = Charge {
        meter: key(1),
        cost: 1,
        capacity: 1,
        strict: true,
    };
    for value in ["2:0", "\x01", &"\x02".repeat(40)] {
        for entry in [Entry::Challenge, Entry::Id, Entry::Meter] {
            redis.ask::<()>(&["SET", &store.keys.of(entry, key(1)), value]);
        }
        for error in [
            store.take_challenge(key(1), 0).await.unwrap_err(),
            store.take_id(key(1), None, 0).await.unwrap_err(),
            store.charge(&[charge], 0).await.unwrap_err(),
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
