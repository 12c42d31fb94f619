//! The values and steps that the cases share.

use std::cell::Cell;
use std::sync::Arc;

use crate::clock::{MINUTE, Millis};
use crate::digest::Digest;
use crate::site_id::SiteId;
use crate::store::{Bounds, BucketOwner, FillOutcome, Increment, Overflow, Record, Store};

pub const DATA: &[u8] = b"\x01any\0bytes\xff";
pub const BOUNDS: Bounds = Bounds {
    max_live: 10,
    max_ids: 20,
    max_buckets: 100,
    max_mailboxes: 100,
};

pub fn key(n: u64) -> Digest {
    Digest::of("test", &[&n.to_be_bytes()])
}

/// Lives for five minutes.
pub fn record(site: &str, now: Millis) -> Record {
    Record {
        site: SiteId::of(site),
        expires: now + 5 * MINUTE,
        data: DATA.into(),
    }
}

/// For a client's bucket.
pub fn increment(n: u64, minutes: Millis, capacity: Millis, overflow: Overflow) -> Increment {
    Increment {
        bucket: key(n),
        amount: minutes * MINUTE,
        capacity: capacity * MINUTE,
        overflow,
        owner: BucketOwner::Client,
    }
}

/// Rounds up to whole minutes, which hides the time that a test takes.
pub fn in_minutes(outcome: FillOutcome) -> Result<Vec<Millis>, Millis> {
    match outcome {
        FillOutcome::Accepted(levels) => {
            Ok(levels.iter().map(|level| level.div_ceil(MINUTE)).collect())
        }
        FillOutcome::Rejected { retry_after } => Err(retry_after.div_ceil(MINUTE)),
    }
}

pub struct Suite<'a> {
    pub store: Arc<dyn Store>,
    pub now: Cell<Millis>,
    pub age: &'a dyn Fn(Millis),
}

impl Suite<'_> {
    /// Lets time pass, and returns the new time.
    pub fn wait(&self, minutes: Millis) -> Millis {
        (self.age)(minutes * MINUTE);
        self.now.set(self.now.get() + minutes * MINUTE);
        self.store.sweep(self.now.get());
        self.now.get()
    }

    /// A challenge, an id and a receipt.
    pub async fn put_all(&self, n: u64, site: &str) {
        let (store, now) = (&self.store, self.now.get());
        store
            .put_challenge(key(n), record(site, now), now)
            .await
            .unwrap();
        store.put_id(key(n), record(site, now), now).await.unwrap();
        store
            .put_receipt(key(n), record(site, now), now)
            .await
            .unwrap();
    }

    /// Which of the three were there.
    pub async fn take_all(&self, n: u64) -> [bool; 3] {
        let (store, now) = (&self.store, self.now.get());
        let found = [
            store
                .take_challenge(key(n), now)
                .await
                .unwrap()
                .map(|taken| taken.data),
            store
                .take_id(key(n), None, now)
                .await
                .unwrap()
                .map(|id| id.taken.data),
            store
                .take_receipt(key(n), now)
                .await
                .unwrap()
                .map(|taken| taken.data),
        ];
        found.map(|data| data.inspect(|data| assert_eq!(**data, *DATA)).is_some())
    }

    pub async fn fill(&self, increments: &[Increment]) -> Result<Vec<Millis>, Millis> {
        in_minutes(
            self.store
                .fill_buckets(increments, self.now.get())
                .await
                .unwrap(),
        )
    }
}
