//! A bounded table of leaky buckets.

use std::collections::HashMap;

use super::entry::{BucketClass, Entry};
use crate::clock::{Millis, SECOND};
use crate::digest::Digest;
use crate::store::{BucketOwner, FillOutcome, Increment, Overflow};

/// A sweep walks the whole table, so it is done less often than for records.
const SWEEP_INTERVAL: Millis = 60 * SECOND;

/// When each bucket will be empty.
type Table = HashMap<Digest, Millis>;

pub struct LeakyBuckets {
    sites: Table,
    /// Clients' buckets that have been full. Dropping one would free a rate-limited client.
    kept: Table,
    droppable: Table,
    max: usize,
    next_sweep: Millis,
}

impl LeakyBuckets {
    pub fn new(max: usize) -> Self {
        Self {
            sites: Table::new(),
            kept: Table::new(),
            droppable: Table::new(),
            max,
            next_sweep: 0,
        }
    }

    pub fn fill(&mut self, increments: &[Increment], now: Millis) -> FillOutcome {
        let level = |increment: &Increment| {
            [&self.droppable, &self.sites, &self.kept]
                .into_iter()
                .find_map(|table| table.get(&increment.bucket))
                .map_or(0, |at| at.saturating_sub(now))
        };
        let levels: Vec<_> = increments.iter().map(level).collect();
        let excess = |(increment, level): (&Increment, &Millis)| {
            (level + increment.amount).saturating_sub(increment.capacity)
        };
        let rejecting = increments
            .iter()
            .zip(&levels)
            .filter(|(increment, _)| increment.overflow == Overflow::Reject);
        if let Some(wait @ 1..) = rejecting.map(excess).max() {
            return FillOutcome::Rejected { retry_after: wait };
        }
        for (increment, level) in increments
            .iter()
            .zip(&levels)
            .filter(|(increment, _)| increment.amount > 0)
        {
            let raised = (level + increment.amount).min(increment.capacity);
            self.table_for(increment, raised)
                .insert(increment.bucket, now + raised);
        }
        FillOutcome::Accepted(levels)
    }

    pub fn sweep(&mut self, now: Millis) {
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP_INTERVAL;
            for table in [&mut self.sites, &mut self.kept, &mut self.droppable] {
                table.retain(|_, at| *at > now);
                table.shrink_to(2 * table.len());
            }
        }
    }

    pub fn drain(&mut self, now: Millis) -> impl Iterator<Item = Entry> {
        let tables = [
            (BucketClass::Site, &mut self.sites),
            (BucketClass::Kept, &mut self.kept),
            (BucketClass::Droppable, &mut self.droppable),
        ];
        tables.into_iter().flat_map(move |(class, table)| {
            let live = table.drain().filter(move |&(_, empty_at)| now < empty_at);
            live.map(move |(bucket, empty_at)| Entry::Bucket(bucket, class, empty_at))
        })
    }

    /// If the bucket has been filled here too, the higher level counts.
    pub fn restore(&mut self, bucket: Digest, class: BucketClass, empty_at: Millis) {
        let own = [&mut self.sites, &mut self.kept, &mut self.droppable]
            .map(|table| table.remove(&bucket));
        let has_room = self.kept.len() + self.droppable.len() < self.max;
        let table = match class {
            BucketClass::Site => &mut self.sites,
            _ if !has_room => return,
            BucketClass::Kept if self.kept.len() < self.max / 2 => &mut self.kept,
            _ => &mut self.droppable,
        };
        table.insert(
            bucket,
            own.into_iter().flatten().fold(empty_at, Millis::max),
        );
    }

    pub fn len(&self) -> usize {
        self.sites.len() + self.kept.len() + self.droppable.len()
    }

    /// Makes room for a bucket that is raised to `level`, and returns where it belongs.
    fn table_for(&mut self, increment: &Increment, level: Millis) -> &mut Table {
        if increment.owner == BucketOwner::Site {
            return &mut self.sites;
        }
        if self.kept.contains_key(&increment.bucket) {
            return &mut self.kept;
        }
        self.droppable.remove(&increment.bucket);
        if self.kept.len() + self.droppable.len() >= self.max {
            self.forget_least_active();
        }
        let is_full = level + increment.amount > increment.capacity;
        if is_full && self.kept.len() < self.max / 2 {
            &mut self.kept
        } else {
            &mut self.droppable
        }
    }

    /// Drops the emptiest quarter at once, so that the scan is rarely needed.
    fn forget_least_active(&mut self) {
        let mut buckets: Vec<_> = self.droppable.drain().collect();
        let last = buckets.len() / 4;
        buckets.select_nth_unstable_by_key(last, |&(_, at)| at);
        self.droppable.extend(buckets.drain(last + 1..));
    }
}
