//! What the operator's console knows and does, free of HTTP.
//!
//! `counter` counts requests into batches, in memory. Every few seconds `outbox` adds these to the
//! `history`, which is a set of documents in Redis, or in memory and a file. All figures are read from
//! there, so every replica shows the same. `measures` are one more document.

mod archive;
mod batch;
mod counter;
mod counts;
mod events;
mod histogram;
mod history;
mod measures;
mod merge;
mod outbox;
mod reference;
mod status;
mod tally;
mod target;
#[cfg(test)]
mod tests;
mod top;
mod window;

use std::cmp::Reverse;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwapOption;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use crate::clock::{Clock, Millis, OncePerHour};
use crate::site_id::SiteId;
use crate::store::{Documents, LocalDocuments, Result};
use archive::Archive;
use counter::Pending;
pub use counter::{Cause, Subject};
pub use counts::Counts;
pub use events::Event;
pub use history::{Head, Scope, Summary};
use measures::MeasureCache;
pub use measures::{InForce, MAX_BLOCKS, MAX_DURATION, Measure, MeasureKind};
use merge::Merge;
use outbox::Outbox;
pub use reference::Reference;
pub use status::ProxyFault;
pub use tally::Figures;
pub use target::Target;
pub use top::Row;
pub use window::Window;

pub const FLUSH_INTERVAL: Duration = Duration::from_secs(3);
/// The longest that a reply or a shutdown waits for the history to be written.
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);
/// How much is kept of the description of a failed reload. The log has all of it.
const MAX_FAULT_CHARS: usize = 500;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// If set, the console is served there alone.
    pub listen: Option<SocketAddr>,
    pub data_dir: Option<PathBuf>,
}

pub struct Console {
    archive: Archive,
    is_shared: bool,
    pending: Pending,
    outbox: Mutex<Outbox>,
    measures: MeasureCache,
    /// Why the latest flush failed.
    write_fault: ArcSwapOption<String>,
    write_warning: OncePerHour,
    /// The config keys at which this process's latest reload failed.
    reload_fault: ArcSwapOption<String>,
}

impl Console {
    /// `shared` is the store's documents, if other replicas use them too.
    pub fn open(settings: &Settings, shared: Option<Arc<dyn Documents>>, clock: Clock) -> Self {
        let local = || {
            Arc::new(LocalDocuments::open(
                settings.data_dir.as_deref(),
                clock.now(),
            )) as _
        };
        Self {
            is_shared: shared.is_some(),
            archive: Archive::new(shared.unwrap_or_else(local), clock),
            pending: Pending::default(),
            outbox: Mutex::new(Outbox::new(rand::random())),
            measures: MeasureCache::default(),
            write_fault: ArcSwapOption::empty(),
            write_warning: OncePerHour::default(),
            reload_fault: ArcSwapOption::empty(),
        }
    }

    /// By the clock that all replicas share.
    pub fn now(&self) -> Millis {
        self.archive.now()
    }

    /// Writes what was counted. What cannot be written is kept for the next call.
    pub async fn flush(&self) {
        let sent = self.send().await;
        let fault = sent.and(self.archive.save().await).err();
        if let Some(error) = &fault
            && self.write_warning.is_due(self.now())
        {
            tracing::error!(%error, "the console's history is not being saved");
        }
        self.write_fault.store(fault.map(|error| Arc::new(error.0)));
    }

    pub async fn flush_briefly(&self) {
        let _ = timeout(WRITE_TIMEOUT, self.flush()).await;
    }

    /// Lets the reads that follow see all that this process has counted, unless the history cannot
    /// be written.
    pub async fn catch_up(&self) {
        let _ = timeout(WRITE_TIMEOUT, self.send()).await;
    }

    async fn send(&self) -> Result<()> {
        let mut outbox = self.outbox.lock().await;
        outbox.add(self.pending.take());
        outbox.send(&self.archive).await
    }

    pub fn write_fault(&self) -> Option<Arc<String>> {
        self.write_fault.load_full()
    }

