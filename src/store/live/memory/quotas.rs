//! The slots that are held of each quota.

use std::collections::{BTreeMap, HashMap};

use super::entry::Entry;
use crate::clock::Millis;
use crate::digest::Digest;
use crate::store::Hold;

/// For each quota, how many slots are freed at each time.
#[derive(Default)]
pub struct Quotas(HashMap<Digest, BTreeMap<Millis, u32>>);

impl Quotas {
    pub fn hold(&mut self, hold: Hold, now: Millis) -> u32 {
        let slots = self.0.entry(hold.quota).or_default();
        slots.retain(|&freed_at, _| now < freed_at);
        let held = slots.values().sum();
        if held < hold.limit {
            *slots.entry(hold.until).or_default() += 1;
        }
        held
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Entry> {
        self.0
            .drain()
            .map(|(quota, slots)| Entry::Quota(quota, slots))
    }

    pub fn restore(&mut self, quota: Digest, slots: BTreeMap<Millis, u32>) {
        let own = self.0.entry(quota).or_default();
        for (freed_at, count) in slots {
            *own.entry(freed_at).or_default() += count;
        }
    }

    pub fn sweep(&mut self, now: Millis) {
        self.0
            .retain(|_, slots| slots.keys().next_back().is_some_and(|&last| now < last));
    }
}
