//! The service on an injected clock, for the unit tests and the simulation.

use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::record::{Challenge, Expected};
use super::*;
use crate::clock::SECOND;
use crate::config::Source;
use crate::policy::{Limits, Method, Visitor};
use crate::puzzle::Answer;
use crate::store::MemoryStore;

const SECRET: &str = "a secret of good length";

/// No real input is known to make the check panic.
pub const WORK_THAT_PANICS: [u64; 1] = [0xdead];

/// A service whose clock moves only when told to.
pub struct TestService {
    pub service: Service,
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
    let (work, seed) = (issued.work?, issued.token.seed());
    let search = |part| (0..).find(|&number| work.accepts(&seed, part, number));
    (0..work.parts).map(search).collect()
}

pub async fn status(service: &Service, id: &str) -> Result<bool, Refusal> {
    service.status(id).await.map_err(|refused| refused.refusal)
}

impl TestService {
    pub fn new(settings: &str, site: &str) -> Self {
        let now = Arc::new(AtomicU64::new(1_800_000_000 * SECOND));
        let time = Arc::clone(&now);
        let clock = Clock::new(move || time.load(Relaxed));
        let store = Arc::new(MemoryStore::new(Default::default()));
        Self {
            service: Service::new(config(settings, site), store, clock).unwrap(),
            now,
        }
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
        let input = ChallengeInput {
            sitekey: String::new(),
            action: String::new(),
            cdata: String::new(),
            method,
            receipt,
            again: false,
            visitor: browser(address),
        };
        self.service
            .challenge(input)
            .await
            .map_err(|refused| refused.refusal)
    }

    pub async fn answer(&self, input: AnswerInput) -> Result<IssuedId, Refusal> {
        self.service
            .answer(input, address("192.0.2.1"))
            .await
            .map_err(|refused| refused.refusal)
    }

    pub fn limits(&self) -> Limits {
        let config = self.service.config();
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
        let (store, key, now) = (
            &self.service.store,
            issued.token.key(),
            self.service.clock.now(),
        );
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

    pub async fn take_turn(&self) -> queue::Turn {
        let site = self.service.config().sites.configured[0].id;
        let turn = self.service.drawing_queue.turn(site, address("::1"));
        turn.await.unwrap()
    }

    pub async fn refusal(&self, input: AnswerInput) -> Option<Refusal> {
        self.answer(input).await.err()
    }

    pub async fn verify(&self, id: &str) -> Result<Pass, VerifyFailure> {
        self.service
            .verify(VerifyInput {
                secret: SECRET,
                response: id,
                sitekey: "",
                idempotency_key: None,
            })
            .await
            .map(|redeemed| redeemed.pass)
    }
}
