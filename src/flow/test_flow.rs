//! The flow on an injected clock, for the unit tests and the simulation.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::answer::IssuedId;
use super::checking::Judge;
use super::drawing::Painter;
use super::record::{Challenge, Expected, Pass};
use super::*;
use crate::clock::{Clock, Millis, SECOND};
use crate::config::{Config, CurrentConfig, Source};
use crate::policy::{ConsoleRules, Limits, Method, Refusal, ServiceKey, Visitor, Work};
use crate::puzzle::Answer;
use crate::scheduler::Turn;
use crate::store::{Archive, LocalDocuments, MemoryStore, Store};
use crate::telemetry::Telemetry;

const SECRET: &str = "a secret of good length";

/// A flow whose clock moves only when told to.
pub struct TestFlow {
    pub flow: Arc<Flow>,
    pub config: CurrentConfig,
    pub store: Arc<dyn Store>,
    pub stores: Stores,
    pub telemetry: Arc<Telemetry>,
    pub clock: Clock,
    now: Arc<AtomicU64>,
}

pub fn config(settings: &str, site: &str) -> Config {
    let text = format!(
        "{settings}\n[[site]]\nkey = \"a\"\nsecrets = [\"{SECRET}\"]\nhostnames = [\"a.test\"]\ndistortion = \"off\"\n{site}"
    );
    Config::load(&Source {
        text,
        ..Source::default()
    })
    .unwrap()
}

pub fn address(text: &str) -> IpAddr {
    text.parse().unwrap()
}

pub fn browser(address: IpAddr) -> Visitor {
    let headers = [("Origin", "https://a.test"), ("User-Agent", "Mozilla/5.0")];
    let headers = headers.map(|(name, value)| (name.to_owned(), value.to_owned()));
    Visitor {
        address,
        headers: Box::new(headers.to_vec()),
    }
}

pub fn mistake(issued: &Issued) -> AnswerInput {
    AnswerInput {
        token: issued.token.0.to_string(),
        solution: Some(None),
        work: Some(Vec::new()),
        sitekey: None,
    }
}

pub fn proof_of_work(issued: &Issued) -> Option<Vec<u64>> {
    Some(solve(issued.work?, &issued.token.seed()))
}

pub fn solve(work: Work, seed: &str) -> Vec<u64> {
    let search = |part| (0..).find(|&number| work.accepts(seed, part, number));
    (0..work.parts).filter_map(search).collect()
}

impl TestFlow {
    pub fn new(settings: &str, site: &str) -> Self {
        Self::with_parts(settings, site, paint, Work::is_wholly_done)
    }

    pub fn with_parts(settings: &str, site: &str, painter: Painter, judge: Judge) -> Self {
        let (config, now) = (
            config(settings, site),
            Arc::new(AtomicU64::new(1_800_000_000 * SECOND)),
        );
        let (time, startup) = (Arc::clone(&now), &config.startup);
        let clock = Clock::new(move || time.load(Relaxed));
        let store: Arc<dyn Store> = Arc::new(MemoryStore::new(Default::default()));
        let archive = Archive::new(Arc::new(LocalDocuments::default()), clock.clone());
        let archive = Arc::new(archive);
        let stores = Stores {
            live: Arc::clone(&store),
            console_rules: Arc::new(ConsoleRules::new(Arc::clone(&archive))),
            service_key: Arc::new(ServiceKey::new(None, archive)),
        };
        let telemetry = Arc::new(Telemetry::new(clock.clone(), None));
        let drawing = Drawing::new(startup, startup.server.max_connections, painter).unwrap();
        let checking = Checking::new(startup.workers, judge).unwrap();
        Self {
            flow: Flow::new(&stores, &telemetry, &clock, drawing, checking).into(),
            config: CurrentConfig::new(config),
            store,
            stores,
            telemetry,
            clock,
            now,
        }
    }

    pub fn now(&self) -> Millis {
        self.now.load(Relaxed)
    }

    pub async fn status(&self, id: &str) -> Result<bool, Refusal> {
        let is_live = self.flow.verifier.is_live(&self.config.get(), id).await;
        is_live.map_err(|refused| refused.refusal)
    }

