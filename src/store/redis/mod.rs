//! The shared store: Redis or Valkey. Each method is one command or one script, and so atomic.
//!
//! Time is how long Redis says that a key has left, so replicas need not agree on the time of day.

mod advice;
mod cluster;
mod connection;
mod documents;
mod health;
pub mod layout;
mod link;
mod script;
mod sentinel;
mod session;
mod settings;
mod supervisor;
mod tls;

use std::sync::Arc;

use async_trait::async_trait;
use redis::{ToRedisArgs, cmd};
use uuid::Uuid;

use super::{
    Bounds, BucketOwner, Documents, FillOutcome, Hold, Increment, Overflow, Record, Result,
    SpentId, Store, Taken,
};
use crate::clock::Millis;
use crate::digest::Digest;
use layout::{Entry, Keys};
use link::Link;
pub use settings::{Address, Login, Sentinels, Server, Settings};
pub use tls::{Identity, Tls, Trust};

pub struct RedisStore {
    link: Link,
    keys: Keys,
    bounds: Bounds,
    newest_format: u8,
}

impl RedisStore {
    /// Returns at once, and connects in the background for as long as the store lives.
    pub fn open(settings: &Settings, bounds: Bounds, newest_format: u8) -> Self {
        let is_cluster = matches!(settings.server, Server::Cluster(_));
        let keys = Keys::new(&settings.prefix, is_cluster);
        Self {
            link: Link::start(settings.clone(), keys.probes(), bounds),
            keys,
            bounds,
            newest_format,
        }
    }

    async fn put(&self, entry: Entry, key: Digest, record: Record, now: Millis) -> Result<()> {
        let max = match entry {
            Entry::Id => self.bounds.max_ids,
            _ => self.bounds.max_live,
        };
        let keys = (
            self.keys.of(entry, key),
            self.keys.site_index(entry, record.site),
        );
        let life = record.expires.saturating_sub(now).max(1);
        let arguments = (layout::wrap(entry, &record), life, max);
        self.link.script("put", keys, arguments).await
    }

    async fn take(&self, entry: Entry, key: Digest, now: Millis) -> Result<Option<Taken>> {
        let found = self.spend(entry, key, None).await?;
        found.map_or(Ok(None), |(value, life)| {
            layout::unwrap(entry, &value, life, now)
        })
    }

    /// The value as it was before, and its remaining life.
    async fn spend(
        &self,
        entry: Entry,
        key: Digest,
        retry: Option<Uuid>,
    ) -> Result<Option<(Vec<u8>, Option<Millis>)>> {
        let retry_mark = retry.map_or(Vec::new(), |retry| layout::retry_mark(key, retry).0.into());
        let arguments = (entry.head_length(), self.newest_format, retry_mark);
        self.link
            .script("take", self.keys.of(entry, key), arguments)
            .await
    }
}

#[async_trait]
impl Store for RedisStore {
    async fn put_challenge(&self, key: Digest, record: Record, now: Millis) -> Result<()> {
        self.put(Entry::Challenge, key, record, now).await
    }

    async fn take_challenge(&self, key: Digest, now: Millis) -> Result<Option<Taken>> {
        self.take(Entry::Challenge, key, now).await
    }

    async fn put_id(&self, key: Digest, record: Record, now: Millis) -> Result<()> {
        self.put(Entry::Id, key, record, now).await
    }

    async fn take_id(
        &self,
        key: Digest,
        retry: Option<Uuid>,
        now: Millis,
    ) -> Result<Option<SpentId>> {
        let found = self.spend(Entry::Id, key, retry).await?;
        found.map_or(Ok(None), |(value, life)| {
            layout::unwrap_id(&value, life, now)
        })
    }

    async fn peek_id(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>> {
        let mut get = cmd("GET");
        get.arg(self.keys.of(Entry::Id, key));
        let found: Option<Vec<u8>> = self.link.command(&get).await?;
        let id = found.map_or(Ok(None), |value| layout::unwrap_id(&value, None, now))?;
        Ok(id.filter(|id| !id.is_repeat).map(|id| id.taken.data))
    }

    async fn put_receipt(&self, key: Digest, record: Record, now: Millis) -> Result<()> {
        self.put(Entry::Receipt, key, record, now).await
    }

    async fn take_receipt(&self, key: Digest, now: Millis) -> Result<Option<Taken>> {
        self.take(Entry::Receipt, key, now).await
    }

    async fn peek_receipt(&self, key: Digest, now: Millis) -> Result<Option<Taken>> {
        let key = self.keys.of(Entry::Receipt, key);
        let found: Option<(Vec<u8>, _)> = self.link.script("peek", key, &[0; 0]).await?;
        found.map_or(Ok(None), |(value, life)| {
            layout::unwrap(Entry::Receipt, &value, life, now)
        })
    }

    async fn hold_slot(&self, hold: Hold, now: Millis) -> Result<u32> {
        let key = self.keys.of(Entry::Quota, hold.quota);
        let arguments = (now, hold.limit, hold.until, hold.replaces.unwrap_or(0));
        self.link.script("hold_slot", key, arguments).await
    }

    async fn fill_buckets(&self, increments: &[Increment], now: Millis) -> Result<FillOutcome> {
        let mut keys = Vec::from(self.keys.bucket_indexes());
        let mut arguments = (now, self.bounds.max_buckets).to_redis_args();
        for increment in increments {
            keys.push(self.keys.of(Entry::Bucket, increment.bucket));
            let rejects = increment.overflow == Overflow::Reject;
            let is_clients = increment.owner == BucketOwner::Client;
            (increment.amount, increment.capacity, rejects, is_clients)
                .write_redis_args(&mut arguments);
        }
        Ok(
            match self.link.script("fill_buckets", keys, arguments).await? {
                (0, levels) => FillOutcome::Accepted(levels),
                (wait, _) => FillOutcome::Rejected { retry_after: wait },
            },
        )
    }

    async fn ping(&self) -> Result<()> {
        self.link.ready().await
    }

    fn shared_documents(self: Arc<Self>) -> Option<Arc<dyn Documents>> {
        Some(self)
    }
}

#[cfg(test)]
mod tests;
