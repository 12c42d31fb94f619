//! The default limits against people and bots, through the real service on a clock of our own.
//! `cargo test --lib simulation -- --nocapture` prints the figures.
//!
//! Doing hours of work is the one thing left out: it is priced at the measured rates, and then
//! struck from the stored challenge.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::record::{self, Challenge};
use super::tests::{Bench, address, mistake, solution};
use super::{Issued, Refusal, Task};
use crate::clock::{HOUR, Millis, SECOND};
use crate::guard::{Method, Work};

/// The specialised solver of `cargo bench --bench work`, on the reference desktop.
const NATIVE_TRIES_PER_SECOND: f64 = 12_000.0;

fn native_seconds(work: Work) -> f64 {
    f64::from(work.parts * work.difficulty) / NATIVE_TRIES_PER_SECOND
}

/// The browser's time for this work on its unluckiest run in a thousand.
fn unlucky_seconds(work: Work) -> f64 {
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

fn seconds(issued: &Issued) -> f64 {
    issued.work.unwrap().seconds()
}

fn home() -> IpAddr {
    address("192.0.2.1")
}

fn stranger(number: u32) -> IpAddr {
    Ipv4Addr::from(0xc612_0000 + number).into()
}

impl Bench {
    fn with_defaults() -> Self {
        Self::new("", "")
    }

    async fn puzzle(&self, from: IpAddr) -> Issued {
        self.ask(from, Method::Puzzle).await.unwrap()
    }

    async fn fail(&self, issued: &Issued) {
        assert_eq!(
            self.service.answer(mistake(issued)).await.err(),
            Some(Refusal::WrongSolution)
        );
    }

    async fn pass(&self, issued: &Issued) {
        if let Task::Wait { seconds } = issued.task {
            self.pass_time(Millis::from(seconds) * SECOND);
        }
        let (store, key, now) = (
            &self.service.store,
            issued.token.key(),
            self.service.clock.now(),
        );
        let stored: Challenge =
            record::decode(&store.take_challenge(key, now).await.unwrap().unwrap()).unwrap();
        let record = record::encode(
            &Challenge {
                work: None,
                ..stored
            },
            stored.site,
            now + 1,
        )
        .unwrap();
        store.put_challenge(key, record, now).await.unwrap();
        self.service.answer(solution(issued)).await.unwrap();
    }

    /// A bot with endless cores: it asks as soon as it may, and `finish` takes it no time.
    async fn attack(
        &self,
        hours: u64,
        method: Method,
        mut from: impl FnMut() -> IpAddr,
        finish: impl AsyncFn(&Issued),
    ) -> Log {
        let (end, mut log) = (self.service.clock.now() + hours * HOUR, Vec::new());
        while self.service.clock.now() < end {
            match self.ask(from(), method).await {
                Ok(issued) => {
                    log.push((
                        self.service.clock.now(),
                        issued.work.unwrap(),
                        issued.expires_in,
                    ));
                    finish(&issued).await;
                }
                Err(Refusal::RateLimited { seconds }) => self.pass_time(seconds * SECOND),
                Err(other) => panic!("{other:?}"),
            }
        }
        Log(log)
    }
}

/// When each challenge was issued, its work, and its `expires_in`.
struct Log(Vec<(Millis, Work, u32)>);

impl Log {
    /// The most challenges that could be answered within one hour, with every token kept to its last moment.
    fn best_hour(&self, counts: impl Fn(Work) -> bool) -> usize {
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

    fn last_hour(&self) -> usize {
        let end = self.0.last().unwrap().0;
        self.0.iter().filter(|entry| entry.0 > end - HOUR).count()
    }

    fn report(&self, who: &str, cheap: usize) {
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

#[tokio::test]
async fn two_mistakes_cost_a_newcomer_nothing() {
    let bench = Bench::with_defaults();
    for _ in 0..2 {
        bench.fail(&bench.puzzle(home()).await).await;
    }
    let third = bench.puzzle(home()).await;
    assert_eq!(
        (third.work, third.expires_in),
        (Some(Work::lasting(1.0)), 300)
    );
    println!(
        "a newcomer's third puzzle: {:.1} s of work, {:.1} s if unlucky",
        seconds(&third),
        unlucky_seconds(third.work.unwrap())
    );
}

#[tokio::test]
async fn thirty_people_behind_one_address_all_get_in() {
    for gap in [0, 20 * SECOND] {
        let bench = Bench::with_defaults();
        let mut last = Work::lasting(1.0);
        for person in 0..30 {
            // Every second person gets one wrong, and every third asks for another puzzle.
            if person % 2 == 0 {
                bench.fail(&bench.puzzle(home()).await).await;
            }
            if person % 3 == 0 {
                bench.puzzle(home()).await;
            }
            let issued = bench.puzzle(home()).await;
            bench.pass(&issued).await;
            bench.pass_time(gap);
            assert!(seconds(&issued) >= last.seconds());
            last = issued.work.unwrap();
        }
        assert!(unlucky_seconds(last) <= 10.0, "{}", unlucky_seconds(last));
        println!(
            "30 people, {gap} ms apart: at most {:.1} s of work, {:.1} s if unlucky",
            last.seconds(),
            unlucky_seconds(last)
        );
    }
}

#[tokio::test]
async fn a_blind_guesser_expects_under_one_pass_an_hour() {
    let bench = Bench::with_defaults();
    let log = bench
        .attack(3, Method::Puzzle, home, async |issued| {
            bench.fail(issued).await
        })
        .await;
    let [best, later] =
        [log.best_hour(|_| true), log.last_hour()].map(|guesses| guesses as f64 / 288.0);
    assert!(best <= 1.0);
    println!("a blind guesser: {best:.2} passes in the best hour, then {later:.2} an hour");
}

#[tokio::test]
async fn a_perfect_solver_is_held_and_pays() {
    let bench = Bench::with_defaults();
    let log = bench
        .attack(8, Method::Puzzle, home, async |issued| {
            bench.pass(issued).await
        })
        .await;
    assert!(log.best_hour(|_| true) <= 120);
    assert!(
        log.0[30..]
            .iter()
            .all(|entry| native_seconds(entry.1) >= 3.0)
    );
    log.report("a perfect solver", 30);

    let &(_, highest, life) = log.0.last().unwrap();
    assert!(highest.seconds() > 0.98 * bench.service.config().limits.max_work);
    assert!(unlucky_seconds(highest) <= 15.0 && life >= 300 + 55);
    println!(
        "the highest work: {:.1} s, {:.1} s if unlucky; expires_in {life}",
        highest.seconds(),
        unlucky_seconds(highest)
    );

    bench.pass_time(24 * HOUR);
    assert_eq!(
        bench.puzzle(home()).await.work,
        Some(Work::lasting(1.0)),
        "all is forgotten in a day"
    );
}

#[tokio::test]
async fn no_pace_gets_over_thirty_cheap_passes_an_hour() {
    for minutes in [1, 2, 3, 5] {
        let bench = Bench::with_defaults();
        let pass_and_rest = async |issued: &Issued| {
            bench.pass(issued).await;
            bench.pass_time(minutes * 60 * SECOND);
        };
        let cheap = bench
            .attack(2, Method::Puzzle, home, pass_and_rest)
            .await
            .best_hour(|work| native_seconds(work) < 3.0);
        assert!(cheap <= 30, "{cheap} at one in {minutes} minutes");
    }
}

#[tokio::test]
async fn fetching_ahead_gains_nothing() {
    let (in_turn, ahead) = (Bench::with_defaults(), Bench::with_defaults());
    let answered = in_turn
        .attack(1, Method::Puzzle, home, async |issued| {
            in_turn.pass(issued).await
        })
        .await;
    let hoarded = ahead.attack(1, Method::Puzzle, home, async |_| ()).await;
    assert_eq!(hoarded.0, answered.0);
}

#[tokio::test]
async fn a_whole_48_gets_ten_times_one_address() {
    let bench = Bench::with_defaults();
    let mut subnet = 0;
    let rotate = || {
        subnet += 1;
        Ipv6Addr::new(0x2001, 0xdb8, 1, subnet, 0, 0, 0, subnet).into()
    };
    let log = bench
        .attack(2, Method::Puzzle, rotate, async |issued| {
            bench.pass(issued).await
        })
        .await;
    assert!(log.best_hour(|_| true) <= 1200);
    assert!(
        log.0[300..]
            .iter()
            .all(|entry| native_seconds(entry.1) >= 3.0)
    );
    log.report("a whole /48", 300);
    bench.puzzle(address("2001:db8:2::1")).await;
}

#[tokio::test]
async fn a_64_is_one_client() {
    let bench = Bench::new("[limits]\nburst = 1", "");
    bench.puzzle(address("2001:db8:1:1::1")).await;
    assert!(
        bench
            .ask(address("2001:db8:1:1:ffff::2"), Method::Puzzle)
            .await
            .is_err()
    );
    bench.puzzle(address("2001:db8:1:2::1")).await;
}

#[tokio::test]
async fn wrong_answers_raise_only_the_askers_work() {
    let bench = Bench::with_defaults();
    for _ in 0..5 {
        bench.fail(&bench.puzzle(home()).await).await;
        bench.puzzle(stranger(1)).await;
    }
    assert!(seconds(&bench.puzzle(home()).await) > 2.0);
    assert_eq!(
        bench.puzzle(stranger(1)).await.work,
        Some(Work::lasting(1.0))
    );
}

#[tokio::test]
async fn a_surge_of_passes_raises_the_floor_to_a_cap_and_refuses_nobody() {
    let bench = Bench::new("[limits]\nsurge_per_hour = 60", "");
    for bot in 0..80 {
        bench.fail(&bench.puzzle(stranger(bot)).await).await;
    }
    assert_eq!(
        bench.puzzle(home()).await.work,
        Some(Work::lasting(1.0)),
        "failures are no surge"
    );
    for bot in 0..80 {
        bench.pass(&bench.puzzle(stranger(bot)).await).await;
    }
    assert_eq!(
        bench.puzzle(home()).await.work,
        Some(Work::lasting(bench.service.config().limits.surge_work))
    );
    bench.pass_time(HOUR);
    assert_eq!(bench.puzzle(home()).await.work, Some(Work::lasting(1.0)));
}

#[tokio::test]
async fn the_no_puzzle_route_has_a_tight_budget_for_each_client() {
    let bench = Bench::with_defaults();
    let log = bench
        .attack(3, Method::Work, home, async |issued| {
            bench.pass(issued).await
        })
        .await;
    assert!(log.best_hour(|_| true) <= 10);
    log.report("a bot on the no-puzzle route", 1);
    bench.puzzle(home()).await;
}

#[tokio::test]
async fn the_no_puzzle_route_is_never_the_cheaper_one() {
    let bench = Bench::new("[limits]\nbase_work = 20", "");
    assert_eq!(
        bench.ask(home(), Method::Work).await.unwrap().work,
        Some(Work::lasting(20.0))
    );
}

#[tokio::test]
async fn only_passes_raise_the_no_puzzle_route_for_others_and_only_to_a_cap() {
    let bench = Bench::with_defaults();
    let terms = async || {
        let issued = bench.ask(home(), Method::Work).await.unwrap();
        let Task::Wait { seconds } = issued.task else {
            panic!("not the no-puzzle route")
        };
        (issued.work.unwrap(), seconds)
    };
    for bot in 0..200 {
        bench.ask(stranger(bot), Method::Work).await.unwrap();
    }
    let limits = &bench.service.config().limits;
    assert_eq!(terms().await, (Work::lasting(limits.no_puzzle_work), 10));
    for bot in 0..200 {
        bench
            .pass(&bench.ask(stranger(bot), Method::Work).await.unwrap())
            .await;
    }
    let (work, wait) = terms().await;
    assert!(
        work.seconds() > limits.no_puzzle_work
            && work.seconds() <= limits.max_work * 1.01
            && (50..=60).contains(&wait)
    );
}
