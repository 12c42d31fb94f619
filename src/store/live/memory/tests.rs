use super::*;
use crate::site_id::SiteId;
use crate::store::live::conformance::{self, BOUNDS, key};
use crate::store::{BucketOwner, Overflow};

const NOW: Millis = 1_000_000;

fn record(site: &str, expires: Millis) -> Record {
    Record {
        site: SiteId::of(site),
        expires,
        data: Box::new([1]),
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn conforms() {
    conformance::run(std::sync::Arc::new(MemoryStore::new(BOUNDS)), &|_| ()).await;
}

#[tokio::test]
async fn a_record_expires_on_the_millisecond_without_a_sweep() {
    let store = MemoryStore::new(BOUNDS);
    for (now, is_live) in [(NOW + 8, true), (NOW + 9, false)] {
        let record = || record("a", NOW + 9);
        store.put_challenge(key(0), record(), NOW).await.unwrap();
        store.put_id(key(0), record(), NOW).await.unwrap();
        let found = [
            store.take_challenge(key(0), now).await.unwrap().is_some(),
            store.peek_id(key(0), now).await.unwrap().is_some(),
            store.take_id(key(0), None, now).await.unwrap().is_some(),
        ];
        assert_eq!(found, [is_live; 3]);
    }
}

#[tokio::test]
async fn answered_challenges_take_no_room() {
    let store = MemoryStore::new(BOUNDS);
    for n in 0..1000 {
        store
            .put_challenge(key(n), record("a", NOW + 9), NOW)
            .await
            .unwrap();
        if n > 0 {
            store.take_challenge(key(n), NOW).await.unwrap();
        }
    }
    assert!(store.challenges.queued(SiteId::of("a")) <= 21);
    assert!(store.take_challenge(key(0), NOW).await.unwrap().is_some());
}

#[tokio::test]
async fn a_sweep_frees_what_has_expired_and_nothing_else() {
    let store = MemoryStore::new(Bounds::default());
    for n in 0..3000 {
        let increment = Increment {
            bucket: key(n),
            amount: n + 1,
            capacity: 9999,
            overflow: Overflow::Clamp,
            owner: BucketOwner::Client,
        };
        store.fill_buckets(&[increment], NOW).await.unwrap();
        store
            .put_challenge(key(n), record("a", NOW + n + 1), NOW)
            .await
            .unwrap();
        store
            .put_id(key(n), record("a", NOW + n + 1), NOW)
            .await
            .unwrap();
        store
            .put_receipt(key(n), record("a", NOW + n + 1), NOW)
            .await
            .unwrap();
    }
    store.take_challenge(key(7), NOW).await.unwrap();
    store.sweep(NOW + 2500);
    assert_eq!(store.receipts.len(), 500);
    assert_eq!(
        store.counts(),
        Some(StoreCounts {
            challenges: 500,
            ids: 500,
            buckets: 500,
            mailboxes: 0
        })
    );
}

#[tokio::test]
async fn a_full_table_forgets_the_least_active_and_refuses_nobody() {
    let store = MemoryStore::new(BOUNDS);
    let increment = |n, amount| {
        [Increment {
            bucket: key(n),
            amount,
            capacity: 500,
            overflow: Overflow::Reject,
            owner: BucketOwner::Client,
        }]
    };
    store.fill_buckets(&increment(0, 500), NOW).await.unwrap();
    for n in 1..10_000 {
        assert_eq!(
            store.fill_buckets(&increment(n, 10), NOW).await.unwrap(),
            FillOutcome::Accepted(vec![0])
        );
        assert!(store.counts().unwrap().buckets <= 100);
    }
    assert_eq!(
        store.fill_buckets(&increment(0, 10), NOW).await.unwrap(),
        FillOutcome::Rejected { retry_after: 10 }
    );
}
