//! The shared store: Redis or Valkey. Each method is one command or one script, and so atomic.

mod advice;
mod connection;
pub mod layout;
mod link;
mod sentinel;
mod settings;
mod tls;

use async_trait::async_trait;
use redis::{Script, cmd};
use uuid::Uuid;

use super::{FillOutcome, Hold, Increment, Overflow, Record, Result, Store};
use crate::clock::Millis;
use crate::digest::Digest;
use layout::{Entry, Keys};
use link::Link;
pub use settings::{Address, Login, Sentinels, Server, Settings};
pub use tls::{Identity, Tls};

pub struct RedisStore {
    link: Link,
    keys: Keys,
    take_id: Script,
    fill_buckets: Script,
    hold_slot: Script,
}

impl RedisStore {
    /// Returns at once, and connects in the background for as long as the store lives.
    pub fn open(settings: &Settings) -> Self {
        let keys = Keys::new(&settings.prefix);
        Self {
            link: Link::start(settings.clone(), keys.probe()),
            keys,
            take_id: Script::new(include_str!("take_id.lua")),
            fill_buckets: Script::new(include_str!("fill_buckets.lua")),
            hold_slot: Script::new(include_str!("hold_slot.lua")),
        }
    }

    async fn put(&self, entry: Entry, key: Digest, record: Record, now: Millis) -> Result<()> {
        let mut set = cmd("SET");
        set.arg(self.keys.of(entry, key))
            .arg(layout::wrap(entry, &record))
            // A relative expiry, so that Redis's clock does not matter.
            .arg("PX")
            .arg(record.expires.saturating_sub(now).max(1));
        self.link.command(&set).await
    }

    async fn take(&self, entry: Entry, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>> {
        let mut take = cmd("GETDEL");
        take.arg(self.keys.of(entry, key));
        layout::unwrap(entry, self.link.command(&take).await?, now)
    }
}

#[async_trait]
impl Store for RedisStore {
    async fn put_challenge(&self, key: Digest, record: Record, now: Millis) -> Result<()> {
        self.put(Entry::Challenge, key, record, now).await
    }

    async fn take_challenge(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>> {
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
    ) -> Result<Option<Box<[u8]>>> {
        let mut take = self.take_id.key(self.keys.of(Entry::Id, key));
        if let Some(retry) = retry {
            take.arg(&layout::retry_mark(key, retry).0[..]);
        }
        layout::unwrap(Entry::Id, self.link.script(&take).await?, now)
    }

    async fn peek_id(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>> {
        let mut get = cmd("GET");
        get.arg(self.keys.of(Entry::Id, key));
        layout::unwrap_unspent_id(self.link.command(&get).await?, now)
    }

    async fn put_receipt(&self, key: Digest, record: Record, now: Millis) -> Result<()> {
        self.put(Entry::Receipt, key, record, now).await
    }

    async fn take_receipt(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>> {
        self.take(Entry::Receipt, key, now).await
    }

    async fn hold_slot(&self, hold: Hold, now: Millis) -> Result<u32> {
        let mut script = self.hold_slot.key(self.keys.of(Entry::Quota, hold.quota));
        script.arg((now, hold.limit, hold.until, hold.replaces.unwrap_or(0)));
        self.link.script(&script).await
    }

    async fn fill_buckets(&self, increments: &[Increment], now: Millis) -> Result<FillOutcome> {
        let mut script = self.fill_buckets.arg(now);
        for increment in increments {
            script
                .key(self.keys.of(Entry::Bucket, increment.bucket))
                .arg(increment.amount)
                .arg(increment.capacity)
                .arg(increment.overflow == Overflow::Reject);
        }
        Ok(match self.link.script(&script).await? {
            (0, levels) => FillOutcome::Accepted(levels),
            (wait, _) => FillOutcome::Rejected { retry_after: wait },
        })
    }

    async fn ping(&self) -> Result<()> {
        self.link.command(&self.keys.probe()).await
    }
}

#[cfg(test)]
mod tests;
