//! A site's `silent_per_hour`.
//!
//! A calm visitor's challenge holds a slot for as long as it can be answered, and its pass then keeps
//! that slot for an hour. So no 60 minutes see more passes than there are slots, even if tokens are
//! hoarded, and a challenge that is never answered costs the site only minutes. Slots are freed on
//! the minute, which keeps the stored quota small.

use super::site::Site;
use crate::clock::{HOUR, MINUTE, Millis};
use crate::digest::Digest;
use crate::store::{self, Hold, Store};

/// The time at which a slot is freed, by which the store also finds it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Slot(pub Millis);

pub struct SilentQuota<'a> {
    pub site: &'a Site,
    pub store: &'a dyn Store,
    pub now: Millis,
}

impl SilentQuota<'_> {
    pub async fn is_spent(&self) -> store::Result<bool> {
        Ok(self.hold(0, self.now, None).await? >= self.site.silent_per_hour)
    }

    /// For a challenge that expires then. `None` if every slot is held.
    pub async fn reserve(&self, expires: Millis) -> store::Result<Option<Slot>> {
        // The extra minute covers an answer that comes at the last moment and is still being checked.
        let until = (expires + MINUTE).next_multiple_of(MINUTE);
        let limit = self.site.silent_per_hour;
        Ok((self.hold(limit, until, None).await? < limit).then_some(Slot(until)))
    }

    pub async fn release(&self, slot: Slot) -> store::Result<()> {
        self.hold(0, self.now, Some(slot)).await.map(drop)
    }

    pub async fn count_pass(&self, slot: Slot) -> store::Result<()> {
        let until = (self.now + HOUR + 1).next_multiple_of(MINUTE);
        self.hold(u32::MAX, until, Some(slot)).await.map(drop)
    }

    async fn hold(&self, limit: u32, until: Millis, replaces: Option<Slot>) -> store::Result<u32> {
        let hold = Hold {
            quota: Digest::of("silent", &[&self.site.id.0]),
            limit,
            until,
            replaces: replaces.map(|Slot(until)| until),
        };
        self.store.hold_slot(hold, self.now).await
    }
}
