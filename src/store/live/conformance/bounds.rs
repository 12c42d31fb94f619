//! What a flood may push out, and what it may not.

use super::suite::{Suite, increment, key, record};
use crate::clock::MINUTE;
use crate::store::{BucketOwner, Increment, Overflow, Record};

impl Suite<'_> {
    pub(super) async fn a_flood_drops_only_its_own_sites_oldest(&self) {
        self.put_all(200, "quiet").await;
        for n in 201..=250 {
            self.put_all(n, "flooded").await;
        }
        assert_eq!(self.take_all(200).await, [true; 3]);
        for n in 201..=250 {
            assert_eq!(self.take_all(n).await, [n > 240, n > 230, n > 240], "{n}");
        }

        // Age decides, and not the life that is left.
        let (store, now) = (&self.store, self.now.get());
        for n in 0..12 {
            let expires = now + (20 - n) * MINUTE;
            let record = Record {
                expires,
                ..record("flooded", now)
            };
            store
                .put_challenge(key(300 + n), record, now)
                .await
                .unwrap();
        }
        for n in 0..12 {
            assert_eq!(self.take_all(300 + n).await[0], n >= 2, "{n}");
        }
    }

    pub(super) async fn taken_records_take_no_room(&self) {
        self.put_all(400, "busy").await;
        for n in 401..450 {
            self.put_all(n, "busy").await;
            self.take_all(n).await;
        }
        assert_eq!(self.take_all(400).await, [true; 3]);
    }

    /// The flood's buckets take far longer to drain than the two that must stay.
    pub(super) async fn a_flood_lifts_no_limit(&self) {
        self.wait(1000);
        let limited = [increment(500, 1, 2, Overflow::Reject)];
        let site = [Increment {
            owner: BucketOwner::Site,
            ..increment(501, 1, 60, Overflow::Clamp)
        }];
        for increments in [limited, limited, site] {
            self.fill(&increments).await.unwrap();
        }
        for n in 1000..1500 {
            assert_eq!(
                self.fill(&[increment(n, 20, 100, Overflow::Reject)]).await,
                Ok(vec![0])
            );
        }
        assert_eq!(self.fill(&limited).await, Err(1));
        assert_eq!(self.fill(&site).await, Ok(vec![1]));
        assert!((70..100).contains(&self.count_buckets(1000..1500).await));
    }

    pub(super) async fn limited_clients_leave_room_for_others(&self) {
        self.wait(1000);
        for n in 2000..2500 {
            self.fill(&[increment(n, 20, 20, Overflow::Reject)])
                .await
                .unwrap();
        }
        assert_eq!(self.count_buckets(2000..2050).await, 50);
        assert!(self.count_buckets(2000..2500).await <= 100);
        let newcomer = [increment(2500, 1, 2, Overflow::Reject)];
        for expected in [Ok(vec![0]), Ok(vec![1]), Err(1)] {
            assert_eq!(self.fill(&newcomer).await, expected);
        }
    }

    pub(super) async fn a_newcomer_among_busier_clients_reaches_its_limit(&self) {
        self.wait(1000);
        for n in (3000..3120).flat_map(|n| [n; 3]) {
            self.fill(&[increment(n, 20, 200, Overflow::Reject)])
                .await
                .unwrap();
        }
        let newcomer = [increment(3500, 1, 2, Overflow::Reject)];
        for expected in [Ok(vec![0]), Ok(vec![1]), Err(1)] {
            assert_eq!(self.fill(&newcomer).await, expected);
        }
    }

    async fn count_buckets(&self, keys: std::ops::Range<u64>) -> usize {
        let reads: Vec<_> = keys.map(|n| increment(n, 0, 1, Overflow::Clamp)).collect();
        let levels = self.fill(&reads).await.unwrap();
        levels.into_iter().filter(|&level| level > 0).count()
    }
}
