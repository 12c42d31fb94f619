//! The three steps, free of HTTP: challenge, answer, verify.

mod answer;
mod challenge;
mod id;
mod pool;
pub mod record;
mod refusal;
#[cfg(test)]
mod simulation;
mod telemetry;
#[cfg(test)]
mod tests;
mod token;
mod verify;

use std::io;
use std::sync::{Arc, Weak};
use std::time::Duration;

use arc_swap::ArcSwap;
use tokio::sync::Semaphore;

use crate::clock::{Clock, Millis};
use crate::config::Config;
use crate::digest::SiteId;
use crate::guard::Guard;
use crate::store::{self, Store, StoreError};
pub use answer::Attempt;
pub use challenge::{Ask, Issued, Task};
use pool::Pool;
pub use record::Pass;
pub use refusal::Refusal;
use telemetry::Telemetry;
use token::Mint;
pub use verify::{Claim, Rejection};

const SWEEP_EVERY: Duration = Duration::from_secs(2);

pub struct Service {
    config: ArcSwap<Config>,
    store: Arc<dyn Store>,
    mint: Mint,
    /// Places in the queue for drawing. A challenge that finds none is shed.
    places: Arc<Semaphore>,
    drawing: Pool,
    /// Apart from `drawing`, so that answers never queue behind a flood of challenges.
    checking: Pool,
    pub clock: Clock,
    pub telemetry: Telemetry,
}

impl Service {
    /// Opens the configured store and sweeps it for as long as the service lives.
    pub async fn start(config: Config) -> io::Result<Arc<Self>> {
        let store = store::open(&config);
        let service = Arc::new(Self::new(config, store, Clock::system())?);
        tokio::spawn(sweep(Arc::downgrade(&service)));
        Ok(service)
    }

    fn new(config: Config, store: Arc<dyn Store>, clock: Clock) -> io::Result<Self> {
        Ok(Self {
            places: Arc::new(Semaphore::new(config.startup.max_pending)),
            drawing: Pool::new("draw", config.startup.workers)?,
            checking: Pool::new("check", config.startup.workers)?,
            mint: Mint::new(clock.now()),
            telemetry: Telemetry::new(clock.clone()),
            config: ArcSwap::from_pointee(config),
            store,
            clock,
        })
    }

    pub fn config(&self) -> Arc<Config> {
        self.config.load_full()
    }

    /// Requests under way finish with the config that they began with.
    pub fn replace_config(&self, config: Config) {
        self.config.store(Arc::new(config));
    }

    pub async fn check_ready(&self) -> Result<(), Refusal> {
        self.store
            .ping()
            .await
            .map_err(|error| self.store_failed(error))
    }

    /// In the OpenMetrics text format.
    pub fn metrics(&self) -> String {
        self.telemetry.export(self.store.census())
    }

    fn guard<'a>(&'a self, config: &'a Config, site: SiteId, now: Millis) -> Guard<'a> {
        Guard {
            limits: &config.limits,
            store: &*self.store,
            site,
            now,
        }
    }

    fn store_failed(&self, error: StoreError) -> Refusal {
        self.telemetry.store_failed(&error);
        Refusal::StoreFailed
    }
}

async fn sweep(service: Weak<Service>) {
    loop {
        tokio::time::sleep(SWEEP_EVERY).await;
        let Some(service) = service.upgrade() else {
            return;
        };
        // This fails only when the runtime is shutting down.
        let _ = tokio::task::spawn_blocking(move || service.store.sweep(service.clock.now())).await;
    }
}
