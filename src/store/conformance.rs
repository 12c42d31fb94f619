//! What every store must do. The steps are minutes apart, so a store's own clock never interferes.

use std::sync::Arc;

use tokio::task::JoinSet;
use uuid::Uuid;

use super::{FillOutcome, Hold, Increment, Overflow, Record, Store};
use crate::clock::{Clock, Millis, SECOND};
use crate::digest::Digest;
use crate::site::SiteId;

const MINUTE: Millis = 60 * SECOND;
const DATA: &[u8] = b"\x01any\0bytes\xff";

pub fn key(n: u64) -> Digest {
    Digest::of("test", &[&n.to_be_bytes()])
}

fn record(now: Millis) -> Record {
    Record {
        site: SiteId::of("site"),
        expires: now + 5 * MINUTE,
        data: DATA.into(),
    }
}

/// Takes an empty store.
pub async fn run(store: Arc<dyn Store>) {
    let now = Clock::system().now();
    store.ping().await.unwrap();
    records_are_taken_once(&*store, now).await;
    records_expire(&*store, now).await;
    only_the_same_key_may_retry(&*store, now).await;
    a_peek_spends_nothing_and_sees_only_unspent_ids(&*store, now).await;
    buckets_fill_reject_and_drain(&*store, now).await;
    a_receipt_is_taken_once_before_it_expires(&*store, now).await;
    slots_are_held_replaced_and_freed(&*store, now).await;
    one_racer_wins(store, now).await;
}

async fn records_are_taken_once(store: &dyn Store, now: Millis) {
    store.put_challenge(key(1), record(now), now).await.unwrap();
    store.put_id(key(2), record(now), now).await.unwrap();
    assert_eq!(
        store.take_id(key(1), None, now).await.unwrap(),
        None,
        "a challenge is no id"
    );
    assert_eq!(
        store.take_challenge(key(2), now).await.unwrap(),
        None,
        "an id is no challenge"
    );
    for expected in [Some(DATA.into()), None] {
        assert_eq!(store.take_challenge(key(1), now).await.unwrap(), expected);
        assert_eq!(store.take_id(key(2), None, now).await.unwrap(), expected);
    }
    assert_eq!(
        store
            .take_id(key(2), Some(Uuid::new_v4()), now)
            .await
            .unwrap(),
        None
    );
}

async fn records_expire(store: &dyn Store, now: Millis) {
    for (n, age, live) in [(10, 5 * MINUTE - 1, true), (11, 5 * MINUTE, false)] {
        store.put_challenge(key(n), record(now), now).await.unwrap();
        store.put_id(key(n), record(now), now).await.unwrap();
        assert_eq!(
            store
                .take_challenge(key(n), now + age)
                .await
                .unwrap()
                .is_some(),
            live
        );
        assert_eq!(
            store
                .take_id(key(n), None, now + age)
                .await
                .unwrap()
                .is_some(),
            live
        );
    }
}

async fn only_the_same_key_may_retry(store: &dyn Store, now: Millis) {
    let (mine, other) = (Some(Uuid::new_v4()), Some(Uuid::new_v4()));
    store.put_id(key(20), record(now), now).await.unwrap();
    for (retry, passes) in [(mine, true), (other, false), (None, false), (mine, true)] {
        let taken = store.take_id(key(20), retry, now).await.unwrap();
        assert_eq!(taken, passes.then(|| DATA.into()));
    }
    assert_eq!(
        store
            .take_id(key(20), mine, now + 5 * MINUTE)
            .await
            .unwrap(),
        None
    );
}

async fn a_peek_spends_nothing_and_sees_only_unspent_ids(store: &dyn Store, now: Millis) {
    for (n, retry) in [(25, None), (26, Some(Uuid::nil()))] {
        let peek = async |age| store.peek_id(key(n), now + age).await.unwrap();
        store.put_challenge(key(n), record(now), now).await.unwrap();
        assert_eq!(peek(0).await, None, "a challenge is no id");
        store.put_id(key(n), record(now), now).await.unwrap();
        assert_eq!(peek(5 * MINUTE).await, None);
        assert_eq!(peek(5 * MINUTE - 1).await, Some(DATA.into()));
        assert!(store.take_id(key(n), retry, now).await.unwrap().is_some());
        assert_eq!(peek(0).await, None);
    }
}

