//! Limits what a site's tokens ask of this replica, since all sites share the store.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::clock::{Millis, SECOND};
use crate::site_id::SiteId;
use crate::sync::lock;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rate {
    interval: Millis,
    burst: u64,
}

pub const READS: Rate = Rate {
    interval: 50,
    burst: 300,
};
pub const CHANGES: Rate = Rate {
    interval: 10 * SECOND,
    burst: 150,
};

/// Leaky buckets, each kept as the time when it will be empty.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<(SiteId, Rate), Millis>>);

impl Throttle {
    /// Counts a request, or else says how long it must wait.
    pub fn admit(&self, site: SiteId, rate: Rate, now: Millis) -> Result<(), Millis> {
        let mut buckets = lock(&self.0);
        buckets.retain(|_, empty| now < *empty);
        let empty = buckets.entry((site, rate)).or_insert(now);
        match (*empty + rate.interval).saturating_sub(now + rate.burst * rate.interval) {
            0 => *empty += rate.interval,
            wait => return Err(wait),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_site_has_its_own_bursts_and_then_the_rate() {
        let (throttle, [one, other]) = (Throttle::default(), ["a", "b"].map(SiteId::of));
        let admitted = |site, rate, now| {
            (0..999)
                .filter(|_| throttle.admit(site, rate, now).is_ok())
                .count()
        };
        assert_eq!(admitted(one, CHANGES, 0), 150);
        assert_eq!(throttle.admit(one, CHANGES, SECOND), Err(9 * SECOND));
        assert_eq!(
            [admitted(one, READS, 0), admitted(other, CHANGES, 0)],
            [300, 150]
        );
        assert_eq!(admitted(one, CHANGES, 60 * SECOND), 6);
    }
}
