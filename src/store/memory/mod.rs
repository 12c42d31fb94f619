//! The default store: this process's memory.

mod meters;
mod shelf;

use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use uuid::Uuid;

use super::{Census, Charge, Charged, Record, Result, Store};
use crate::clock::Millis;
use crate::digest::Digest;
use meters::Meters;
use shelf::Shelf;

/// Each id cost a solved challenge, so a small `max_live` must not push any out.
const LEAST_ROOM_FOR_IDS: usize = 1_000_000;

pub struct MemoryStore {
    challenges: Shelf<()>,
    /// Noted with the retry key that spent them, if any.
    ids: Shelf<Option<Uuid>>,
    meters: Mutex<Meters>,
}

impl MemoryStore {
    pub fn new(max_live: usize, max_meters: usize) -> Self {
        Self {
            challenges: Shelf::new(max_live),
            ids: Shelf::new(max_live.max(LEAST_ROOM_FOR_IDS)),
            meters: Mutex::new(Meters::new(max_meters)),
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

    async fn charge(&self, charges: &[Charge], now: Millis) -> Result<Charged> {
        Ok(lock(&self.meters).charge(charges, now))
    }

    async fn ping(&self) -> Result<()> {
        Ok(())
    }

    fn sweep(&self, now: Millis) {
        self.challenges.sweep(now);
        self.ids.sweep(now);
        lock(&self.meters).sweep(now);
    }

    fn census(&self) -> Option<Census> {
        Some(Census {
            challenges: self.challenges.len(),
            ids: self.ids.len(),
            meters: lock(&self.meters).len(),
        })
    }
}

/// No update here can be left half done, so a poisoned lock is still good.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests;
