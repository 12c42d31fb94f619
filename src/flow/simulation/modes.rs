//! What `remember` and the managed mode spare people, and what they give away to bots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::net::{IpAddr, Ipv4Addr};

use super::support::{home, native_seconds};
use crate::clock::{HOUR, MINUTE, Millis, SECOND};
use crate::flow::test_flow::TestFlow;
use crate::flow::{Issued, Receipt, Task};
use crate::policy::Refusal;
use crate::policy::{Method, PassMethod, Work};

/// The checkbox, and the six blanks of the default puzzle.
const PUZZLE_TAPS: usize = 7;

/// The default `burst`, `per_hour` and `crowd_factor`.
const MOST_FOR_ONE_ADDRESS: usize = (70 + 45) * 5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Puzzle,
    Remember,
    Managed,
}

impl Setting {
    const ALL: [Self; 3] = [Self::Puzzle, Self::Remember, Self::Managed];

    fn start(self) -> TestFlow {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("listed.txt");
        std::fs::write(
            &path,
            String::from_iter((0..1000).map(|n| format!("{}\n", listed(n)))),
        )
        .unwrap();
        let site = match self {
            Self::Puzzle => "",
            Self::Remember => "remember = 600",
            Self::Managed => {
                "mode = 'managed'\nremember = 600\n[[site.rule]]\nlist = 'listed'\nthen = 'puzzle'\nmin_work = 8"
            }
        };
        TestFlow::simulated(&format!("[lists]\nlisted = {path:?}"), site)
    }
}

/// Each is in a /24 of its own.
fn clean(number: u32) -> IpAddr {
    Ipv4Addr::from(0x0a00_0001 + (number << 8)).into()
}

fn listed(number: u32) -> IpAddr {
    clean(0x8000 + number)
}

fn neighbour(number: u32) -> IpAddr {
    Ipv4Addr::new(198, 51, 100, number as u8).into()
}

/// The taps for a form that is sent so many times, 20 s apart, with a widget that starts by itself.
async fn taps(test: &TestFlow, times: usize) -> usize {
    let (mut taps, mut receipt) = (0, None);
    for _ in 0..times {
        let issued = match test.ask_with(home(), Method::Silent, receipt).await {
            Err(Refusal::PuzzleRequired) => {
                taps += PUZZLE_TAPS;
                test.puzzle(home()).await
            }
            silent => silent.unwrap(),
        };
        receipt = test.pass_at_once(&issued).await;
        test.advance_clock(20 * SECOND);
    }
    taps
}

#[tokio::test]
async fn rejected_passwords_cost_no_further_tap_and_a_calm_visitor_none() {
    for (setting, expected) in
        Setting::ALL
            .into_iter()
            .zip([[7, 21, 210], [7, 7, 210], [0, 0, 168]])
    {
        let (crowd, mut together) = (setting.start(), 0);
        for _ in 0..30 {
            together += taps(&crowd, 1).await;
        }
        let all = [
            taps(&setting.start(), 1).await,
            taps(&setting.start(), 3).await,
            together,
        ];
        println!(
            "{setting:?}: taps of a newcomer, after two rejected passwords, and of 30 together: {all:?}"
        );
        assert_eq!(all, expected);
    }
}

struct Passed {
    address: IpAddr,
    at: Millis,
    route: PassMethod,
    cpu_seconds: f64,
}

/// Each address takes the cheapest route that is open to it, as often as it may and at most once in
/// `pace`. Work takes it no time.
async fn attack(
    test: &TestFlow,
    addresses: &[IpAddr],
    has_solver: bool,
    pace: Millis,
    duration: Millis,
) -> Vec<Passed> {
    let start = test.now();
    let first_turn = |n| Reverse((start + pace * n as Millis / addresses.len() as Millis, n));
    let mut turns = BinaryHeap::from_iter((0..addresses.len()).map(first_turn));
    let mut bots = Vec::from_iter(addresses.iter().map(|_| Bot::default()));
    let mut passes = Vec::new();
    while let Some(Reverse((now, n))) = turns.pop().filter(|turn| turn.0.0 < start + duration) {
        test.advance_clock(now - test.now());
        let (address, bot) = (addresses[n], &mut bots[n]);
        let rest = match bot.waiting.take() {
            Some((issued, route, work)) => {
                bot.receipt = test.pass_at_once(&issued).await;
                let cpu_seconds = native_seconds(work);
                passes.push(Passed {
                    address,
                    at: now,
                    route,
                    cpu_seconds,
                });
                pace
            }
            None => bot.ask(test, address, has_solver).await,
        };
        turns.push(Reverse((now + rest, n)));
    }
    passes
}

#[derive(Default)]
struct Bot {
    receipt: Option<Receipt>,
    waiting: Option<(Issued, PassMethod, Work)>,
}

impl Bot {
    /// Returns how long to wait before the next step.
    async fn ask(&mut self, test: &TestFlow, address: IpAddr, has_solver: bool) -> Millis {
        let method = if has_solver {
            Method::Puzzle
        } else {
            Method::Work
        };
        match test.ask_at_any_price(address, method, self.receipt).await {
            Ok((issued, work)) => {
                let wait = match issued.task {
                    Task::Work { wait } => Millis::from(wait) * SECOND,
                    _ => 0,
                };
                let route = test.edit_stored(&issued, |_| ()).await.method();
                self.waiting = Some((issued, route, work));
                wait
            }
            // A silent challenge may be on offer again before the no-puzzle route is.
            Err(Refusal::RateLimited { seconds, .. }) => (seconds * SECOND).min(2 * MINUTE),
            Err(other) => panic!("{other:?}"),
        }
    }
}

