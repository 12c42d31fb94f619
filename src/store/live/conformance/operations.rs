//! What each operation does.

use std::sync::Arc;

use tokio::task::JoinSet;
use uuid::Uuid;

use super::suite::{DATA, Suite, in_minutes, increment, key, record};
use crate::clock::{MINUTE, Millis};
use crate::store::{Hold, Overflow};

impl Suite<'_> {
    pub(super) async fn records_are_taken_once(&self) {
        let (store, now) = (&self.store, self.now.get());
        store
            .put_challenge(key(1), record("a", now), now)
            .await
            .unwrap();
        store.put_id(key(2), record("a", now), now).await.unwrap();
        store
            .put_receipt(key(3), record("a", now), now)
            .await
            .unwrap();
        for n in 1..=3 {
            assert_eq!(self.take_all(n).await, [n == 1, n == 2, n == 3]);
            assert_eq!(self.take_all(n).await, [false; 3]);
        }
        let retried = store.take_id(key(2), Some(Uuid::new_v4()), now).await;
        assert_eq!(retried.unwrap(), None);
    }

    pub(super) async fn records_expire(&self) {
        for n in 10..13 {
            self.put_all(n, "a").await;
        }
        let now = self.wait(4);
        assert_eq!(self.take_all(10).await, [true; 3]);
        let taken = self.store.take_challenge(key(11), now).await.unwrap();
        assert!((now..now + MINUTE).contains(&taken.unwrap().writers_now));
        self.wait(1);
        assert_eq!(self.take_all(12).await, [false; 3]);
    }

    pub(super) async fn only_the_same_key_may_retry(&self) {
        let (mine, other) = (Some(Uuid::new_v4()), Some(Uuid::new_v4()));
        let take = async |retry| {
            self.store
                .take_id(key(20), retry, self.now.get())
                .await
                .unwrap()
        };
        self.put_all(20, "a").await;
        for (retry, is_repeat) in [
            (mine, Some(false)),
            (other, None),
            (None, None),
            (mine, Some(true)),
        ] {
            assert_eq!(
                take(retry).await.map(|id| (id.taken.data, id.is_repeat)),
                is_repeat.map(|is_repeat| (DATA.into(), is_repeat))
            );
        }
        self.wait(5);
        assert_eq!(take(mine).await, None);
    }

    pub(super) async fn a_peek_spends_nothing_and_sees_only_unspent_ids(&self) {
        let (store, now) = (&self.store, self.now.get());
        let peek = async |n| store.peek_id(key(n), self.now.get()).await.unwrap();
        for (n, retry) in [(25, None), (26, Some(Uuid::nil()))] {
            store
                .put_challenge(key(n), record("a", now), now)
                .await
                .unwrap();
            assert_eq!(peek(n).await, None, "a challenge is no id");
            store.put_id(key(n), record("a", now), now).await.unwrap();
            assert_eq!(peek(n).await, Some(DATA.into()));
            assert!(store.take_id(key(n), retry, now).await.unwrap().is_some());
            assert_eq!(peek(n).await, None);
        }
        self.put_all(27, "a").await;
        self.wait(5);
        assert_eq!(peek(27).await, None);
    }

    pub(super) async fn a_peek_leaves_a_receipt_to_be_taken(&self) {
        let peek = async |n| {
            let peeking = self.store.peek_receipt(key(n), self.now.get());
            peeking.await.unwrap()
        };
        self.put_all(28, "a").await;
        self.put_all(29, "a").await;
        let now = self.wait(4);
        let receipt = peek(28).await.unwrap();
        assert_eq!(*receipt.data, *DATA);
        assert!((now..now + MINUTE).contains(&receipt.writers_now));
        assert_eq!(self.take_all(28).await, [true; 3]);
        assert_eq!(peek(28).await, None, "it is spent");
        self.wait(1);
        assert_eq!(peek(29).await, None, "it has expired");
    }

    pub(super) async fn buckets_fill_reject_and_drain(&self) {
        let increments = [
            increment(30, 10, 25, Overflow::Clamp),
            increment(31, 1, 4, Overflow::Reject),
            increment(32, 0, 1, Overflow::Clamp),
        ];
        for (minutes_later, expected) in [
            (0, Ok([0, 0, 0])),
            (0, Ok([10, 1, 0])),
            (0, Ok([20, 2, 0])),
            (0, Ok([25, 3, 0])),
            (0, Err(1)),
            (0, Err(1)),
            (1, Ok([24, 3, 0])),
            (60, Ok([0, 0, 0])),
        ] {
            self.wait(minutes_later);
            assert_eq!(self.fill(&increments).await, expected.map(Vec::from));
        }
    }

    pub(super) async fn slots_are_held_and_freed(&self) {
        let start = self.now.get();
        let at = |minute: Millis| start + minute * MINUTE;
        for (minute, limit, until, others, what) in [
            (0, 0, 5, 0, "a limit of zero only reads"),
            (0, 3, 5, 0, "the first"),
            (0, 3, 5, 1, "the second"),
            (1, 3, 62, 2, "the last"),
            (1, 3, 90, 3, "none is free"),
            (4, 0, 0, 3, "all are still held"),
            (5, 0, 0, 1, "two were freed in time"),
            (61, 0, 0, 1, "the longer one is left"),
            (62, 0, 0, 0, "the refused one was never held"),
        ] {
            let hold = Hold {
                quota: key(50),
                limit,
                until: at(until),
            };
            let now = self.wait((at(minute) - self.now.get()) / MINUTE);
            assert_eq!(
                self.store.hold_slot(hold, now).await.unwrap(),
                others,
                "{what}"
            );
        }
    }

    pub(super) async fn one_racer_wins(&self) {
        let now = self.now.get();
        for n in 100..150 {
            self.put_all(n, "a").await;
            let mut racers = JoinSet::new();
            for racer in 0..64 {
                let store = Arc::clone(&self.store);
                let retry = ((racer + n) % 2 == 0).then(Uuid::new_v4);
                let increment = increment(n, 1, 1, Overflow::Reject);
                let hold = Hold {
                    quota: key(n),
                    limit: 1,
                    until: now + MINUTE,
                };
                racers.spawn(async move {
                    [
                        store.take_challenge(key(n), now).await.unwrap().is_some(),
                        store.take_id(key(n), retry, now).await.unwrap().is_some(),
                        store.take_receipt(key(n), now).await.unwrap().is_some(),
                        store.hold_slot(hold, now).await.unwrap() == 0,
                        in_minutes(store.fill_buckets(&[increment], now).await.unwrap()).is_ok(),
                    ]
                });
            }
            let results = racers.join_all().await;
            let winners =
                [0, 1, 2, 3, 4].map(|race| results.iter().filter(|won| won[race]).count());
            assert_eq!(winners, [1; 5]);
        }
    }
}
