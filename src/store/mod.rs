//! Keeps challenges, verification ids, receipts, and the leaky buckets and quotas of the limits. To a
//! store, a record is only bytes with an expiry. The console's documents are kept here too.

#[cfg(test)]
mod conformance;
mod durable;
mod memory;
pub mod redis;

use std::sync::Arc;

use async_trait::async_trait;
use uuid::Uuid;

use crate::clock::Millis;
use crate::digest::Digest;
use crate::site_id::SiteId;
pub use durable::{Document, Documents, LocalDocuments, Snapshot};
pub use memory::MemoryStore;

/// The outcome is unknown, so the caller lets nothing pass. The text is safe to log.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

pub type Result<T> = std::result::Result<T, StoreError>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// `None` for the memory store.
    pub redis: Option<redis::Settings>,
    pub bounds: Bounds,
}

/// How much a store keeps. Past a bound on records, it drops that site's oldest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The most live challenges, and the most receipts, of one site.
    pub max_live: usize,
    /// The most ids of one site.
    pub max_ids: usize,
    /// The most leaky buckets of clients. Past it the least active are dropped, but none that has
    /// been full and has not yet drained. Up to half may be kept in that way.
    pub max_buckets: usize,
}

impl Default for Bounds {
    fn default() -> Self {
        Self {
            max_live: 1_000_000,
            max_ids: 1_000_000,
            max_buckets: 400_000,
        }
    }
}

pub struct Record {
    /// The site whose `max_live` this counts against.
    pub site: SiteId,
    pub expires: Millis,
    /// Its first byte is the version of its format.
    pub data: Box<[u8]>,
}

/// A record that was taken while it was live.
#[derive(Debug, PartialEq, Eq)]
pub struct Taken {
    pub data: Box<[u8]>,
    /// The time by the clock of the replica that stored it. Times in `data` compare with this, even
    /// if that clock and the caller's differ.
    pub writers_now: Millis,
}

/// An id that was live.
#[derive(Debug, PartialEq, Eq)]
pub struct SpentId {
    pub taken: Taken,
    /// It was spent before, with the same `retry` key.
    pub is_repeat: bool,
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
    pub scope: Scope,
}

/// Whose events a bucket counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The config bounds how many such buckets there are, so none is ever dropped.
    Site,
    /// An address or a network. These count against [`Bounds::max_buckets`].
    Client,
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
    /// Holds each bucket's level before the call, in the order of the increments.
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

/// Each method is one atomic step, however many tasks or replicas call it at once. `now` is
/// the caller's time, which need not be another replica's.
#[async_trait]
pub trait Store: Send + Sync {
    async fn put_challenge(&self, key: Digest, record: Record, now: Millis) -> Result<()>;

    /// Removes a challenge, and returns its data if it was still live.
    async fn take_challenge(&self, key: Digest, now: Millis) -> Result<Option<Taken>>;

    async fn put_id(&self, key: Digest, record: Record, now: Millis) -> Result<()>;

    /// Spends an id, and returns its data if it was still live. An id that was spent with a `retry`
    /// key is returned again for that key, and only for it, until it expires.
    async fn take_id(
        &self,
        key: Digest,
        retry: Option<Uuid>,
        now: Millis,
    ) -> Result<Option<SpentId>>;

    /// An id's data if it is live and was never spent, not even with a `retry` key. Changes nothing.
    async fn peek_id(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>>;

    /// Receipts have a bound of their own, so they never push out a challenge or an id.
    async fn put_receipt(&self, key: Digest, record: Record, now: Millis) -> Result<()>;

    /// Removes a receipt, and returns its data if it was still live.
    async fn take_receipt(&self, key: Digest, now: Millis) -> Result<Option<Taken>>;

    /// Returns how many other slots are held. The slot was given if that is below the limit.
    async fn hold_slot(&self, hold: Hold, now: Millis) -> Result<u32>;

    /// Applies all of the increments, or none if one is rejected.
    async fn fill_buckets(&self, increments: &[Increment], now: Millis) -> Result<FillOutcome>;

    /// Fails if a challenge could not be issued or answered.
    async fn ping(&self) -> Result<()>;

    /// Frees what has expired, in a store that does not do so by itself. May block.
    fn sweep(&self, _now: Millis) {}

    /// `None` for a store that other replicas share.
    fn counts(&self) -> Option<StoreCounts> {
        None
    }

    /// `None` for a store that only this process uses.
    fn shared_documents(self: Arc<Self>) -> Option<Arc<dyn Documents>> {
        None
    }
}

/// Needs a Tokio runtime. A Redis that is down is no error here: calls fail until it is up.
///
/// A record whose data has a later format than `newest_format` is a newer replica's. To take it is an
/// error, and leaves it in place.
pub fn open(settings: &Settings, newest_format: u8) -> Arc<dyn Store> {
    match &settings.redis {
        Some(redis) => Arc::new(redis::RedisStore::open(
            redis,
            settings.bounds,
            newest_format,
        )),
        None => Arc::new(MemoryStore::new(settings.bounds)),
    }
}
