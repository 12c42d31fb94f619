//! Simulated visitors and bots, and what their work costs.

use std::net::{IpAddr, Ipv4Addr};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::clock::{HOUR, Millis, SECOND};
use crate::flow::test_flow::{TestFlow, address, mistake};
use crate::flow::{Issued, Payment, Receipt, Task};
use crate::policy::{Method, Offer, Refusal, Work};

/// The specialised solver of `cargo bench --bench work` on the reference machine, and a margin for
/// hand-written assembly.
const NATIVE_TRIES_PER_SECOND: f64 = 12_000.0;

pub fn native_seconds(work: Work) -> f64 {
    f64::from(work.parts * work.difficulty) / NATIVE_TRIES_PER_SECOND
}

/// The browser's time for this work on its unluckiest run in a thousand.
pub fn unlucky_seconds(work: Work) -> f64 {
    let rng = &mut StdRng::seed_from_u64(1);
    let mut run = |_| {
        (0..work.parts)
            .map(|_| -(1.0 - rng.random::<f64>()).ln())
            .sum::<f64>()
            / f64::from(work.parts)
    };
    let mut runs: Vec<f64> = (0..10_000).map(&mut run).collect();
    runs.sort_by(f64::total_cmp);
    runs[9_990] * work.seconds()
}

pub fn seconds(issued: &Issued) -> f64 {
    issued.work.unwrap().seconds()
}

pub fn home() -> IpAddr {
    address("192.0.2.1")
}

pub fn stranger(number: u32) -> IpAddr {
    Ipv4Addr::from(0xc612_0000 + number).into()
}

/// Stands in for the work of an offer, and fits only its seed.
fn mock_work(seed: &str) -> Vec<u64> {
    seed.bytes().map(u64::from).collect()
}

pub fn pay(offer: Offer) -> Payment {
    Payment {
        offer: offer.id,
        work: mock_work(&offer.seed.to_string()),
    }
}

impl TestFlow {
    pub fn simulated(settings: &str, site: &str) -> Self {
        let judge = |_, seed: &str, numbers: &[u64]| numbers == mock_work(seed);
        Self::with_parts(settings, site, |_, _, _| Default::default(), judge)
    }

    pub fn with_defaults() -> Self {
        Self::simulated("", "")
    }

    pub async fn puzzle(&self, from: IpAddr) -> Issued {
        self.ask(from, Method::Puzzle).await.unwrap()
    }

    pub async fn fail(&self, issued: &Issued) {
        assert_eq!(
            self.answer(mistake(issued)).await.err(),
            Some(Refusal::WrongSolution)
        );
    }

    pub async fn pass(&self, issued: &Issued) {
        if let Task::Work { wait: seconds } = issued.task {
            self.advance_clock(Millis::from(seconds) * SECOND);
        }
        self.pass_at_once(issued).await;
    }

    /// Takes up an offer if there is one. Returns the challenge and all the work that it costs.
    pub async fn ask_at_any_price(
        &self,
        from: IpAddr,
        method: Method,
        receipt: Option<Receipt>,
    ) -> Result<(Issued, Work), Refusal> {
        match self.ask_with(from, method, receipt).await {
            Err(Refusal::RateLimited {
                offer: Some(offer), ..
            }) => {
                let paid = self.ask_paying(from, method, receipt, Some(pay(offer)));
                Ok((paid.await?, offer.work))
            }
            asked => asked.map(|issued| {
                let work = issued.work.unwrap();
                (issued, work)
            }),
        }
    }

    /// A bot that asks as soon as it may, and has so many cores that work takes it no time.
    pub async fn attack(
        &self,
        hours: u64,
        method: Method,
        mut from: impl FnMut() -> IpAddr,
        finish: impl AsyncFn(&Issued),
    ) -> Log {
        let (end, mut log) = (self.now() + hours * HOUR, Vec::new());
        while self.now() < end {
            match self.ask_at_any_price(from(), method, None).await {
                Ok((issued, work)) => {
                    log.push((self.now(), work, issued.expires_in.as_secs() as u32));
                    finish(&issued).await;
                }
                Err(Refusal::RateLimited { seconds, .. }) => self.advance_clock(seconds * SECOND),
                Err(other) => panic!("{other:?}"),
            }
        }
        Log(log)
    }
}

/// When each challenge was issued, its work, and its `expires_in`.
pub struct Log(pub Vec<(Millis, Work, u32)>);

impl Log {
    /// The most challenges that could be answered within one hour, with every token kept to its last moment.
    pub fn best_hour(&self, counts: impl Fn(Work) -> bool) -> usize {
        let counted = || self.0.iter().filter(|entry| counts(entry.1));
        let issued = Vec::from_iter(counted().map(|entry| entry.0));
        let mut ends =
            Vec::from_iter(counted().map(|entry| entry.0 + Millis::from(entry.2) * SECOND));
        ends.sort();
        let in_hour_from = |(ended, start): (usize, &Millis)| {
            issued.partition_point(|&at| at < start + HOUR) - ended
        };
        ends.iter().enumerate().map(in_hour_from).max().unwrap_or(0)
    }

    pub fn last_hour(&self) -> usize {
        let end = self.0.last().unwrap().0;
        self.0.iter().filter(|entry| entry.0 > end - HOUR).count()
    }

    pub fn report(&self, who: &str, cheap: usize) {
        let costs: Vec<_> = self.0[cheap..]
            .iter()
            .map(|entry| native_seconds(entry.1))
            .collect();
        let (least, most) = (
            costs.iter().copied().fold(f64::MAX, f64::min),
            costs.iter().copied().fold(0.0, f64::max),
        );
        println!(
            "{who}: {} in the best hour, then {} an hour; {:.2} CPU-seconds for the first, {least:.1} to {most:.1} after {cheap}",
            self.best_hour(|_| true),
            self.last_hour(),
            native_seconds(self.0[0].1),
        );
    }
}
