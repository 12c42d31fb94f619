//! A site's `silent_per_hour` and `no_script_per_hour`.
//!
//! A pass takes a slot when it is earned, and keeps it for an hour. So no 60 minutes see more passes than
//! there are slots, and asking takes none.

use super::site::Site;
use crate::clock::{HOUR, MINUTE, Millis};
use crate::digest::Digest;
use crate::store::{self, Hold, Store};

pub struct Quota {
    key: Digest,
    per_hour: u32,
}

impl Quota {
    /// For calm visitors' passes.
    pub fn silent(site: &Site) -> Self {
        Self {
            key: Digest::of("silent", &[&site.id.0]),
            per_hour: site.silent_per_hour,
        }
    }

    /// For the gate's passes that are earned without JavaScript. Any program can wait, so waits cannot
    /// take the last quarter of the slots, which is left to those who solve the puzzle.
    pub fn no_script(site: &Site, is_wait: bool) -> Self {
        let all = site.no_script_per_hour();
        Self {
            key: Digest::of("no script", &[&site.id.0]),
            per_hour: if is_wait { all - all / 4 } else { all },
        }
    }

    pub async fn is_spent(&self, store: &dyn Store, now: Millis) -> store::Result<bool> {
        Ok(store.hold_slot(self.hold(0, now), now).await? >= self.per_hour)
    }

    /// Whether a slot was free for the pass.
    pub async fn count_pass(&self, store: &dyn Store, now: Millis) -> store::Result<bool> {
        Ok(store.hold_slot(self.hold(self.per_hour, now), now).await? < self.per_hour)
    }

    fn hold(&self, limit: u32, now: Millis) -> Hold {
        Hold {
            quota: self.key,
            limit,
            // Slots are freed on the minute, which keeps the stored quota small.
            until: (now + HOUR + 1).next_multiple_of(MINUTE),
        }
    }
}
