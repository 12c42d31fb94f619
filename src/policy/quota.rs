//! A site's `silent_per_hour`.
//!
//! A calm visitor's pass takes a slot when its work is done, and keeps it for an hour. So no 60 minutes
//! see more passes than there are slots, and asking takes none.

use super::site::Site;
use crate::clock::{HOUR, MINUTE, Millis};
use crate::digest::Digest;
use crate::store::{self, Hold, Store};

pub struct SilentQuota<'a> {
    pub site: &'a Site,
    pub store: &'a dyn Store,
    pub now: Millis,
}

impl SilentQuota<'_> {
    pub async fn is_spent(&self) -> store::Result<bool> {
        Ok(self.hold(0).await? >= self.site.silent_per_hour)
    }

    /// Whether a slot was free for the pass.
    pub async fn count_pass(&self) -> store::Result<bool> {
        let limit = self.site.silent_per_hour;
        Ok(self.hold(limit).await? < limit)
    }

    async fn hold(&self, limit: u32) -> store::Result<u32> {
        let hold = Hold {
            quota: Digest::of("silent", &[&self.site.id.0]),
            limit,
            // Slots are freed on the minute, which keeps the stored quota small.
            until: (self.now + HOUR + 1).next_multiple_of(MINUTE),
        };
        self.store.hold_slot(hold, self.now).await
    }
}
