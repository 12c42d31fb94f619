//! Between steps two and three: a widget asks whether its id is still good.
//!
//! This writes nothing and counts against no limit, so a widget may ask as often as it needs to.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::id::{UncheckedId, VerificationId};
use super::record::{self, Pass};
use super::report::Trace;
use super::{Refusal, Service, test_keys};
use crate::clock::{Millis, SECOND};
use crate::config::Config;
use crate::policy::site::Site;

const HASHES_PER_MILLISECOND: usize = 100;

/// Bounds the hashing spent on ids that name no site, since anybody can send text that looks like one.
#[derive(Default)]
pub struct SearchBudget {
    spent_until: AtomicU64,
}

impl SearchBudget {
    /// The cost is rounded down, so that with few sites a search is free.
    fn take(&self, hashes: usize, now: Millis) -> bool {
        let cost = (hashes / HASHES_PER_MILLISECOND) as Millis;
        let spend = |until: Millis| (until < now + SECOND).then(|| until.max(now) + cost);
        cost == 0
            || self
                .spent_until
                .fetch_update(Relaxed, Relaxed, spend)
                .is_ok()
    }
}

impl Service {
    pub(super) async fn is_live<'a>(
        &self,
        config: &'a Config,
        id: &str,
        trace: &mut Trace<'a>,
    ) -> Result<bool, Refusal> {
        let Some((site, id)) = self.find_site(config, id)? else {
            return Ok(false);
        };
        trace.set_site(site, "");
        let found = self.store.peek_id(id.key(), self.clock.now()).await;
        // Decoded, because `/verify` accepts no record that it cannot read.
        let pass = found.and_then(record::decode_found::<Pass>);
        let pass = pass.map_err(|error| self.store_failed(error))?;
        Ok(pass.is_some() || test_keys::ids_stay_live(config, site))
    }

    fn find_site<'a>(
        &self,
        config: &'a Config,
        text: &str,
    ) -> Result<Option<(&'a Site, VerificationId)>, Refusal> {
        let (sites, Some(unchecked)) = (&config.sites, UncheckedId::parse(text)) else {
            return Ok(None);
        };
        if let Some((site, id)) = unchecked.check_named_site() {
            return Ok(sites.by_id(site).map(|site| (site, id)));
        }
        // It may be from a replica of the first release, and then only the checksum tells its site.
        if config.startup.store.redis.is_none() {
            return Ok(None);
        }
        if !self.searches.take(sites.configured.len(), self.clock.now()) {
            return Err(Refusal::Overloaded);
        }
        Ok(sites
            .all()
            .find_map(|site| Some((site, unchecked.check(site.id)?))))
    }
}
