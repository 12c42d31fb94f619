//! What depends on the time, or on knowing the answer. The routes' own tests are in tests/api.

use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::*;
use crate::clock::SECOND;
use crate::config::Source;
use crate::guard::{Method, Work};
use crate::store::MemoryStore;

const SECRET: &str = "a secret of good length";

/// A service whose clock moves only when told to.
pub struct Bench {
    pub service: Service,
    now: Arc<AtomicU64>,
}

fn config(settings: &str, site: &str) -> Config {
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

/// The right answer, but for the work.
pub fn solution(issued: &Issued) -> Attempt {
    let solution = if let Task::Puzzle(puzzle, _) = &issued.task {
        Some(Some(puzzle.answer()))
    } else {
        None
    };
    Attempt {
        token: issued.token.0.to_string(),
        solution,
        work: Some(Vec::new()),
    }
}

pub fn mistake(issued: &Issued) -> Attempt {
    Attempt {
        solution: Some(None),
        ..solution(issued)
    }
}

fn with_work(issued: &Issued) -> Attempt {
    let (work, seed) = (issued.work.unwrap(), issued.token.seed());
    let numbers = (0..work.parts).map(|part| {
        (0..)
            .find(|&number| work.accepts(&seed, part, number))
            .unwrap()
    });
    Attempt {
        work: Some(numbers.collect()),
        ..solution(issued)
    }
}

impl Bench {
    pub fn new(settings: &str, site: &str) -> Self {
        let now = Arc::new(AtomicU64::new(1_800_000_000 * SECOND));
        let time = Arc::clone(&now);
        let clock = Clock::new(move || time.load(Relaxed));
        let store = Arc::new(MemoryStore::new(100_000, 100_000));
        Self {
            service: Service::new(config(settings, site), store, clock).unwrap(),
            now,
        }
    }

    pub fn pass_time(&self, millis: Millis) {
        self.now.fetch_add(millis, Relaxed);
    }

    pub async fn ask(&self, address: IpAddr, method: Method) -> Result<Issued, Refusal> {
        let ask = Ask {
            sitekey: None,
            action: String::new(),
            cdata: String::new(),
            method,
            origin: None,
            address,
        };
        self.service.challenge(ask).await
    }

    async fn issue(&self, method: Method) -> Issued {
        self.ask(address("192.0.2.1"), method).await.unwrap()
    }

    async fn refusal(&self, attempt: Attempt) -> Option<Refusal> {
        self.service.answer(attempt).await.err()
    }

    async fn verify(&self, id: &str) -> Result<Pass, Rejection> {
        self.service
            .verify(Claim {
                secret: SECRET,
                response: id,
                sitekey: "",
                retry: None,
            })
            .await
    }
}

#[tokio::test]
async fn tokens_and_ids_expire_on_time() {
    let bench = Bench::new("", "work = \"off\"");
    let [first, second, late] = [
        bench.issue(Method::Puzzle).await,
        bench.issue(Method::Puzzle).await,
        bench.issue(Method::Puzzle).await,
    ];
    bench.pass_time(300 * SECOND - 1);
    let solved = bench.service.clock.now();
    let first = bench.service.answer(solution(&first)).await.unwrap();
    let second = bench.service.answer(solution(&second)).await.unwrap();
    bench.pass_time(1);
    assert_eq!(
        bench.refusal(solution(&late)).await,
        Some(Refusal::UnknownToken)
    );
    bench.pass_time(900 * SECOND - 2);
    assert_eq!(bench.verify(&first.id).await.unwrap().solved, solved);
    bench.pass_time(1);
    assert_eq!(bench.verify(&second.id).await, Err(Rejection::Spent));
}

#[tokio::test]
async fn a_pass_needs_the_solution_and_this_tokens_work() {
    let bench = Bench::new("[limits]\nbase_work = 0.02", "");
    let issue = || bench.issue(Method::Puzzle);
    let right = issue().await;
    let done = with_work(&right).work;
    assert_eq!(
        bench.refusal(solution(&issue().await)).await,
        Some(Refusal::BadWork)
    );
    assert_eq!(
        bench
            .refusal(Attempt {
                work: done.clone(),
                ..solution(&issue().await)
            })
            .await,
        Some(Refusal::BadWork)
    );
    assert_eq!(
        bench.refusal(mistake(&issue().await)).await,
        Some(Refusal::WrongSolution),
        "the solution comes first"
    );
    assert_eq!(
        bench
            .refusal(Attempt {
                work: done,
                ..solution(&right)
            })
            .await,
        None
    );
}

#[tokio::test]
async fn the_no_puzzle_route_costs_work_and_a_wait_even_with_work_and_limits_off() {
    let bench = Bench::new(
        "[limits]\nenabled = false\nbase_work = 0.01\nno_puzzle_work = 0.02",
        "work = \"off\"",
    );
    let [early, lazy, patient] = [
        bench.issue(Method::Work).await,
        bench.issue(Method::Work).await,
        bench.issue(Method::Work).await,
    ];
    assert_eq!(patient.expires_in, 310);
    bench.pass_time(10 * SECOND - 1);
    assert_eq!(
        bench.refusal(with_work(&early)).await,
        Some(Refusal::TooEarly)
    );
    bench.pass_time(1);
    assert_eq!(bench.refusal(solution(&lazy)).await, Some(Refusal::BadWork));
    let granted = bench.service.answer(with_work(&patient)).await.unwrap();
    assert_eq!(
        bench.verify(&granted.id).await.unwrap().method,
        Method::Work
    );
}

#[tokio::test]
async fn a_challenge_keeps_its_terms_through_a_reload() {
    let bench = Bench::new("", "work = \"off\"");
    let before = bench.issue(Method::Puzzle).await;
    bench
        .service
        .replace_config(config("challenge_ttl = 1\n[limits]\nbase_work = 9", ""));
    bench.pass_time(5 * SECOND);
    assert_eq!(bench.refusal(solution(&before)).await, None);
    assert_eq!(
        bench.issue(Method::Puzzle).await.work,
        Some(Work::lasting(9.0))
    );
}

#[tokio::test]
async fn allowed_ranges_have_no_limit_and_denied_ones_no_challenge() {
    let bench = Bench::new(
        "[limits]\nburst = 1\ndeny = [\"192.0.2.0/24\"]\nallow = [\"192.0.2.1\"]",
        "",
    );
    for _ in 0..3 {
        assert_eq!(
            bench.issue(Method::Puzzle).await.work,
            Some(Work::lasting(1.0))
        );
    }
    assert_eq!(
        bench.ask(address("192.0.2.2"), Method::Puzzle).await.err(),
        Some(Refusal::Denied)
    );
}

#[tokio::test]
async fn a_shed_challenge_counts_against_nobody() {
    let bench = Bench::new("max_pending = 1\n[limits]\nburst = 1", "");
    let place = bench.service.places.try_acquire().unwrap();
    assert_eq!(
        bench.ask(address("192.0.2.1"), Method::Puzzle).await.err(),
        Some(Refusal::Overloaded)
    );
    drop(place);
    assert!(
        bench
            .ask(address("192.0.2.1"), Method::Puzzle)
            .await
            .is_ok()
    );
}

#[tokio::test]
async fn loosening_the_limits_locks_nobody_out_and_raises_no_work() {
    let bench = Bench::new("", "");
    for _ in 0..4 {
        bench.issue(Method::Puzzle).await;
    }
    bench.service.replace_config(config(
        "[limits]\nper_hour = 3600\ncooling_per_hour = 3600",
        "",
    ));
    assert_eq!(
        bench.issue(Method::Puzzle).await.work,
        Some(Work::lasting(1.0))
    );
}
