//! The default limits against people and bots, through the real flow on an injected clock.
//! `cargo test --lib simulation -- --nocapture` prints the figures.
//!
//! Proof of work is not computed: its time is estimated, and it is removed from the stored challenge.
//! An offer is paid with a mock. Pictures are not drawn.

mod crowds;
mod mailboxes;
mod modes;
pub mod support;

use std::net::Ipv6Addr;

use super::test_flow::{TestFlow, address};
use super::{Issued, Task};
use crate::clock::{HOUR, SECOND};
use crate::policy::{Method, Work};
use support::{home, native_seconds, seconds, stranger, unlucky_seconds};

#[tokio::test]
async fn two_mistakes_cost_a_newcomer_nothing() {
    let test = TestFlow::with_defaults();
    for _ in 0..2 {
        test.fail(&test.puzzle(home()).await).await;
    }
    let third = test.puzzle(home()).await;
    assert_eq!(
        (third.work, third.expires_in.as_secs()),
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
        let test = TestFlow::with_defaults();
        let mut last = Work::lasting(1.0);
        for person in 0..30 {
            // Every second person gets one wrong, and every third asks for another puzzle.
            if person % 2 == 0 {
                test.fail(&test.puzzle(home()).await).await;
            }
            if person % 3 == 0 {
                test.puzzle(home()).await;
            }
            let issued = test.puzzle(home()).await;
            test.pass(&issued).await;
            test.advance_clock(gap);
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
async fn a_blind_guesser_expects_about_two_passes_an_hour() {
    let test = TestFlow::with_defaults();
    let log = test
        .attack(3, Method::Puzzle, home, async |issued| {
            test.fail(issued).await
        })
        .await;
    let [best, later] =
        [log.best_hour(|_| true), log.last_hour()].map(|guesses| guesses as f64 / 288.0);
    assert!(best <= 2.1);
    println!("a blind guesser: {best:.2} passes in the best hour, then {later:.2} an hour");
}

#[tokio::test]
async fn a_perfect_solver_is_held_and_pays() {
    let test = TestFlow::with_defaults();
    let log = test
        .attack(3, Method::Puzzle, home, async |issued| {
            test.pass(issued).await
        })
        .await;
    assert!(log.best_hour(|_| true) <= 5 * 120);
    assert!(
        log.0[30..]
            .iter()
            .all(|entry| native_seconds(entry.1) >= 3.0)
    );
    log.report("a perfect solver", 30);

    let by_work = |entry: &&(_, Work, _)| entry.1.parts * entry.1.difficulty;
    let &(_, highest, life) = log.0.iter().max_by_key(by_work).unwrap();
    assert!(highest.seconds() > 0.98 * test.limits().max_work);
    assert!(unlucky_seconds(highest) <= 15.0 && life >= 300 + 55);
    println!(
        "the highest work: {:.1} s, {:.1} s if unlucky; expires_in {life}",
        highest.seconds(),
        unlucky_seconds(highest)
    );

    let price = Work::in_few_parts(test.limits().busy_work);
    println!(
        "an offer: {:.1} s, {:.1} s if unlucky",
        price.seconds(),
        unlucky_seconds(price)
    );

    test.advance_clock(24 * HOUR);
    assert_eq!(
        test.puzzle(home()).await.work,
        Some(Work::lasting(1.0)),
        "all is forgotten in a day"
    );
}

#[tokio::test]
async fn no_pace_gets_over_thirty_cheap_passes_an_hour() {
    for minutes in [1, 2, 3, 5] {
        let test = TestFlow::with_defaults();
        let pass_and_rest = async |issued: &Issued| {
            test.pass(issued).await;
            test.advance_clock(minutes * 60 * SECOND);
        };
        let cheap = test
            .attack(2, Method::Puzzle, home, pass_and_rest)
            .await
            .best_hour(|work| native_seconds(work) < 3.0);
        assert!(cheap <= 30, "{cheap} at one in {minutes} minutes");
    }
}

#[tokio::test]
async fn fetching_ahead_gains_nothing() {
    let (in_turn, ahead) = (TestFlow::with_defaults(), TestFlow::with_defaults());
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
    let test = TestFlow::with_defaults();
    let mut subnet = 0;
    let rotate = || {
        subnet += 1;
        Ipv6Addr::new(0x2001, 0xdb8, 1, subnet, 0, 0, 0, subnet).into()
    };
    let log = test
        .attack(2, Method::Puzzle, rotate, async |issued| {
            test.pass(issued).await
        })
        .await;
    assert!(log.best_hour(|_| true) <= 5 * 1200);
    assert!(
        log.0[300..]
            .iter()
            .all(|entry| native_seconds(entry.1) >= 3.0)
    );
    log.report("a whole /48", 300);
    test.puzzle(address("2001:db8:2::1")).await;
}

#[tokio::test]
async fn a_64_is_one_client() {
    let test = TestFlow::simulated("[limits]\nburst = 1", "");
    test.puzzle(address("2001:db8:1:1::1")).await;
    assert!(
        test.ask(address("2001:db8:1:1:ffff::2"), Method::Puzzle)
            .await
            .is_err()
    );
    test.puzzle(address("2001:db8:1:2::1")).await;
}

#[tokio::test]
async fn wrong_answers_raise_only_the_askers_work() {
    let test = TestFlow::with_defaults();
    for _ in 0..5 {
        test.fail(&test.puzzle(home()).await).await;
        test.puzzle(stranger(1)).await;
    }
    assert!(seconds(&test.puzzle(home()).await) > 2.0);
    assert_eq!(
        test.puzzle(stranger(1)).await.work,
        Some(Work::lasting(1.0))
    );
}

#[tokio::test]
async fn a_surge_of_passes_raises_the_floor_to_a_cap_and_refuses_nobody() {
    let test = TestFlow::simulated("[limits]\nsurge_per_hour = 60", "");
    for bot in 0..80 {
        test.fail(&test.puzzle(stranger(bot)).await).await;
    }
    assert_eq!(
        test.puzzle(home()).await.work,
        Some(Work::lasting(1.0)),
        "failures are no surge"
    );
    for bot in 0..80 {
        test.pass(&test.puzzle(stranger(bot)).await).await;
    }
    assert_eq!(
        test.puzzle(home()).await.work,
        Some(Work::lasting(test.limits().surge_work))
    );
    test.advance_clock(HOUR);
    assert_eq!(test.puzzle(home()).await.work, Some(Work::lasting(1.0)));
}

#[tokio::test]
async fn the_no_puzzle_route_has_a_tight_budget_for_each_client() {
    let test = TestFlow::with_defaults();
    let log = test
        .attack(3, Method::Work, home, async |issued| {
            test.pass(issued).await
        })
        .await;
    assert!(log.best_hour(|_| true) <= 5 * 9);
    log.report("a bot on the no-puzzle route", 1);
    test.puzzle(home()).await;
}

#[tokio::test]
async fn the_no_puzzle_route_is_never_the_cheaper_one() {
    let test = TestFlow::simulated("[limits]\nbase_work = 20", "");
    assert_eq!(
        test.ask(home(), Method::Work).await.unwrap().work,
        Some(Work::lasting(20.0))
    );
}

#[tokio::test]
async fn only_passes_raise_the_no_puzzle_route_for_others_and_only_to_a_cap() {
    let test = TestFlow::with_defaults();
    let work_and_wait = async || {
        let issued = test.ask(home(), Method::Work).await.unwrap();
        let Task::Work { wait: seconds } = issued.task else {
            panic!("not the no-puzzle route")
        };
        (issued.work.unwrap(), seconds)
    };
    for bot in 0..200 {
        test.ask(stranger(bot), Method::Work).await.unwrap();
    }
    let limits = &test.limits();
    assert_eq!(
        work_and_wait().await,
        (Work::lasting(limits.no_puzzle_work), 10)
    );
    for bot in 0..200 {
        test.pass(&test.ask(stranger(bot), Method::Work).await.unwrap())
            .await;
    }
    let (work, wait) = work_and_wait().await;
    assert!(
        work.seconds() > limits.no_puzzle_work
            && work.seconds() <= limits.max_work * 1.01
            && (50..=60).contains(&wait)
    );
}
