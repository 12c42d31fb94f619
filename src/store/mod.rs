//! Keeps challenges, verification ids, receipts, and the leaky buckets and quotas of the limits. To
//! a store, a record is only bytes with an expiry.

#[cfg(test)]
mod conformance;
mod memory;
pub mod redis;

use std::sync::Arc;

use async_trait::async_trait;
use uuid::Uuid;

use crate::clock::Millis;
use crate::digest::Digest;
use crate::site::SiteId;
pub use memory::MemoryStore;

/// The outcome is unknown, so the caller lets nothing pass. The text is safe to log.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

pub type Result<T> = std::result::Result<T, StoreError>;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// `None` for the memory store.
    pub redis: Option<redis::Settings>,
    /// The most live challenges, and the most receipts, that the memory store keeps for one site.
    pub max_live: usize,
    /// The most leaky buckets that the memory store keeps.
    pub max_buckets: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            redis: None,
            max_live: 1_000_000,
            max_buckets: 400_000,
        }
    }
}

pub struct Record {
    /// The site whose `max_live` this counts against.
    pub site: SiteId,
    pub expires: Millis,
    pub data: Box<[u8]>,
}

/// An amount to add to a leaky bucket. Levels are measured in the time that they take to drain.
/// Config keys, metrics and Redis keys call a bucket a meter.
#[derive(Clone, Copy, Debug)]
pub struct Increment {
    pub bucket: Digest,
    /// Zero only reads the level.
    pub amount: Millis,
    pub capacity: Millis,
    pub overflow: Overflow,
}

/// What happens to an increment that does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Reject,
    /// The bucket stays full.
    Clamp,
}

#[derive(Debug, PartialEq, Eq)]
pub enum FillOutcome {
    /// With each bucket's level from before, in the order of the increments.
    Accepted(Vec<Millis>),
    /// No bucket has changed. All the increments would fit after this long.
    Rejected { retry_after: Millis },
}

/// A request for one slot of a quota. Unlike a leaky bucket, a quota bounds the events in any window
/// of time exactly, since each keeps its slot for the whole window. A site has at most one, and it
/// must not be evicted to make room.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    pub quota: Digest,
    /// No slot is given once this many are held, so zero only reads.
    pub limit: u32,
    /// When the slot is freed. A quota has an entry for each distinct time, so callers round it.
    pub until: Millis,
    /// The `until` of a slot to free first.
    pub replaces: Option<Millis>,
}

/// How much a store holds.
#[derive(Debug, PartialEq, Eq)]
pub struct StoreCounts {
    pub challenges: usize,
    pub ids: usize,
    pub buckets: usize,
}

/// Each method is one atomic step, however many tasks or replicas call it at once.
#[async_trait]
pub trait Store: Send + Sync {
    async fn put_challenge(&self, key: Digest, record: Record, now: Millis) -> Result<()>;

    /// Removes a challenge, and returns its data if it was still live.
    async fn take_challenge(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>>;

    async fn put_id(&self, key: Digest, record: Record, now: Millis) -> Result<()>;

    /// Spends an id, and returns its data if it was still live. An id that was spent with a `retry`
    /// key is returned again for that key, and only for it, until it expires.
    async fn take_id(
        &self,
        key: Digest,
        retry: Option<Uuid>,
        now: Millis,
    ) -> Result<Option<Box<[u8]>>>;

    /// An id's data if it is live and was never spent, not even with a `retry` key. Changes nothing.
    async fn peek_id(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>>;

    /// Receipts have a bound of their own, so they never push out a challenge or an id.
    async fn put_receipt(&self, key: Digest, record: Record, now: Millis) -> Result<()>;

    /// Removes a receipt, and returns its data if it was still live.
    async fn take_receipt(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>>;

    /// Returns how many other slots are held. The slot was given if that is below the limit.
    async fn hold_slot(&self, hold: Hold, now: Millis) -> Result<u32>;

    /// Applies all of the increments, or none if one is rejected.
    async fn fill_buckets(&self, increments: &[Increment], now: Millis) -> Result<FillOutcome>;

    async fn ping(&self) -> Result<()>;

    /// Frees what has expired, in a store that does not do so by itself. May block.
    fn sweep(&self, _now: Millis) {}

    /// `None` for a store that other replicas share.
    fn counts(&self) -> Option<StoreCounts> {
        None
    }
}

/// Needs a Tokio runtime. A Redis that is down is no error here: calls fail until it is up.
pub fn open(settings: &Settings) -> Arc<dyn Store> {
    match &settings.redis {
        Some(redis) => Arc::new(redis::RedisStore::open(redis)),
        None => Arc::new(MemoryStore::new(settings.max_live, settings.max_buckets)),
    }
}
