//! What an operator has switched on for a while: blocks, and "under attack".

use std::cell::LazyCell;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::archive::Archive;
use super::target::Target;
use crate::clock::{HOUR, Millis};
use crate::policy::address::GeoIp;
use crate::site_id::SiteId;
use crate::store::Result;

const DOCUMENT: &str = "measures";
/// Only blocks are bounded. "Under attack" needs no bound, since a site has it at most once.
pub const MAX_BLOCKS: usize = 1000;
pub const MAX_DURATION: Millis = 30 * 24 * HOUR;
/// No request is judged by a copy that is older than this.
pub const MAX_AGE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    pub id: u64,
    pub kind: MeasureKind,
    /// `None` for all sites.
    pub site: Option<SiteId>,
    pub until: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MeasureKind {
    Block(Target),
    UnderAttack,
}

impl Measure {
    /// `None` unless it is a block.
    pub fn target(&self) -> Option<Target> {
        match self.kind {
            MeasureKind::Block(target) => Some(target),
            MeasureKind::UnderAttack => None,
        }
    }
}

/// The measures at one moment. The default has none.
#[derive(Default)]
pub struct InForce {
    copy: Option<Arc<Cached>>,
    now: Millis,
}

impl InForce {
    pub fn is_under_attack(&self, site: SiteId) -> bool {
        self.on(site).any(|kind| kind == MeasureKind::UnderAttack)
    }

    pub fn blocks(&self, site: SiteId, address: IpAddr, geoip: &GeoIp) -> bool {
        let asn = LazyCell::new(|| geoip.asn(address));
        let country = LazyCell::new(|| geoip.country(address));
        self.on(site).any(|kind| match kind {
            MeasureKind::Block(Target::Range(range)) => range.contains(&address.to_canonical()),
            MeasureKind::Block(Target::Asn(blocked)) => *asn == Some(blocked),
            MeasureKind::Block(Target::Country(blocked)) => *country == Some(blocked),
            MeasureKind::UnderAttack => false,
        })
    }

    fn on(&self, site: SiteId) -> impl Iterator<Item = MeasureKind> {
        let measures = self.copy.iter().flat_map(|copy| &copy.measures);
        measures
            .filter(move |measure| measure.site.is_none_or(|only| only == site))
            .filter(|measure| self.now < measure.until)
            .map(|measure| measure.kind)
    }
}

struct Cached {
    measures: Vec<Measure>,
    /// When the read began.
    read: Instant,
}

/// A copy of the shared list. Requests renew it, so an idle replica sends no command for it.
#[derive(Default)]
pub struct MeasureCache {
    copy: ArcSwapOption<Cached>,
    reading: Mutex<()>,
}

impl MeasureCache {
    pub async fn in_force(&self, archive: &Archive) -> InForce {
        let arrived = Instant::now();
        let fresh = || {
            self.copy
                .load_full()
                .filter(|copy| arrived < copy.read + MAX_AGE)
        };
        let mut copy = fresh();
        if copy.is_none() {
            let _reading = self.reading.lock().await;
            copy = fresh();
            if copy.is_none() {
                copy = Some(self.read(archive).await);
            }
        }
        InForce {
            copy,
            now: archive.now(),
        }
    }

    pub async fn renew(&self, archive: &Archive) {
        let _reading = self.reading.lock().await;
        self.read(archive).await;
    }

    /// If the store fails, the measures that were last known stay in force.
    async fn read(&self, archive: &Archive) -> Arc<Cached> {
        let read = Instant::now();
        let known = self.copy.load_full();
        let known = known.as_ref().map_or(&[][..], |copy| &copy.measures);
        let measures = match archive.measures().await {
            Ok(Some(measures)) => measures,
            Ok(None) => {
                let is_live = |measure: &&Measure| archive.now() < measure.until;
                if let lost @ 1.. = known.iter().filter(is_live).count() {
                    tracing::error!(
                        lost,
                        "the store has lost the console's blocks and \"under attack\"; start them again"
                    );
                }
                Vec::new()
            }
            Err(_) => known.to_vec(),
        };
        let copy = Arc::new(Cached { measures, read });
        self.copy.store(Some(Arc::clone(&copy)));
        copy
    }
}

impl Archive {
    /// The measures in force, oldest first. `None` if the document is absent or damaged.
    pub async fn measures(&self) -> Result<Option<Vec<Measure>>> {
        let found = &self.read(vec![DOCUMENT.into()]).await?[0];
        let mut measures: Option<Vec<Measure>> = self.decode_if_intact(found)?;
        if let Some(measures) = &mut measures {
            measures.retain(|measure| self.now() < measure.until);
        }
        Ok(measures)
    }

    /// `change` returns `None` to leave them as they are.
    pub async fn change_measures<T>(
        &self,
        change: impl Fn(&mut Vec<Measure>) -> Option<T>,
    ) -> Result<Option<T>> {
        self.update(vec![DOCUMENT.into()], |found| {
            let (mut measures, now): (Vec<Measure>, _) = (self.decode(&found[0])?, self.now());
            measures.retain(|measure| now < measure.until);
            let Some(outcome) = change(&mut measures) else {
                return Ok((Vec::new(), None));
            };
            // Even an empty list is stored, so that a replica can tell an undone block from a lost one.
            let document = found[0].replace(&measures, now + MAX_DURATION)?;
            Ok((vec![document], Some(outcome)))
        })
        .await
    }
}
