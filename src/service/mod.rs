//! The three steps, free of HTTP: challenge, answer and verify.
//!
//! The methods here are the entry points. Each sends test keys to `test_keys`, and all else to its
//! step's file, and then records the outcome.

mod admit;
mod answer;
mod challenge;
mod checks;
mod console_access;
mod explain;
mod id;
mod pool;
mod queue;
mod receipt;
pub mod record;
mod refusal;
mod report;
mod round_robin;
#[cfg(test)]
mod simulation;
mod status;
mod tarpit;
mod task;
mod telemetry;
mod test_keys;
#[cfg(test)]
mod test_service;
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
use crate::console::{self, Console, InForce};
use crate::policy::site::Site;
use crate::policy::{Guard, SilentQuota};
use crate::store::{self, Store, StoreError};
pub use answer::{AnswerInput, IssuedId};
pub use challenge::{ChallengeInput, Issued};
pub use explain::with_browser_headers;
use pool::ThreadPool;
use queue::FairQueue;
pub use receipt::Receipt;
pub use record::Pass;
pub use refusal::{Blocker, Refusal};
pub use report::Refused;
use report::Trace;
use status::SearchBudget;
use tarpit::Tarpit;
pub use task::{DrawnPuzzle, Task};
use telemetry::Telemetry;
use test_keys::TestKey;
use token::TokenIssuer;
use verify::Spent;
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
    checking_queue: FairQueue,
    /// Checks proof of work. It is a pool of its own, so that answers never wait behind a flood.
    checking_pool: ThreadPool,
    pub clock: Clock,
    pub telemetry: Telemetry,
    pub console: Option<Console>,
    /// For simulations, which ask for thousands of puzzles and look at none.
    #[cfg(test)]
    skips_pictures: bool,
}

impl Service {
    /// Opens the configured store and keeps it and the console up to date for as long as the service lives.
    pub fn start(config: Config) -> io::Result<Arc<Self>> {
        let store = store::open(&config.startup.store, record::NEWEST_VERSION);
        let service = Arc::new(Self::new(config, store, Clock::system())?);
        tokio::spawn(sweep(Arc::downgrade(&service)));
        if service.console.is_some() {
            tokio::spawn(flush(Arc::downgrade(&service)));
        }
        Ok(service)
    }

    fn new(config: Config, store: Arc<dyn Store>, clock: Clock) -> io::Result<Self> {
        let startup = &config.startup;
        let open = |settings| {
            Console::open(
                settings,
                Arc::clone(&store).shared_documents(),
                clock.clone(),
            )
        };
        Ok(Self {
            console: startup.console.as_ref().map(open),
            drawing_queue: FairQueue::new(startup.max_pending, startup.workers),
            tarpit: Tarpit::new(startup.server.max_connections, startup.max_pending),
            drawing_pool: ThreadPool::new("draw", startup.workers)?,
            // One job waits beside each that runs, so that no thread is idle between two.
            checking_queue: FairQueue::without_shedding(2 * startup.workers),
            checking_pool: ThreadPool::new("check", startup.workers)?,
            tokens: TokenIssuer::new(clock.now()),
            searches: SearchBudget::default(),
            telemetry: Telemetry::new(clock.clone()),
            config: ArcSwap::from_pointee(config),
            store,
            clock,
            #[cfg(test)]
            skips_pictures: false,
        })
    }

    pub async fn challenge(&self, input: ChallengeInput) -> Result<Issued, Refused> {
        let (config, starts_visit) = (self.config(), !input.again);
        let mut trace = Trace::of_request(&config, Some(input.visitor.address), None);
        let action = input.action.clone();
        let issued = match TestKey::of_sitekey(&config, input.sitekey.trim()) {
            Some(key) => {
                self.issue_test_challenge(&config, key, input, &mut trace)
                    .await
            }
            None => self.issue_challenge(&config, input, &mut trace).await,
        };
        match issued {
            Ok(issued) => {
                // Set only on success, so that refused requests cannot fill the table of actions.
                trace.action = Some(action);
                self.report_challenge(&config, &trace, starts_visit);
                Ok(issued)
            }
            // This only tells the widget to ask for a puzzle, so it does not count as a refusal.
            Err(refusal @ Refusal::PuzzleRequired) => Err(Refused {
                refusal,
                reference: None,
            }),
            Err(refusal) => Err(self.report_refusal(&config, "challenge", &trace, refusal)),
        }
    }

