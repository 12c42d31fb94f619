//! The limit on mailboxes, against a solver with fresh addresses and against a person.

use std::net::{IpAddr, Ipv4Addr};

use super::support::home;
use crate::clock::{HOUR, MINUTE, Millis};
use crate::flow::VerifyFailure;
use crate::flow::test_flow::TestFlow;

const DAY: Millis = 24 * HOUR;
const ADDRESSES: u32 = 1000;
const NAMES: [&str; 5] = [
    "annabelle",
    "bartholomew",
    "christopher",
    "dominique",
    "evangeline",
];

/// Each in a /24 of its own.
fn far_apart(number: u32) -> IpAddr {
    Ipv4Addr::from(0x0a00_0001 + (number << 8)).into()
}

/// 250 in each /24.
fn close_together(number: u32) -> IpAddr {
    Ipv4Addr::from(0x0a00_0001 + ((number / 250) << 8) + number % 250).into()
}

/// One of five mailboxes, in a spelling that no other number has.
fn spelling(number: u32) -> String {
    let (name, variant) = (NAMES[number as usize % 5], number / 5);
    let has_bit = |index: usize| variant >> index & 1 == 1;
    let each_letter = |change: fn(char) -> String| {
        let letters = name.chars().enumerate();
        String::from_iter(letters.map(|(index, c)| match has_bit(index) {
            true => change(c),
            false => c.into(),
        }))
    };
    match variant % 7 {
        0 => format!("{name}+{variant}@gmail.com"),
        1 => each_letter(|c| format!("{c}.")) + "@gmail.com",
        2 => each_letter(|c| c.to_uppercase().collect()) + "@GMAIL.com.",
        3 => each_letter(|c| format!("{c}\u{200b}")) + "@googlemail.com",
        4 => format!("\"{name} {variant}\"@gmail.com"),
        5 => format!("{name}＋{variant}＠ｇｍａｉｌ．ｃｏｍ"),
        _ => format!("Customer {variant} <{name}@gmail.com>"),
    }
}

fn plain(number: u32) -> String {
    format!("{}@gmail.com", NAMES[number as usize % 5])
}

impl TestFlow {
    /// Solves a puzzle, and has the back end verify its id with this address.
    async fn sign_up(&self, from: IpAddr, email: &str) -> Result<(), VerifyFailure> {
        let issued = self.puzzle(from).await;
        self.edit_stored(&issued, |challenge| challenge.work = None)
            .await;
        let passed = self.answer_from(from, self.solution(&issued).await).await;
        let (config, id) = (self.config.get(), passed.unwrap().id);
        let verdict = self
            .flow
            .verifier
            .verify_for_sitekey(&config, "a", &id, email);
        verdict.await.map(drop)
    }
}

/// The most passes in any 24 hours, of a solver who tries 1,000 times a day for two days.
async fn best_day(from: fn(u32) -> IpAddr, email: fn(u32) -> String) -> usize {
    let (test, mut passes) = (TestFlow::with_defaults(), Vec::new());
    for number in 0..2 * ADDRESSES {
        match test.sign_up(from(number % ADDRESSES), &email(number)).await {
            Ok(()) => passes.push(test.now()),
            Err(failure) => assert_eq!(failure, VerifyFailure::EmailRateLimited),
        }
        test.advance_clock(DAY / Millis::from(ADDRESSES));
    }
    let in_day_from = |&start: &Millis| {
        passes
            .iter()
            .filter(|&time| (start..start + DAY).contains(time))
            .count()
    };
    passes.iter().map(in_day_from).max().unwrap()
}

#[tokio::test]
async fn fresh_addresses_and_spellings_of_five_mailboxes_pass_15_times_a_day() {
    for (what, from, email) in [
        (
            "fresh networks and spellings",
            far_apart as fn(_) -> _,
            spelling as fn(_) -> _,
        ),
        (
            "four networks and fresh spellings",
            close_together,
            spelling,
        ),
        ("fresh networks and five spellings", far_apart, plain),
    ] {
        let passes = best_day(from, email).await;
        println!("five mailboxes, 1,000 addresses, {what}: {passes} passes a day");
        assert_eq!(passes, 15);
    }
}

#[tokio::test]
async fn reusing_networks_and_spellings_gives_ten_times_that() {
    let test = TestFlow::with_defaults();
    let mut passes = 0;
    for number in 0..ADDRESSES {
        let verdict = test.sign_up(close_together(number), &plain(number)).await;
        passes += usize::from(verdict.is_ok());
    }
    println!(
        "five mailboxes, 1,000 addresses, four networks and five spellings: {passes} passes a day"
    );
    assert_eq!(passes, 150);
    assert!(best_day(close_together, plain).await <= 150);
}

#[tokio::test]
async fn fresh_mailboxes_are_not_stopped() {
    let passes = best_day(far_apart, |number| format!("user{number}@spam.example")).await;
    println!("1,000 fresh mailboxes and addresses: {passes} passes a day");
    assert_eq!(passes, 1000);
}

#[tokio::test]
async fn a_person_whose_password_is_refused_five_times_gets_in() {
    for gap in [0, MINUTE, 10 * MINUTE, 30 * MINUTE] {
        let test = TestFlow::with_defaults();
        for _ in 0..6 {
            assert_eq!(test.sign_up(home(), "Ann.Lee@gmail.com").await, Ok(()));
            test.advance_clock(gap);
        }
    }
    // This one also changes the spelling once, and then moves to their phone's network.
    let test = TestFlow::with_defaults();
    for (from, email) in [
        (home(), "Ann@a.example"),
        (home(), "ann@a.example"),
        (far_apart(1), "ann@a.example"),
    ] {
        for _ in 0..2 {
            assert_eq!(test.sign_up(from, email).await, Ok(()));
        }
    }
}
