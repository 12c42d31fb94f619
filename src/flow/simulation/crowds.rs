//! Many people behind one address, with and without a bot among them.

use std::net::{IpAddr, Ipv6Addr};

use super::support::{home, pay};
use crate::clock::{HOUR, MINUTE, Millis, SECOND};
use crate::flow::test_flow::TestFlow;
use crate::flow::{Issued, Payment, Task};
use crate::policy::{Action, Method, Refusal, Work};

/// The clock's step. A bot that asks without pause asks first at each.
const TICK: Millis = 250;
const TIME_TO_SOLVE: Millis = 20 * SECOND;

enum Step {
    Ask(Option<Payment>),
    Answer(Issued),
    Done,
}

struct Person {
    due: Millis,
    step: Step,
    mistakes_left: usize,
}

#[derive(Debug, Default, PartialEq)]
struct Tally {
    passed: usize,
    /// Final refusals.
    refused: usize,
    paid: usize,
    /// The most work for one challenge, in tenths of a second.
    most_work: u32,
}

impl Tally {
    fn time_for(&mut self, work: Option<Work>) -> Millis {
        let seconds = work.map_or(0.0, Work::seconds);
        self.most_work = self.most_work.max((seconds * 10.0).round() as u32);
        (seconds * SECOND as f64) as Millis
    }
}

struct Crowd {
    people: u64,
    method: Method,
    has_bot: bool,
    /// Gives the address of each person, and of each of the bot's requests.
    address: fn(u64) -> IpAddr,
}

impl Crowd {
    const HALL: Self = Self {
        people: 150,
        method: Method::Puzzle,
        has_bot: false,
        address: |_| home(),
    };

    /// People arrive evenly over ten minutes, and every third gets one puzzle wrong.
    async fn arrive(&self, test: &TestFlow) -> Tally {
        let (start, mut tally) = (test.now(), Tally::default());
        let mut people = Vec::from_iter((0..self.people).map(|n| Person {
            due: start + n * 10 * MINUTE / self.people,
            step: Step::Ask(None),
            mistakes_left: usize::from(n % 3 == 0 && self.method == Method::Puzzle),
        }));
        for n in 0..1000 * u64::from(self.has_bot) {
            let _ = test.ask((self.address)(n), self.method).await;
        }
        while tally.passed < people.len() && test.now() < start + HOUR {
            if self.has_bot {
                let _ = test.ask((self.address)(test.now()), self.method).await;
            }
            for (n, person) in (0..).zip(&mut people) {
                if person.due <= test.now() {
                    let rest = self.act(test, (self.address)(n), person, &mut tally).await;
                    person.due = test.now().saturating_add(rest);
                }
            }
            test.advance_clock(TICK);
        }
        tally
    }

    /// Does what the widget and its visitor do next, and returns how long that takes.
    async fn act(
        &self,
        test: &TestFlow,
        address: IpAddr,
        person: &mut Person,
        tally: &mut Tally,
    ) -> Millis {
        match std::mem::replace(&mut person.step, Step::Ask(None)) {
            Step::Ask(payment) => {
                match test.ask_paying(address, self.method, None, payment).await {
                    Ok(issued) => {
                        let task = match issued.task {
                            Task::Work { wait } => Millis::from(wait) * SECOND,
                            _ => TIME_TO_SOLVE,
                        };
                        let time = task.max(tally.time_for(issued.work));
                        person.step = Step::Answer(issued);
                        time
                    }
                    Err(Refusal::RateLimited {
                        offer: Some(offer), ..
                    }) => {
                        tally.paid += 1;
                        person.step = Step::Ask(Some(pay(offer)));
                        tally.time_for(Some(offer.work))
                    }
                    Err(Refusal::RateLimited { seconds, .. }) => {
                        tally.refused += 1;
                        seconds * SECOND
                    }
                    Err(other) => panic!("{other:?}"),
                }
            }
            Step::Answer(issued) if person.mistakes_left > 0 => {
                test.fail(&issued).await;
                person.mistakes_left -= 1;
                0
            }
            Step::Answer(issued) => {
                test.pass_at_once(&issued).await;
                tally.passed += 1;
                person.step = Step::Done;
                Millis::MAX
            }
            Step::Done => unreachable!("nothing is due after a pass"),
        }
    }
}

#[tokio::test]
async fn everybody_in_a_crowd_passes_and_nobody_is_refused() {
    let beside_a_bot = Crowd {
        people: 30,
        has_bot: true,
        ..Crowd::HALL
    };
    let in_a_48 = Crowd {
        address: |n| Ipv6Addr::new(0x2001, 0xdb8, 1, (n % 1009) as u16, 0, 0, 0, 1).into(),
        ..beside_a_bot
    };
    let without_puzzle = Crowd {
        people: 10,
        method: Method::Work,
        ..beside_a_bot
    };
    for (who, crowd) in [
        ("150 on one address", Crowd::HALL),
        ("30 beside a bot", beside_a_bot),
        ("30 beside a bot that roams their /48", in_a_48),
        ("10 on the no-puzzle route beside a bot", without_puzzle),
    ] {
        let tally = crowd.arrive(&TestFlow::with_defaults()).await;
        println!("{who}: {tally:?}");
        assert_eq!((tally.passed as u64, tally.refused), (crowd.people, 0));
        assert!(tally.paid > 0 && tally.most_work <= 110);
    }
}

#[tokio::test]
async fn with_an_allowance_a_crowd_pays_no_more_than_newcomers() {
    let test = TestFlow::with_defaults();
    let network = home().into();
    let allowance = Action::Allow {
        network,
        people: 150,
    };
    let started = test.stores.console_rules.start(allowance, None, HOUR).await;
    started.unwrap().unwrap().saved.unwrap();
    let tally = Crowd::HALL.arrive(&test).await;
    println!("150 with an allowance: {tally:?}");
    let unhindered = Tally {
        passed: 150,
        most_work: 10,
        ..Tally::default()
    };
    assert_eq!(tally, unhindered);
    let neighbour = test.puzzle([192, 0, 2, 2].into()).await;
    assert_eq!(neighbour.work, Some(Work::lasting(1.0)));
}

#[tokio::test]
async fn a_solver_gets_five_times_its_free_passes_and_pays_for_each_extra_one() {
    for (method, free) in [(Method::Puzzle, 115), (Method::Work, 8)] {
        // The work of each challenge in the first 60 minutes, the last moment included.
        let first_hour = async |settings| {
            let test = TestFlow::simulated(settings, "");
            let end = test.now() + HOUR;
            let log = test.attack(2, method, home, async |_| ()).await;
            let in_time = log.0.into_iter().filter(|entry| entry.0 <= end);
            Vec::from_iter(in_time.map(|entry| entry.1.seconds()))
        };
        let (hard, soft) = (
            first_hour("limits.crowd_factor = 1").await,
            first_hour("").await,
        );
        assert_eq!((hard.len(), soft.len()), (free, 5 * free));
        let cheap = |all: &[f64]| all.iter().filter(|&&seconds| seconds < 6.8).count();
        assert_eq!(cheap(&soft), cheap(&hard));
        println!(
            "{method:?}: {} challenges in an hour, of which {free} are free",
            soft.len()
        );
    }
}
