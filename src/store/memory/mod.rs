//! The default store: this process's memory.

mod expiring_map;
mod leaky_buckets;

use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use uuid::Uuid;

use super::{FillOutcome, Increment, Record, Result, Store, StoreCounts};
use crate::clock::Millis;
use crate::digest::Digest;
use expiring_map::ExpiringMap;
use leaky_buckets::LeakyBuckets;

/// An id stands for a solved challenge, so a small `max_live` must not evict ids.
const MIN_ID_CAPACITY: usize = 1_000_000;

pub struct MemoryStore {
    challenges: ExpiringMap<()>,
    /// Each with the idempotency key that spent it, if one has.
    ids: ExpiringMap<Option<Uuid>>,
    buckets: Mutex<LeakyBuckets>,
}

impl MemoryStore {
    pub fn new(max_live: usize, max_buckets: usize) -> Self {
        Self {
            challenges: ExpiringMap::new(max_live),
            ids: ExpiringMap::new(max_live.max(MIN_ID_CAPACITY)),
            buckets: Mutex::new(LeakyBuckets::new(max_buckets)),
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

    async fn fill_buckets(&self, increments: &[Increment], now: Millis) -> Result<FillOutcome> {
        Ok(lock(&self.buckets).fill(increments, now))
    }

    async fn ping(&self) -> Result<()> {
        Ok(())
    }

    fn sweep(&self, now: Millis) {
        self.challenges.sweep(now);
        self.ids.sweep(now);
        lock(&self.buckets).sweep(now);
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
