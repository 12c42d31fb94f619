//! A bounded table of leaky buckets.

use std::collections::HashMap;

use crate::clock::{Millis, SECOND};
use crate::digest::Digest;
use crate::store::{FillOutcome, Increment, Overflow};

/// A sweep walks the whole table, so it is done less often than for records.
const SWEEP_INTERVAL: Millis = 60 * SECOND;

pub struct LeakyBuckets {
    empty_at: HashMap<Digest, Millis>,
    max: usize,
    next_sweep: Millis,
}

impl LeakyBuckets {
    pub fn new(max: usize) -> Self {
        Self {
            empty_at: HashMap::new(),
            max,
            next_sweep: 0,
        }
    }

    pub fn fill(&mut self, increments: &[Increment], now: Millis) -> FillOutcome {
        let level = |increment: &Increment| {
            self.empty_at
                .get(&increment.bucket)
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
            if self.empty_at.len() >= self.max {
                self.forget_least_active();
            }
            self.empty_at.insert(
                increment.bucket,
                now + (level + increment.amount).min(increment.capacity),
            );
        }
        FillOutcome::Accepted(levels)
    }

    pub fn sweep(&mut self, now: Millis) {
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP_INTERVAL;
            self.empty_at.retain(|_, at| *at > now);
            self.empty_at.shrink_to(2 * self.empty_at.len());
        }
    }

    pub fn len(&self) -> usize {
        self.empty_at.len()
    }

    /// Drops the emptiest quarter at once, so that the scan is rarely needed.
    fn forget_least_active(&mut self) {
        let mut buckets: Vec<_> = self.empty_at.drain().collect();
        let last = buckets.len() / 4;
        buckets.select_nth_unstable_by_key(last, |&(_, at)| at);
        self.empty_at.extend(buckets.drain(last + 1..));
    }
}
