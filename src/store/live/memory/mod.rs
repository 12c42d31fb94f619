//! The default store: this process's memory.

mod entry;
mod expiring_map;
mod leaky_buckets;
mod mailboxes;
mod quotas;

use std::io;
use std::sync::Mutex;

use async_trait::async_trait;
use uuid::Uuid;

use crate::clock::Millis;
use crate::digest::Digest;
use crate::site_id::SiteId;
use crate::store::{
    Bounds, Budget, Draw, Drawn, FillOutcome, Hold, Increment, MailboxLimit, MailboxPass,
    MailboxVerdict, Record, Result, SpentId, Store, StoreCounts, Taken,
};
use crate::sync::lock;
pub use entry::Entry;
use expiring_map::ExpiringMap;
use leaky_buckets::LeakyBuckets;
use mailboxes::Mailboxes;
use quotas::Quotas;

pub struct MemoryStore {
    challenges: ExpiringMap<()>,
    /// Each with the idempotency key that spent it, if one has.
    ids: ExpiringMap<Option<Uuid>>,
    receipts: ExpiringMap<()>,
    /// Their records have no data.
    budgets: ExpiringMap<Budget>,
    buckets: Mutex<LeakyBuckets>,
    quotas: Mutex<Quotas>,
    generation: Mutex<Digest>,
    mailboxes: Mutex<Mailboxes>,
    /// Of the mailboxes' counts that may be repeated. The data is the verdict's number.
    verdicts: ExpiringMap<()>,
}

impl MemoryStore {
    pub fn new(bounds: Bounds) -> Self {
        Self {
            challenges: ExpiringMap::new(bounds.max_live),
            ids: ExpiringMap::new(bounds.max_ids),
            receipts: ExpiringMap::new(bounds.max_live),
            budgets: ExpiringMap::new(bounds.max_live),
            buckets: Mutex::new(LeakyBuckets::new(bounds.max_buckets)),
            quotas: Mutex::default(),
            generation: Mutex::new(Digest(rand::random())),
            mailboxes: Mutex::new(Mailboxes::new(bounds.max_mailboxes)),
            verdicts: ExpiringMap::new(bounds.max_ids),
        }
    }

    /// Takes out every live entry. Challenges come last, since a lost one costs its visitor the least.
    pub fn drain(
        &self,
        now: Millis,
        mut each: impl FnMut(Entry) -> io::Result<()>,
    ) -> io::Result<()> {
        self.ids.drain(now, |key, record, spent_by| {
            each(Entry::Id(key, record, spent_by))
        })?;
        self.verdicts
            .drain(now, |key, record, ()| each(Entry::Verdict(key, record)))?;
        self.receipts
            .drain(now, |key, record, ()| each(Entry::Receipt(key, record)))?;
        self.budgets.drain(now, |key, record, budget| {
            each(Entry::Budget(key, record, budget))
        })?;
        let generation = std::mem::replace(&mut *lock(&self.generation), Digest(rand::random()));
        lock(&self.buckets).drain(now).try_for_each(&mut each)?;
        each(Entry::Generation(generation))?;
        lock(&self.quotas).drain().try_for_each(&mut each)?;
        lock(&self.mailboxes).drain().try_for_each(&mut each)?;
        self.challenges
            .drain(now, |key, record, ()| each(Entry::Challenge(key, record)))
    }

