use super::*;
use crate::site::SiteId;
use crate::store::Overflow;
use crate::store::conformance::{self, key};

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
    conformance::run(std::sync::Arc::new(MemoryStore::new(10_000, 10_000))).await;
}

#[tokio::test]
async fn a_flood_drops_only_the_oldest_challenges_of_its_own_site() {
    let store = MemoryStore::new(10, 100);
    store
        .put_challenge(key(1000), record("quiet", NOW + 9), NOW)
        .await
        .unwrap();
    for n in 0..100 {
        store
            .put_id(key(n), record("flooded", NOW + 9), NOW)
            .await
            .unwrap();
        store
            .put_challenge(key(n), record("flooded", NOW + 9), NOW)
            .await
            .unwrap();
    }
    for n in 0..100 {
        assert_eq!(
            store.take_challenge(key(n), NOW).await.unwrap().is_some(),
            n >= 90,
            "{n}"
        );
        assert!(store.take_id(key(n), None, NOW).await.unwrap().is_some());
    }
    assert!(
        store
            .take_challenge(key(1000), NOW)
            .await
            .unwrap()
            .is_some()
    );
}

#[tokio::test]
async fn receipts_are_bounded_and_push_out_nothing_else() {
    let store = MemoryStore::new(10, 100);
    let live = || record("a", NOW + 9);
    store.put_challenge(key(0), live(), NOW).await.unwrap();
    store.put_id(key(0), live(), NOW).await.unwrap();
    for n in 0..100 {
        store.put_receipt(key(n), live(), NOW).await.unwrap();
    }
    assert_eq!(store.receipts.len(), 10);
    assert!(store.take_challenge(key(0), NOW).await.unwrap().is_some());
    assert!(store.take_id(key(0), None, NOW).await.unwrap().is_some());
    store.sweep(NOW + 9);
    assert_eq!(store.receipts.len(), 0);
}

#[tokio::test]
async fn answered_challenges_take_no_room() {
    let store = MemoryStore::new(10, 100);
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
    let store = MemoryStore::new(10_000, 10_000);
    for n in 0..3000 {
        let increment = Increment {
            bucket: key(n),
            amount: n + 1,
            capacity: 9999,
            overflow: Overflow::Clamp,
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
    }
    store.take_challenge(key(7), NOW).await.unwrap();
    store.sweep(NOW + 2500);
    assert_eq!(
        store.counts(),
        Some(StoreCounts {
            challenges: 500,
            ids: 500,
            buckets: 500
        })
    );
}

#[tokio::test]
async fn a_full_table_forgets_the_least_active_and_refuses_nobody() {
    let store = MemoryStore::new(10, 100);
    let increment = |n, amount| {
        [Increment {
            bucket: key(n),
            amount,
            capacity: 500,
            overflow: Overflow::Reject,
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