    pub fn advance_clock(&self, millis: Millis) {
        self.now.fetch_add(millis, Relaxed);
    }

    pub async fn ask(&self, address: IpAddr, method: Method) -> Result<Issued, Refusal> {
        self.ask_with(address, method, None).await
    }

    pub async fn ask_with(
        &self,
        address: IpAddr,
        method: Method,
        receipt: Option<Receipt>,
    ) -> Result<Issued, Refusal> {
        self.ask_paying(address, method, receipt, None).await
    }

    pub async fn ask_paying(
        &self,
        address: IpAddr,
        method: Method,
        receipt: Option<Receipt>,
        payment: Option<Payment>,
    ) -> Result<Issued, Refusal> {
        let input = ChallengeInput {
            sitekey: String::new(),
            action: String::new(),
            cdata: String::new(),
            method,
            receipt,
            payment,
            again: false,
            visitor: browser(address),
        };
        self.flow
            .challenges
            .issue(&self.config.get(), &input)
            .await
            .map_err(|refused| refused.refusal)
    }

    pub async fn answer(&self, input: AnswerInput) -> Result<IssuedId, Refusal> {
        self.answer_from(address("192.0.2.1"), input).await
    }

    pub async fn answer_from(&self, from: IpAddr, input: AnswerInput) -> Result<IssuedId, Refusal> {
        self.flow
            .answers
            .answer(&self.config.get(), input, from)
            .await
            .map_err(|refused| refused.refusal)
    }

    pub fn limits(&self) -> Limits {
        let config = self.config.get();
        config.limits_of(&config.sites.configured[0]).clone()
    }

    /// The right answer without its work. Only the store knows it, so this looks there.
    pub async fn solution(&self, issued: &Issued) -> AnswerInput {
        let solution = match self.edit_stored(issued, |_| ()).await.expected {
            Expected::Solution(bytes) => Some(Some(Answer::from_bytes(bytes))),
            _ => None,
        };
        AnswerInput {
            solution,
            ..mistake(issued)
        }
    }

    pub async fn edit_stored(
        &self,
        issued: &Issued,
        edit: impl FnOnce(&mut Challenge),
    ) -> Challenge {
        let (store, key, now) = (&self.store, issued.token.key(), self.now());
        let data = store.take_challenge(key, now).await.unwrap().unwrap().data;
        let mut challenge: Challenge = record::decode(&data).unwrap();
        edit(&mut challenge);
        let expires = challenge.issued + issued.expires_in.as_millis() as Millis;
        let record = record::encode(&challenge, challenge.site, expires).unwrap();
        store.put_challenge(key, record, now).await.unwrap();
        challenge
    }

    /// Answers rightly, and is let off the work.
    pub async fn pass_at_once(&self, issued: &Issued) -> Option<Receipt> {
        self.edit_stored(issued, |challenge| challenge.work = None)
            .await;
        self.answer(self.solution(issued).await)
            .await
            .unwrap()
            .receipt
    }

    pub async fn with_work(&self, issued: &Issued) -> AnswerInput {
        AnswerInput {
            work: proof_of_work(issued),
            ..self.solution(issued).await
        }
    }

    pub async fn issue(&self, method: Method) -> Issued {
        self.ask(address("192.0.2.1"), method).await.unwrap()
    }

    pub async fn take_turn(&self) -> Turn {
        let config = self.config.get();
        let turn = self
            .flow
            .challenges
            .drawing
            .turn(&config.sites.configured[0], address("::1"));
        turn.await.unwrap()
    }

    pub async fn refusal(&self, input: AnswerInput) -> Option<Refusal> {
        self.answer(input).await.err()
    }

    pub async fn verify(&self, id: &str) -> Result<Pass, VerifyFailure> {
        self.flow
            .verifier
            .verify(
                &self.config.get(),
                &VerifyInput {
                    secret: SECRET,
                    response: id,
                    ..VerifyInput::default()
                },
            )
            .await
            .map(|redeemed| redeemed.pass)
    }
}
