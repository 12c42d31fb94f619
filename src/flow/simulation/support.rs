//! Simulated visitors and bots, and what their work costs.

use std::net::{IpAddr, Ipv4Addr};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::clock::{HOUR, Millis, SECOND};
use crate::flow::test_flow::{TestFlow, address, mistake};
use crate::flow::{Issued, Task};
use crate::policy::Refusal;
use crate::policy::{Method, Work};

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

impl TestFlow {
    pub fn simulated(settings: &str, site: &str) -> Self {
        Self::with_painter(settings, site, |_, _, _| Default::default())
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
            match self.ask(from(), method).await {
                Ok(issued) => {
                    log.push((
                        self.now(),
                        issued.work.unwrap(),
                        issued.expires_in.as_secs() as u32,
                    ));
                    finish(&issued).await;
                }
                Err(Refusal::RateLimited { seconds } | Refusal::NoPuzzleLimited { seconds }) => {
                    self.advance_clock(seconds * SECOND)
                }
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
        let last_moment =
            |&(issued, _, life): &(Millis, Work, u32)| issued + Millis::from(life) * SECOND;
        let in_hour_from = |start| {
            self.0
                .iter()
                .filter(|entry| {
                    last_moment(entry) >= start && entry.0 < start + HOUR && counts(entry.1)
                })
                .count()
        };
        self.0
            .iter()
            .map(last_moment)
            .map(in_hour_from)
            .max()
            .unwrap()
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
