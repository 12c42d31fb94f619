//! A bounded table of leaky buckets.

use std::collections::HashMap;

use crate::clock::{Millis, SECOND};
use crate::digest::Digest;
use crate::store::{Charge, Charged};

/// A sweep walks the whole table, so it is rarer than that of the records.
const SWEEP_EVERY: Millis = 60 * SECOND;

pub struct Meters {
    empty_at: HashMap<Digest, Millis>,
    max: usize,
    next_sweep: Millis,
}

impl Meters {
    pub fn new(max: usize) -> Self {
        Self {
            empty_at: HashMap::new(),
            max,
            next_sweep: 0,
        }
    }

    pub fn charge(&mut self, charges: &[Charge], now: Millis) -> Charged {
        let level = |charge: &Charge| {
            self.empty_at
                .get(&charge.meter)
                .map_or(0, |at| at.saturating_sub(now))
        };
        let levels: Vec<_> = charges.iter().map(level).collect();
        let excess = |(charge, level): (&Charge, &Millis)| {
            (level + charge.cost).saturating_sub(charge.capacity)
        };
        let strict = charges
            .iter()
            .zip(&levels)
            .filter(|(charge, _)| charge.strict);
        if let Some(wait @ 1..) = strict.map(excess).max() {
            return Charged::Refused { wait };
        }
        for (charge, level) in charges
            .iter()
            .zip(&levels)
            .filter(|(charge, _)| charge.cost > 0)
        {
            if self.empty_at.len() >= self.max {
                self.forget_least_active();
            }
            self.empty_at.insert(
                charge.meter,
                now + (level + charge.cost).min(charge.capacity),
            );
        }
        Charged::Levels(levels)
    }

    pub fn sweep(&mut self, now: Millis) {
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP_EVERY;
            self.empty_at.retain(|_, at| *at > now);
            self.empty_at.shrink_to(2 * self.empty_at.len());
        }
    }

    pub fn len(&self) -> usize {
        self.empty_at.len()
    }

    /// Drops the emptiest quarter at once, which spreads the walk's cost over many arrivals.
    fn forget_least_active(&mut self) {
        let mut meters: Vec<_> = self.empty_at.drain().collect();
        let last = meters.len() / 4;
        meters.select_nth_unstable_by_key(last, |&(_, at)| at);
        self.empty_at.extend(meters.drain(last + 1..));
    }
}
