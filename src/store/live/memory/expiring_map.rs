//! Records that expire, with a bound for each site.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use dashmap::DashMap;

use crate::clock::Millis;
use crate::digest::Digest;
use crate::site_id::SiteId;
use crate::store::Record;
use crate::sync::lock;

/// A sweep lets go of a site's lock after this many records, so that requests do not queue behind it.
const SWEEP_BATCH: usize = 1024;

/// `Extra` is a value kept beside each record.
pub struct ExpiringMap<Extra> {
    records: DashMap<Digest, (Record, Extra)>,
    sites: DashMap<SiteId, Arc<SiteQueue>>,
    max_per_site: usize,
}

/// One site's keys, oldest first. A taken key stays in the queue until it comes to the front.
#[derive(Default)]
struct SiteQueue {
    queue: Mutex<VecDeque<Digest>>,
    live: AtomicUsize,
}

impl<Extra> ExpiringMap<Extra> {
    pub fn new(max_per_site: usize) -> Self {
        Self {
            records: DashMap::new(),
            sites: DashMap::new(),
            max_per_site,
        }
    }

    pub fn put(&self, key: Digest, record: Record, extra: Extra) {
        let site = self.site_queue(record.site);
        let mut queue = lock(&site.queue);
        while site.live.load(Relaxed) >= self.max_per_site {
            let Some(oldest) = queue.pop_front() else {
                break;
            };
            self.remove_if(oldest, |_| true);
        }
        // Taken keys would otherwise pile up behind one that is left unanswered.
        if queue.len() > 2 * self.max_per_site {
            queue.retain(|key| self.records.contains_key(key));
        }
        site.live.fetch_add(1, Relaxed);
        self.records.insert(key, (record, extra));
        queue.push_back(key);
    }

    pub fn take_if(
        &self,
        key: Digest,
        now: Millis,
        condition: impl FnOnce(&Extra) -> bool,
    ) -> Option<Box<[u8]>> {
        let record = self.remove_if(key, |(_, extra)| condition(extra))?;
        (now < record.expires).then_some(record.data)
    }

    /// Leaves the record in place. `condition` may change its `Extra`, under the record's lock.
    pub fn copy_if(
        &self,
        key: Digest,
        now: Millis,
        condition: impl FnOnce(&mut Extra) -> bool,
    ) -> Option<Box<[u8]>> {
        self.update(key, now, |record, extra| {
            condition(extra).then(|| record.data.clone())
        })
    }

    /// Calls `change` under the record's lock, if the record is live.
    pub fn update<T>(
        &self,
        key: Digest,
        now: Millis,
        change: impl FnOnce(&mut Record, &mut Extra) -> Option<T>,
    ) -> Option<T> {
        let mut entry = self.records.get_mut(&key)?;
        let (record, extra) = &mut *entry;
        (now < record.expires).then(|| change(record, extra))?
    }

    pub fn sweep(&self, now: Millis) {
        let sites: Vec<_> = self.sites.iter().map(|site| Arc::clone(&site)).collect();
        for site in sites {
            while self.sweep_batch(&mut lock(&site.queue), now) == SWEEP_BATCH {}
        }
        if self.records.capacity() > 8 * self.records.len() + SWEEP_BATCH {
            self.records.shrink_to_fit();
        }
    }

    /// Takes out the live records, each site's oldest first.
    pub fn drain<E>(
        &self,
        now: Millis,
        mut each: impl FnMut(Digest, Record, Extra) -> Result<(), E>,
    ) -> Result<(), E> {
        let sites: Vec<_> = self.sites.iter().map(|site| Arc::clone(&site)).collect();
        for site in sites {
            let keys = std::mem::take(&mut *lock(&site.queue));
            for (key, (record, extra)) in keys.iter().filter_map(|key| self.records.remove(key)) {
                site.live.fetch_sub(1, Relaxed);
                if now < record.expires {
                    each(key, record, extra)?;
                }
            }
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.sites.iter().map(|site| site.live.load(Relaxed)).sum()
    }

    /// Records expire in nearly the order of their arrival, so only the front needs a look.
    fn sweep_batch(&self, queue: &mut VecDeque<Digest>, now: Millis) -> usize {
        let is_gone = |key: &&Digest| {
            self.remove_if(**key, |(record, _)| record.expires <= now)
                .is_some()
                || !self.records.contains_key(key)
        };
        let gone = queue.iter().take(SWEEP_BATCH).take_while(is_gone).count();
        queue.drain(..gone);
        if queue.capacity() > 8 * queue.len() + SWEEP_BATCH {
            queue.shrink_to_fit();
        }
        gone
    }

    fn remove_if(
        &self,
        key: Digest,
        condition: impl FnOnce(&(Record, Extra)) -> bool,
    ) -> Option<Record> {
        let (_, (record, _)) = self.records.remove_if(&key, |_, entry| condition(entry))?;
        self.site_queue(record.site).live.fetch_sub(1, Relaxed);
        Some(record)
    }

    fn site_queue(&self, site: SiteId) -> Arc<SiteQueue> {
        let known = self.sites.get(&site).map(|known| Arc::clone(&known));
        known.unwrap_or_else(|| Arc::clone(&self.sites.entry(site).or_default()))
    }

    #[cfg(test)]
    pub fn queued(&self, site: SiteId) -> usize {
        lock(&self.site_queue(site).queue).len()
    }
}
