//! The default store: this process's memory.

mod expiring_map;
mod leaky_buckets;
mod quotas;

use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use uuid::Uuid;

use super::{FillOutcome, Hold, Increment, Record, Result, Store, StoreCounts};
use crate::clock::Millis;
use crate::digest::Digest;
use expiring_map::ExpiringMap;
use leaky_buckets::LeakyBuckets;
use quotas::Quotas;

/// An id stands for a solved challenge, so a small `max_live` must not evict ids.
const MIN_ID_CAPACITY: usize = 1_000_000;

pub struct MemoryStore {
    challenges: ExpiringMap<()>,
    /// Each with the idempotency key that spent it, if one has.
    ids: ExpiringMap<Option<Uuid>>,
    receipts: ExpiringMap<()>,
    buckets: Mutex<LeakyBuckets>,
    quotas: Mutex<Quotas>,
}

impl MemoryStore {
    pub fn new(max_live: usize, max_buckets: usize) -> Self {
        Self {
            challenges: ExpiringMap::new(max_live),
            ids: ExpiringMap::new(max_live.max(MIN_ID_CAPACITY)),
            receipts: ExpiringMap::new(max_live),
            buckets: Mutex::new(LeakyBuckets::new(max_buckets)),
            quotas: Mutex::default(),
        }
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn put_challenge(&self, key: Digest, record: Record, _now: Millis) -> Result<()> {
        self.challenges.put(key, record);
        Ok(())
    }

    async fn take_challenge(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>> {
        Ok(self.challenges.take_if(key, now, |()| true))
    }

    async fn put_id(&self, key: Digest, record: Record, _now: Millis) -> Result<()> {
        self.ids.put(key, record);
        Ok(())
    }

    async fn take_id(
        &self,
        key: Digest,
        retry: Option<Uuid>,
        now: Millis,
    ) -> Result<Option<Box<[u8]>>> {
        Ok(match retry {
            None => self.ids.take_if(key, now, Option::is_none),
            Some(retry) => self
                .ids
                .copy_if(key, now, |spent_by| *spent_by.get_or_insert(retry) == retry),
        })
    }

    async fn peek_id(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>> {
        Ok(self.ids.copy_if(key, now, |spent_by| spent_by.is_none()))
    }

    async fn put_receipt(&self, key: Digest, record: Record, _now: Millis) -> Result<()> {
        self.receipts.put(key, record);
        Ok(())
    }

    async fn take_receipt(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>> {
        Ok(self.receipts.take_if(key, now, |()| true))
    }

    async fn hold_slot(&self, hold: Hold, now: Millis) -> Result<u32> {
        Ok(lock(&self.quotas).hold(hold, now))
    }

    async fn fill_buckets(&self, increments: &[Increment], now: Millis) -> Result<FillOutcome> {
        Ok(lock(&self.buckets).fill(increments, now))
    }

    async fn ping(&self) -> Result<()> {
        Ok(())
    }

    fn sweep(&self, now: Millis) {
        self.challenges.sweep(now);
        self.ids.sweep(now);
        self.receipts.sweep(now);
        lock(&self.buckets).sweep(now);
        lock(&self.quotas).sweep(now);
    }

    fn counts(&self) -> Option<StoreCounts> {
        Some(StoreCounts {
            challenges: self.challenges.len(),
            ids: self.ids.len(),
            buckets: lock(&self.buckets).len(),
        })
    }
}

/// No update here can be left half done, so a poisoned lock is still good.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests;
