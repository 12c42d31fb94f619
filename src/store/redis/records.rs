//! One kind of record: challenges, ids, receipts or budgets. `script/prelude.lua` reads what this writes.

use std::sync::Arc;

use uuid::Uuid;

use super::link::Link;
use crate::clock::Millis;
use crate::digest::Digest;
use crate::store::{Draw, Drawn, Record, Result, SpentId, Taken};

/// The first byte of a value.
const LAYOUT_VERSION: u8 = 2;

pub struct Records {
    pub link: Arc<Link>,
    /// Names the kind in a key.
    pub letter: char,
    /// The room in a value for the mark of the idempotency key that spent it. Only ids have any.
    pub mark_length: usize,
    pub max_per_site: usize,
    pub newest_format: u8,
}

/// A script's reply: the data, the time by its writer's clock, and whether it was spent before.
type Found = Option<(Vec<u8>, Millis, bool)>;

impl Records {
    pub async fn put(&self, key: Digest, record: Record, now: Millis) -> Result<()> {
        let index = self.link.key(format!("{}s", self.letter), record.site);
        let keys = (self.link.key(self.letter, key), index);
        let (expires, mark) = (record.expires.to_be_bytes(), vec![0; self.mark_length]);
        let head = [&[LAYOUT_VERSION][..], &expires, &mark, &record.site.0].concat();
        let value = [&head[..], &record.data].concat();
        let life = record.expires.saturating_sub(now).max(1);
        let arguments = (value, life, self.max_per_site);
        self.link.run("put", keys, arguments).await
    }

    pub async fn take(
        &self,
        key: Digest,
        retry: Option<Uuid>,
        now: Millis,
    ) -> Result<Option<SpentId>> {
        let mark = retry.map(|retry| Digest::of("retry", &[&key.0, retry.as_bytes()]).0);
        let mark = mark.map_or(Vec::new(), Vec::from);
        self.read("take", key, now, mark).await
    }

    pub async fn peek(&self, key: Digest, now: Millis) -> Result<Option<Taken>> {
        let found = self.read("peek", key, now, Vec::new()).await?;
        Ok(found.map(|found| found.taken))
    }

    pub async fn draw(&self, key: Digest, draw: Draw, now: Millis) -> Result<Option<Drawn>> {
        let key = self.link.key(self.letter, key);
        let allowed = (
            draw.grace,
            draw.from_requests,
            draw.from_reserve,
            draw.only_reads,
        );
        let arguments = (self.mark_length, self.newest_format, now, allowed);
        Ok(match self.link.run("draw", key, arguments).await? {
            1_u8 => Some(Drawn::Reserve),
            2 => Some(Drawn::Request),
            3 => Some(Drawn::LastRequest),
            _ => None,
        })
    }

    async fn read(
        &self,
        operation: &str,
        key: Digest,
        now: Millis,
        mark: Vec<u8>,
    ) -> Result<Option<SpentId>> {
        let key = self.link.key(self.letter, key);
        let arguments = (self.mark_length, self.newest_format, now, mark);
        let found: Found = self.link.run(operation, key, arguments).await?;
        Ok(found.map(|(data, writers_now, is_repeat)| {
            let data = data.into();
            let taken = Taken { data, writers_now };
            SpentId { taken, is_repeat }
        }))
    }
}
