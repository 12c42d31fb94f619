//! The shared store: Redis or Valkey. Each method is one command or one script, and so atomic.

mod advice;
mod connection;
pub mod layout;
mod link;
mod sentinel;

use async_trait::async_trait;
use redis::{Script, cmd};
use uuid::Uuid;

use super::{Charge, Charged, Record, Result, Store};
use crate::clock::Millis;
use crate::config::store::Redis;
use crate::digest::Digest;
use layout::{Entry, Keys};
use link::Link;

pub struct RedisStore {
    link: Link,
    keys: Keys,
    take_id: Script,
    charge: Script,
}

impl RedisStore {
    /// Returns at once, and connects in the background for as long as the store lives.
    pub fn open(settings: &Redis) -> Self {
        let keys = Keys::new(&settings.prefix);
        Self {
            link: Link::start(settings.clone(), keys.probe()),
            keys,
            take_id: Script::new(include_str!("take_id.lua")),
            charge: Script::new(include_str!("charge.lua")),
        }
    }

    async fn put(&self, entry: Entry, key: Digest, record: Record, now: Millis) -> Result<()> {
        let mut set = cmd("SET");
        set.arg(self.keys.of(entry, key))
            .arg(layout::wrap(entry, &record))
            // A span, not a moment, so that Redis's own clock does not matter.
            .arg("PX")
            .arg(record.expires.saturating_sub(now).max(1));
        self.link.command(&set).await
    }
}

#[async_trait]
impl Store for RedisStore {
    async fn put_challenge(&self, key: Digest, record: Record, now: Millis) -> Result<()> {
        self.put(Entry::Challenge, key, record, now).await
    }

    async fn take_challenge(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>> {
        let mut take = cmd("GETDEL");
        take.arg(self.keys.of(Entry::Challenge, key));
        layout::unwrap(Entry::Challenge, self.link.command(&take).await?, now)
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
            take.arg(&layout::spender(key, retry).0[..]);
        }
        layout::unwrap(Entry::Id, self.link.script(&take).await?, now)
    }

    async fn charge(&self, charges: &[Charge], now: Millis) -> Result<Charged> {
        let mut script = self.charge.arg(now);
        for charge in charges {
            script
                .key(self.keys.of(Entry::Meter, charge.meter))
                .arg(charge.cost)
                .arg(charge.capacity)
                .arg(charge.strict);
        }
        Ok(match self.link.script(&script).await? {
            (0, levels) => Charged::Levels(levels),
            (wait, _) => Charged::Refused { wait },
        })
    }

    async fn ping(&self) -> Result<()> {
        self.link.command(&self.keys.probe()).await
    }
}

#[cfg(test)]
mod tests;
