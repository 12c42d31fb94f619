//! The limits on requests that come in without a pass.

use std::net::IpAddr;

use crate::clock::{MINUTE, Millis, SECOND};
use crate::digest::Digest;
use crate::policy::address::Client;
use crate::policy::site::GateSettings;
use crate::policy::{HashKey, Limits};
use crate::site_id::SiteId;
use crate::store::{BucketOwner, FillOutcome, Hold, Increment, Overflow, Result, Store};

/// A client may make so many minutes' requests to open paths at once, as a large clone does.
const BURST_MINUTES: u64 = 5;

/// One site's gate at one moment.
pub struct GateLimits<'a> {
    pub site: SiteId,
    pub settings: &'a GateSettings,
    pub limits: &'a Limits,
    pub store: &'a dyn Store,
    pub key: HashKey,
    pub now: Millis,
}

impl GateLimits<'_> {
    /// Counts a request to an open path, unless the client is past `open_per_minute`. The client stands
    /// for so many `people`.
    pub async fn take_open(&self, address: IpAddr, people: u32) -> Result<bool> {
        if !self.limits.apply_to(address) {
            return Ok(true);
        }
        let increments = match Client::from(address) {
            Client::V4(own) => vec![self.open_request(&own, people)],
            // A /48 may be a single subscriber.
            Client::V6(own) => vec![
                self.open_request(&own, people),
                self.open_request(&own[..6], self.limits.network_factor.max(people)),
            ],
        };
        let outcome = self.store.fill_buckets(&increments, self.now).await?;
        Ok(matches!(outcome, FillOutcome::Accepted(_)))
    }

    /// Takes one of the site's `free_per_minute`, if any is left.
    pub async fn take_free(&self) -> Result<bool> {
        let limit = self.settings.free_per_minute;
        let hold = || Hold {
            quota: Digest::of("free", &[&self.site.0]),
            limit,
            until: (self.now + MINUTE).next_multiple_of(SECOND),
        };
        Ok(limit > 0 && self.store.hold_slot(hold(), self.now).await? < limit)
    }

    fn open_request(&self, owner: &[u8], factor: u32) -> Increment {
        let per_minute = u64::from(self.settings.open_per_minute) * u64::from(factor);
        let amount = (MINUTE / per_minute).max(1);
        // A level counted at another rate would be misread, so the rate is part of the name.
        let parts = [&self.site.0, owner, &amount.to_be_bytes()];
        Increment {
            bucket: self.key.digest("open", &parts),
            amount,
            capacity: amount * per_minute * BURST_MINUTES,
            overflow: Overflow::Reject,
            owner: BucketOwner::Client,
        }
    }
}