    /// Adds an entry that was drained from another store.
    pub fn restore(&self, entry: Entry, now: Millis) {
        match entry {
            Entry::Id(_, record, _)
            | Entry::Receipt(_, record)
            | Entry::Budget(_, record, _)
            | Entry::Challenge(_, record)
                if record.expires <= now => {}
            Entry::Id(key, record, spent_by) => self.ids.put(key, record, spent_by),
            Entry::Receipt(key, record) => self.receipts.put(key, record, ()),
            Entry::Budget(key, record, budget) => self.budgets.put(key, record, budget),
            Entry::Challenge(key, record) => self.challenges.put(key, record, ()),
            Entry::Bucket(bucket, class, empty_at) => {
                lock(&self.buckets).restore(bucket, class, empty_at)
            }
            Entry::Generation(generation) => *lock(&self.generation) = generation,
            Entry::Mailbox(site, mailbox, is_kept, series) => {
                lock(&self.mailboxes).restore(site, mailbox, is_kept, &series)
            }
            Entry::Verdict(key, record) => self.verdicts.put(key, record, ()),
            Entry::Quota(quota, slots) => lock(&self.quotas).restore(quota, slots),
        }
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn put_challenge(&self, key: Digest, record: Record, _now: Millis) -> Result<()> {
        self.challenges.put(key, record, ());
        Ok(())
    }

    async fn take_challenge(&self, key: Digest, now: Millis) -> Result<Option<Taken>> {
        Ok(take(&self.challenges, key, now))
    }

    async fn put_id(&self, key: Digest, record: Record, _now: Millis) -> Result<()> {
        self.ids.put(key, record, None);
        Ok(())
    }

    async fn take_id(
        &self,
        key: Digest,
        retry: Option<Uuid>,
        now: Millis,
    ) -> Result<Option<SpentId>> {
        let mut is_repeat = false;
        let data = match retry {
            None => self.ids.take_if(key, now, Option::is_none),
            Some(retry) => self.ids.copy_if(key, now, |spent_by| {
                is_repeat = spent_by.is_some();
                *spent_by.get_or_insert(retry) == retry
            }),
        };
        let taken = data.map(|data| taken(data, now));
        Ok(taken.map(|taken| SpentId { taken, is_repeat }))
    }

    async fn peek_id(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>> {
        Ok(self.ids.copy_if(key, now, |spent_by| spent_by.is_none()))
    }

    async fn put_receipt(&self, key: Digest, record: Record, _now: Millis) -> Result<()> {
        self.receipts.put(key, record, ());
        Ok(())
    }

    async fn take_receipt(&self, key: Digest, now: Millis) -> Result<Option<Taken>> {
        Ok(take(&self.receipts, key, now))
    }

    async fn peek_receipt(&self, key: Digest, now: Millis) -> Result<Option<Taken>> {
        let data = self.receipts.copy_if(key, now, |()| true);
        Ok(data.map(|data| taken(data, now)))
    }

    async fn put_budget(
        &self,
        key: Digest,
        site: SiteId,
        budget: Budget,
        expires: Millis,
        _now: Millis,
    ) -> Result<()> {
        let data = Box::default();
        self.budgets.put(
            key,
            Record {
                site,
                expires,
                data,
            },
            budget,
        );
        Ok(())
    }

    async fn draw_on_budget(&self, key: Digest, draw: Draw, now: Millis) -> Result<Option<Drawn>> {
        let change = |record: &mut Record, budget: &mut Budget| {
            draw_on(budget, &mut record.expires, draw, now)
        };
        Ok(self.budgets.update(key, now, change))
    }

    async fn hold_slot(&self, hold: Hold, now: Millis) -> Result<u32> {
        Ok(lock(&self.quotas).hold(hold, now))
    }

    async fn fill_buckets(&self, increments: &[Increment], now: Millis) -> Result<FillOutcome> {
        Ok(lock(&self.buckets).fill(increments, now))
    }

    async fn generation(&self) -> Result<Digest> {
        Ok(*lock(&self.generation))
    }

    async fn count_mailbox(&self, pass: MailboxPass, now: Millis) -> Result<MailboxVerdict> {
        // This lock also keeps two tries of one call from both missing its verdict.
        let mut mailboxes = lock(&self.mailboxes);
        let earlier = pass
            .retry
            .and_then(|(key, _)| self.verdicts.copy_if(key, now, |()| true));
        if let Some(verdict) = earlier.and_then(|data| MailboxVerdict::from_number(*data.first()?))
        {
            return Ok(verdict);
        }
        let verdict = match pass.limit {
            MailboxLimit::PerDay(limit) => mailboxes.count(&pass, limit, now),
            MailboxLimit::Unlimited => MailboxVerdict::Accepted,
            MailboxLimit::Blocked => MailboxVerdict::Blocked,
        };
        if let Some((key, expires)) = pass.retry {
            let (site, data) = (pass.site, [verdict as u8].into());
            self.verdicts.put(
                key,
                Record {
                    site,
                    expires,
                    data,
                },
                (),
            );
        }
        Ok(verdict)
    }

    async fn ping(&self) -> Result<()> {
        Ok(())
    }

    fn sweep(&self, now: Millis) {
        self.challenges.sweep(now);
        self.ids.sweep(now);
        self.receipts.sweep(now);
        self.budgets.sweep(now);
        lock(&self.buckets).sweep(now);
        lock(&self.quotas).sweep(now);
        lock(&self.mailboxes).sweep(now);
        self.verdicts.sweep(now);
    }

    fn counts(&self) -> Option<StoreCounts> {
        Some(StoreCounts {
            challenges: self.challenges.len(),
            ids: self.ids.len(),
            buckets: lock(&self.buckets).len(),
            mailboxes: lock(&self.mailboxes).len(),
        })
    }
}

fn draw_on(budget: &mut Budget, expires: &mut Millis, draw: Draw, now: Millis) -> Option<Drawn> {
    let has_requests = draw.from_requests && now + draw.grace < *expires;
    let drawn = match budget.requests {
        1 if has_requests => Drawn::LastRequest,
        2.. if has_requests => Drawn::Request,
        _ if draw.from_reserve && budget.reserve > 0 => Drawn::Reserve,
        _ => return None,
    };
    match drawn {
        _ if draw.only_reads => {}
        Drawn::Request => budget.requests -= 1,
        Drawn::LastRequest => (budget.requests, *expires) = (0, now + draw.grace),
        Drawn::Reserve => budget.reserve -= 1,
    }
    Some(drawn)
}

fn take(records: &ExpiringMap<()>, key: Digest, now: Millis) -> Option<Taken> {
    let data = records.take_if(key, now, |()| true)?;
    Some(taken(data, now))
}

/// Only this process writes here, so the writer's clock is the caller's.
fn taken(data: Box<[u8]>, now: Millis) -> Taken {
    Taken {
        data,
        writers_now: now,
    }
}

#[cfg(test)]
mod tests;