async fn buckets_fill_reject_and_drain(store: &dyn Store, now: Millis) {
    let increments = [
        Increment {
            bucket: key(30),
            amount: 10 * MINUTE,
            capacity: 25 * MINUTE,
            overflow: Overflow::Clamp,
        },
        Increment {
            bucket: key(31),
            amount: MINUTE,
            capacity: 4 * MINUTE,
            overflow: Overflow::Reject,
        },
        Increment {
            bucket: key(32),
            amount: 0,
            capacity: MINUTE,
            overflow: Overflow::Clamp,
        },
    ];
    let levels = |minutes: [Millis; 3]| FillOutcome::Accepted(minutes.map(|n| n * MINUTE).to_vec());
    for (minute, expected) in [
        (0, levels([0, 0, 0])),
        (0, levels([10, 1, 0])),
        (0, levels([20, 2, 0])),
        (0, levels([25, 3, 0])),
        (
            0,
            FillOutcome::Rejected {
                retry_after: MINUTE,
            },
        ),
        (
            0,
            FillOutcome::Rejected {
                retry_after: MINUTE,
            },
        ),
        (1, levels([24, 3, 0])),
        (60, levels([0, 0, 0])),
    ] {
        assert_eq!(
            store
                .fill_buckets(&increments, now + minute * MINUTE)
                .await
                .unwrap(),
            expected
        );
    }
}

async fn a_receipt_is_taken_once_before_it_expires(store: &dyn Store, now: Millis) {
    let take = async |n, age| store.take_receipt(key(n), now + age).await.unwrap();
    store.put_receipt(key(40), record(now), now).await.unwrap();
    store.put_receipt(key(41), record(now), now).await.unwrap();
    assert_eq!(store.take_id(key(40), None, now).await.unwrap(), None);
    assert_eq!(store.take_challenge(key(40), now).await.unwrap(), None);
    assert_eq!(take(40, 5 * MINUTE - 1).await, Some(DATA.into()));
    assert_eq!(take(40, 0).await, None);
    assert_eq!(take(41, 5 * MINUTE).await, None);
}

async fn slots_are_held_replaced_and_freed(store: &dyn Store, now: Millis) {
    let at = |minute: Millis| now + minute * MINUTE;
    for (minute, limit, until, replaces, others, what) in [
        (0, 0, 5, None, 0, "a limit of zero only reads"),
        (0, 3, 5, None, 0, "the first"),
        (0, 3, 5, None, 1, "the second"),
        (1, 3, 6, None, 2, "the last"),
        (1, 3, 90, None, 3, "none is free"),
        (2, 3, 62, Some(5), 2, "one is held for longer"),
        (4, 0, 0, None, 3, "all are still held"),
        (5, 0, 0, None, 2, "one was freed in time"),
        (5, 0, 0, Some(6), 1, "one is freed early"),
        (5, 0, 0, Some(6), 1, "and only once"),
        (61, 0, 0, None, 1, "the longer one is left"),
        (62, 0, 0, None, 0, "the refused one was never held"),
    ] {
        let hold = Hold {
            quota: key(50),
            limit,
            until: at(until),
            replaces: replaces.map(at),
        };
        let held = store.hold_slot(hold, at(minute)).await.unwrap();
        assert_eq!(held, others, "{what}");
    }
}

async fn one_racer_wins(store: Arc<dyn Store>, now: Millis) {
    for n in 100..150 {
        store.put_challenge(key(n), record(now), now).await.unwrap();
        store.put_id(key(n), record(now), now).await.unwrap();
        store.put_receipt(key(n), record(now), now).await.unwrap();
        let mut racers = JoinSet::new();
        for racer in 0..64 {
            let store = Arc::clone(&store);
            let retry = ((racer + n) % 2 == 0).then(Uuid::new_v4);
            let increment = Increment {
                bucket: key(n),
                amount: MINUTE,
                capacity: MINUTE,
                overflow: Overflow::Reject,
            };
            let hold = Hold {
                quota: key(n),
                limit: 1,
                until: now + MINUTE,
                replaces: None,
            };
            racers.spawn(async move {
                [
                    store.take_challenge(key(n), now).await.unwrap().is_some(),
                    store.take_id(key(n), retry, now).await.unwrap().is_some(),
                    store.take_receipt(key(n), now).await.unwrap().is_some(),
                    store.hold_slot(hold, now).await.unwrap() == 0,
                    matches!(
                        store.fill_buckets(&[increment], now).await.unwrap(),
                        FillOutcome::Accepted(_)
                    ),
                ]
            });
        }
        let results = racers.join_all().await;
        let winners = [0, 1, 2, 3, 4].map(|race| results.iter().filter(|won| won[race]).count());
        assert_eq!(winners, [1; 5]);
    }
}