/// The most of these times, which are in order, that lie within any 60 minutes.
fn busiest_hour(times: impl Iterator<Item = Millis>) -> usize {
    let times = Vec::from_iter(times);
    let from = |(index, &start): (usize, &Millis)| {
        times[index..].partition_point(|&at| at <= start + HOUR)
    };
    times.iter().enumerate().map(from).max().unwrap_or(0)
}

fn assert_bounds(passes: &[Passed], addresses: &[IpAddr]) {
    let calm = passes
        .iter()
        .filter(|pass| pass.route == PassMethod::Silent);
    assert!(busiest_hour(calm.map(|pass| pass.at)) <= 120);
    for &address in addresses {
        let own = passes.iter().filter(|pass| pass.address == address);
        assert!(busiest_hour(own.map(|pass| pass.at)) <= MOST_FOR_ONE_ADDRESS);
    }
}

async fn report(who: &str, addresses: &[IpAddr]) {
    for has_solver in [false, true] {
        let mut row = format!("| {who} | {} |", if has_solver { "yes" } else { "no" });
        for setting in Setting::ALL {
            let passes = attack(&setting.start(), addresses, has_solver, 0, HOUR).await;
            assert_bounds(&passes, addresses);
            let cpu = passes.iter().map(|pass| pass.cpu_seconds).sum::<f64>() / passes.len() as f64;
            row += &format!(" {} at {cpu:.1} s |", passes.len());
        }
        println!("{row}");
    }
}

#[tokio::test]
async fn one_address_passes_no_more_often_by_any_mix_of_routes() {
    report("One address", &[home()]).await;
    let passes = attack(&Setting::Managed.start(), &[home()], true, 0, 3 * HOUR).await;
    assert_bounds(&passes, &[home()]);
    for route in [
        PassMethod::Silent,
        PassMethod::Puzzle,
        PassMethod::Remembered,
    ] {
        assert!(passes.iter().any(|pass| pass.route == route));
    }
}

#[tokio::test]
#[ignore = "plays millions of passes, for the table in docs/reference/security.md"]
async fn many_addresses() {
    report("A /24", &Vec::from_iter((0..256).map(neighbour))).await;
    report(
        "1,000 listed addresses",
        &Vec::from_iter((0..1000).map(listed)),
    )
    .await;
    report(
        "1,000 clean addresses",
        &Vec::from_iter((0..1000).map(clean)),
    )
    .await;
}

#[tokio::test]
async fn no_hour_has_more_calm_passes_than_the_quota_however_many_addresses_ask() {
    let (test, addresses) = (
        Setting::Managed.start(),
        Vec::from_iter((0..1000).map(clean)),
    );
    let passes = attack(&test, &addresses, false, 2 * HOUR, 3 * HOUR).await;
    let calm = || {
        passes
            .iter()
            .filter(|pass| pass.route == PassMethod::Silent)
            .map(|pass| pass.at)
    };
    assert_eq!((busiest_hour(calm()), calm().count()), (120, 360));
}

#[tokio::test]
async fn hoarded_tokens_do_not_stretch_the_quota() {
    let test = TestFlow::simulated("", "mode = 'managed'\nsilent_per_hour = 10");
    let (mut passes, mut addresses) = (Vec::new(), (0..).map(clean));
    for _ in 0..25 {
        let mut tokens = Vec::new();
        for address in addresses.by_ref().take(15) {
            tokens.extend(test.ask(address, Method::Silent).await);
        }
        test.advance_clock(5 * MINUTE - 1);
        for issued in &tokens {
            test.edit_stored(issued, |stored| stored.work = None).await;
            let refusal = test.refusal(test.solution(issued).await).await;
            passes.extend(refusal.is_none().then(|| test.now()));
        }
    }
    assert_eq!((passes.len(), busiest_hour(passes.into_iter())), (20, 10));
}

#[tokio::test]
async fn addresses_that_never_answer_take_none_of_the_quota() {
    let test = TestFlow::simulated("", "mode = 'managed'");
    for n in 0..200 {
        test.ask(clean(n), Method::Silent).await.unwrap();
    }
    for n in 200..320 {
        test.pass(&test.ask(clean(n), Method::Silent).await.unwrap())
            .await;
    }
    let asked = test.ask(home(), Method::Silent).await;
    assert_eq!(asked.err(), Some(Refusal::PuzzleRequired));
}

#[tokio::test]
async fn a_busy_24_raises_its_members_work_and_is_never_refused() {
    let test = TestFlow::simulated("[limits]\nnetwork_factor = 1\nburst = 1", "");
    for n in 0..30 {
        test.puzzle(neighbour(n)).await;
    }
    assert!(super::seconds(&test.puzzle(neighbour(255)).await) > 6.7);
    assert!(super::seconds(&test.puzzle(home()).await) < 1.1);
}
