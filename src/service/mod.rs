//! The three steps, free of HTTP: challenge, answer and verify.
//!
//! The methods here are the entry points. Each sends test keys to `test_keys`, and all else to its
//! step's file, and then records the outcome.

mod admit;
mod answer;
mod challenge;
mod explain;
mod id;
mod pool;
mod queue;
mod receipt;
pub mod record;
mod refusal;
mod round_robin;
#[cfg(test)]
mod simulation;
mod status;
mod tarpit;
mod task;
mod telemetry;
mod test_keys;
#[cfg(test)]
mod tests;
mod token;
mod verify;

use std::io;
use std::net::IpAddr;
use std::sync::{Arc, Weak};
use std::time::Duration;

use arc_swap::ArcSwap;

use crate::clock::{Clock, Millis};
use crate::config::Config;
use crate::guard::{Guard, SilentQuota};
use crate::site::Site;
use crate::store::{self, Store, StoreError};
pub use answer::{AnswerInput, IssuedId};
pub use challenge::{ChallengeInput, Issued};
pub use explain::Explanation;
use pool::ThreadPool;
use queue::FairQueue;
pub use receipt::Receipt;
pub use record::Pass;
pub use refusal::Refusal;
use status::SearchBudget;
use tarpit::Tarpit;
pub use task::{DrawnPuzzle, Task};
use telemetry::{RequestLabels, Telemetry};
use test_keys::TestKey;
use token::TokenIssuer;
pub use verify::{Redeemed, VerifyFailure, VerifyInput};

const SWEEP_INTERVAL: Duration = Duration::from_secs(2);

pub struct Service {
    config: ArcSwap<Config>,
    store: Arc<dyn Store>,
    tokens: TokenIssuer,
    searches: SearchBudget,
    drawing_queue: FairQueue,
    tarpit: Tarpit,
    drawing_pool: ThreadPool,
    /// Checks proof of work. It is a pool of its own, so that answers never wait behind a flood.
    checking_pool: ThreadPool,
    pub clock: Clock,
    pub telemetry: Telemetry,
}

impl Service {
    /// Opens the configured store and sweeps it for as long as the service lives.
    pub fn start(config: Config) -> io::Result<Arc<Self>> {
        let store = store::open(&config.startup.store, record::NEWEST_VERSION);
        let service = Arc::new(Self::new(config, store, Clock::system())?);
        tokio::spawn(sweep(Arc::downgrade(&service)));
        Ok(service)
    }

    fn new(config: Config, store: Arc<dyn Store>, clock: Clock) -> io::Result<Self> {
        let startup = &config.startup;
        Ok(Self {
            drawing_queue: FairQueue::new(startup.max_pending, startup.workers),
            tarpit: Tarpit::new(startup.server.max_connections, startup.max_pending),
            drawing_pool: ThreadPool::new("draw", startup.workers)?,
            checking_pool: ThreadPool::new("check", startup.workers)?,
            tokens: TokenIssuer::new(clock.now()),
            searches: SearchBudget::default(),
            telemetry: Telemetry::new(clock.clone()),
            config: ArcSwap::from_pointee(config),
            store,
            clock,
        })
    }

    pub async fn challenge(&self, input: ChallengeInput) -> Result<Issued, Refusal> {
        let (config, mut labels) = (self.config(), RequestLabels::default());
        let issued = match TestKey::of_sitekey(&config, input.sitekey.trim()) {
            Some(key) => {
                self.issue_test_challenge(&config, key, input, &mut labels)
                    .await
            }
            None => self.issue_challenge(&config, input, &mut labels).await,
        };
        match &issued {
            Ok(_) => self.telemetry.issued(&labels),
            // It is the reply to a question, and turns nobody away.
            Err(Refusal::PuzzleRequired) => {}
            Err(refusal) => self.telemetry.refused("challenge", &labels, refusal),
        }
        issued
    }

    pub async fn answer(&self, input: AnswerInput, address: IpAddr) -> Result<IssuedId, Refusal> {
        let (config, mut labels) = (self.config(), RequestLabels::default());
        let id = if input.is_empty() && !test_keys::allow_empty_answers(&config) {
            Err(Refusal::EmptyAnswer)
        } else {
            self.check_answer(&config, input, address, &mut labels)
                .await
        };
        id.inspect_err(|refusal| self.telemetry.refused("answer", &labels, refusal))
    }

    /// Whether `verify` would still accept this id.
    pub async fn status(&self, id: &str) -> Result<bool, Refusal> {
        let (config, mut labels) = (self.config(), RequestLabels::default());
        let live = self.is_live(&config, id.trim(), &mut labels).await;
        match &live {
            Ok(live) => self.telemetry.status_checked(&labels, *live),
            Err(refusal) => self.telemetry.refused("status", &labels, refusal),
        }
        live
    }

    pub async fn verify(&self, input: VerifyInput<'_>) -> Result<Redeemed, VerifyFailure> {
        let config = self.config();
        let (site_label, verdict) = match TestKey::of_secret(&config, input.secret) {
            Some(key) => self.verify_test_id(key, input.response).await,
            None => self.verify_id(&config, &input).await,
        };
        self.telemetry
            .verified(site_label, verdict.as_ref().err().copied());
        let test_sitekey = test_keys::expected_sitekey(&config, &input);
        verdict.map(|pass| Redeemed {
            sitekey: test_sitekey.unwrap_or(site_label).into(),
            pass,
        })
    }

    /// For a caller in this process, who needs no secret to be trusted.
    pub async fn verify_for_sitekey(&self, sitekey: &str, id: &str) -> Result<Pass, VerifyFailure> {
        let config = self.config();
        let (sitekey, verdict) = match (
            TestKey::of_sitekey(&config, sitekey),
            config.sites.by_key(sitekey),
        ) {
            (Some(key), _) => self.verify_test_id(key, id).await,
            (None, Some(site)) => (sitekey, self.redeem(site.id, id, None).await),
            (None, None) => ("", Err(VerifyFailure::SitekeyMismatch)),
        };
        self.telemetry
            .verified(sitekey, verdict.as_ref().err().copied());
        verdict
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
        self.telemetry.export(self.store.counts())
    }

    fn guard<'a>(&'a self, config: &'a Config, site: &Site, now: Millis) -> Guard<'a> {
        Guard {
            limits: config.limits_of(site),
            store: &*self.store,
            site: site.quota_id,
            now,
        }
    }

    fn quota<'a>(&'a self, site: &'a Site, now: Millis) -> SilentQuota<'a> {
        SilentQuota {
            site,
            store: &*self.store,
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
        tokio::time::sleep(SWEEP_INTERVAL).await;
        let Some(service) = service.upgrade() else {
            return;
        };
        // This fails only when the runtime is shutting down.
        let _ = tokio::task::spawn_blocking(move || service.store.sweep(service.clock.now())).await;
    }
}
