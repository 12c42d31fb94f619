//! Where challenges, verification ids and the limits' meters live. A store keeps bytes and times;
//! what they mean is the service's business.

#[cfg(test)]
mod conformance;
mod memory;
pub mod redis;

use std::sync::Arc;

use async_trait::async_trait;
use uuid::Uuid;

use crate::clock::Millis;
use crate::config::Config;
use crate::digest::{Digest, SiteId};
pub use memory::MemoryStore;

/// The outcome is unknown, so the caller lets nothing pass. The text is safe to log.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

pub type Result<T> = std::result::Result<T, StoreError>;

pub struct Record {
    /// Whose room it takes up.
    pub site: SiteId,
    pub expires: Millis,
    pub data: Box<[u8]>,
}

/// An addition to a meter. A meter is a leaky bucket whose level is the time it needs to drain.
#[derive(Clone, Copy, Debug)]
pub struct Charge {
    pub meter: Digest,
    /// Zero reads the meter and stores nothing.
    pub cost: Millis,
    pub capacity: Millis,
    /// Whether a charge that does not fit is refused. Otherwise the excess spills.
    pub strict: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Charged {
    /// Every meter was charged. These are their levels from before, in the order of the charges.
    Levels(Vec<Millis>),
    /// No meter was charged. All would fit after this long.
    Refused { wait: Millis },
}

/// How much a store holds.
#[derive(Debug, PartialEq, Eq)]
pub struct Census {
    pub challenges: usize,
    pub ids: usize,
    pub meters: usize,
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

    /// Applies all of the charges or none.
    async fn charge(&self, charges: &[Charge], now: Millis) -> Result<Charged>;

    async fn ping(&self) -> Result<()>;

    /// Frees what has expired, in a store that does not do so by itself. May block.
    fn sweep(&self, _now: Millis) {}

    /// `None` for a store that other replicas share.
    fn census(&self) -> Option<Census> {
        None
    }
}

/// Needs a Tokio runtime. A Redis that is down is no error here: calls fail until it is up.
pub fn open(config: &Config) -> Arc<dyn Store> {
    let startup = &config.startup;
    match &startup.redis {
        Some(settings) => Arc::new(redis::RedisStore::open(settings)),
        None => Arc::new(MemoryStore::new(startup.max_live, startup.max_meters)),
    }
}