    /// The config was read, at start or for a reload. If that failed, `fault` names the keys with
    /// problems.
    pub async fn note_load(&self, fault: Option<String>) {
        // This sets the shared clock, by which replicas' loads are put in order.
        self.in_force().await;
        let fault = fault.map(|text| text.chars().take(MAX_FAULT_CHARS).collect::<String>());
        self.reload_fault.store(fault.clone().map(Arc::new));
        self.note(None, |status, now| status.last_load = Some((now, fault)));
    }

    /// The fault of this process's latest reload, or else of the latest reload on any replica.
    pub async fn reload_fault(&self) -> Option<String> {
        match self.reload_fault.load_full() {
            Some(own) => Some(own.to_string()),
            None => self.head(Scope::All).await.ok()?.status.last_load?.1,
        }
    }

    pub async fn head(&self, scope: Scope) -> Result<Head> {
        self.archive.head(scope).await
    }

    pub async fn summary(&self, scope: Scope, window: Window) -> Result<Summary> {
        let mut summary = self.archive.summary(scope, window).await?;
        if window == Window::Week {
            let day = self.archive.summary(scope, Window::Day).await?;
            summary.tally.sources = day.tally.sources;
        }
        Ok(summary)
    }

    /// How many of the visits that began within the last `span` have not passed yet.
    pub async fn undecided(&self, scope: Scope, span: Millis) -> Result<u64> {
        let Summary { now, chart, .. } = self.archive.summary(scope, Window::Hour).await?;
        let mut recent = Counts::default();
        for (start, counts) in chart {
            if now < start + Window::Hour.step() + span {
                recent.merge_from(&counts);
            }
        }
        Ok(recent.unfinished())
    }

    /// Newest first.
    pub async fn events(&self, scope: Scope) -> Result<Vec<Event>> {
        let mut events = self.archive.events(scope).await?;
        // Reversed first, so that events of the same millisecond are newest first too.
        events.reverse();
        events.sort_by_key(|event| Reverse(event.time));
        Ok(events)
    }

    pub async fn find(&self, reference: Reference, sites: &[SiteId]) -> Result<Vec<Event>> {
        let sites = sites.iter().filter(|&&site| reference.may_be_of(site));
        for scope in sites.copied().map(Scope::Site).chain([Scope::All]) {
            let mut events = self.events(scope).await?;
            events.retain(|event| event.reference == reference);
            if !events.is_empty() {
                return Ok(events);
            }
        }
        Ok(Vec::new())
    }

    pub async fn in_force(&self) -> InForce {
        self.measures.in_force(&self.archive).await
    }

    pub async fn measures(&self) -> Result<Vec<Measure>> {
        Ok(self.archive.measures().await?.unwrap_or_default())
    }

    /// Replaces a measure of the same kind and site. `None` if that would exceed [`MAX_BLOCKS`].
    pub async fn start(
        &self,
        kind: MeasureKind,
        site: Option<SiteId>,
        duration: Millis,
    ) -> Result<Option<Measure>> {
        let id = rand::random();
        self.change_measures(|measures| {
            measures.retain(|other| (other.kind, other.site) != (kind, site));
            let until = self.now() + duration;
            let measure = Measure {
                id,
                kind,
                site,
                until,
            };
            measures.push(measure);
            (measures.iter().filter_map(Measure::target).count() <= MAX_BLOCKS).then_some(measure)
        })
        .await
    }

    /// Ends the first measure in force that matches, and returns it.
    pub async fn end(&self, matches: impl Fn(&Measure) -> bool) -> Result<Option<Measure>> {
        self.change_measures(|measures| Some(measures.remove(measures.iter().position(&matches)?)))
            .await
    }

    /// Returns once the change is saved, and holds on every replica.
    async fn change_measures(
        &self,
        change: impl Fn(&mut Vec<Measure>) -> Option<Measure>,
    ) -> Result<Option<Measure>> {
        let changed = self.archive.change_measures(change).await?;
        if changed.is_some() {
            self.measures.renew(&self.archive).await;
            if self.is_shared {
                sleep(measures::MAX_AGE).await;
            } else {
                self.flush_briefly().await;
            }
        }
        Ok(changed)
    }
}