    pub async fn answer(&self, input: AnswerInput, address: IpAddr) -> Result<IssuedId, Refused> {
        let config = self.config();
        let mut trace = Trace::of_request(&config, Some(address), input.sitekey.as_deref());
        let id = if input.is_empty() && !test_keys::allow_empty_answers(&config) {
            Err(Refusal::EmptyAnswer)
        } else {
            self.check_answer(&config, input, address, &mut trace).await
        };
        id.map_err(|refusal| self.report_refusal(&config, "answer", &trace, refusal))
    }

    /// Whether `verify` would still accept this id.
    pub async fn status(&self, id: &str) -> Result<bool, Refused> {
        let (config, mut trace) = (self.config(), Trace::default());
        let live = self.is_live(&config, id.trim(), &mut trace).await;
        live.inspect(|&live| self.telemetry.status_checked(&trace.labels, live))
            .map_err(|refusal| self.report_refusal(&config, "status", &trace, refusal))
    }

    pub async fn verify(&self, input: VerifyInput<'_>) -> Result<Redeemed, VerifyFailure> {
        let (config, mut trace) = (self.config(), Trace::default());
        let verdict = match TestKey::of_secret(&config, input.secret) {
            Some(key) => self.verify_test_id(key, input.response, &mut trace).await,
            None => self.verify_id(&config, &input, &mut trace).await,
        };
        let pass = self.conclude(&config, &trace, verdict)?;
        let test_sitekey = test_keys::expected_sitekey(&config, &input);
        Ok(Redeemed {
            sitekey: test_sitekey.unwrap_or(trace.labels.site).into(),
            pass,
        })
    }

    /// For a caller in this process, who needs no secret to be trusted.
    pub async fn verify_for_sitekey(&self, sitekey: &str, id: &str) -> Result<Pass, VerifyFailure> {
        let (config, mut trace) = (self.config(), Trace::default());
        let verdict = match (
            TestKey::of_sitekey(&config, sitekey),
            config.sites.by_key(sitekey),
        ) {
            (Some(key), _) => self.verify_test_id(key, id, &mut trace).await,
            (None, Some(site)) => {
                trace.set_site(site, "");
                self.redeem(site.id, id, None).await
            }
            (None, None) => Err(VerifyFailure::SitekeyMismatch),
        };
        self.conclude(&config, &trace, verdict)
    }

    fn conclude(
        &self,
        config: &Config,
        trace: &Trace,
        verdict: Result<Spent, VerifyFailure>,
    ) -> Result<Pass, VerifyFailure> {
        match &verdict {
            Ok(spent) => self.report_redeemed(trace, spent),
            Err(failure) => self.report_rejected_id(config, trace, *failure),
        }
        verdict.map(|spent| spent.pass)
    }

    /// For a server that has room for fewer connections than `max_connections`.
    pub fn fit_connections(&self, connections: usize) {
        self.tarpit
            .shrink(connections, self.config().startup.max_pending);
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

    async fn measures(&self) -> InForce {
        match &self.console {
            Some(console) => console.in_force().await,
            None => InForce::default(),
        }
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

async fn flush(service: Weak<Service>) {
    loop {
        tokio::time::sleep(console::FLUSH_INTERVAL).await;
        let service = service.upgrade();
        match service
            .as_ref()
            .and_then(|service| service.console.as_ref())
        {
            Some(console) => console.flush().await,
            None => return,
        }
    }
}
