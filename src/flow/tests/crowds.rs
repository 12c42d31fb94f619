//! The paid limit, and the race for `silent_per_hour`.

use std::net::IpAddr;

use futures_util::future::join_all;

use crate::clock::{HOUR, Millis, SECOND};
use crate::flow::test_flow::{TestFlow, address, config, solve};
use crate::flow::{Issued, Payment};
use crate::policy::{Action, Limit, Method, Offer, Refusal, Work};

/// With much less work, wrong numbers would now and then fit by chance.
const SMALL: &str =
    "[limits]\nburst = 1\nper_hour = 1\ncrowd_factor = 3\nbase_work = 0.001\nbusy_work = 0.01\n";

fn home() -> IpAddr {
    address("192.0.2.1")
}

fn pay(offer: Offer) -> Payment {
    Payment {
        offer: offer.id,
        work: solve(offer.work, &offer.seed.to_string()),
    }
}

/// The seconds, the limit and the offer of a refusal.
fn limited(asked: Result<Issued, Refusal>) -> (u64, Limit, Option<Offer>) {
    match asked.err() {
        Some(Refusal::RateLimited {
            seconds,
            limit,
            offer,
        }) => (seconds, limit, offer),
        other => panic!("{other:?}"),
    }
}

impl TestFlow {
    /// Uses up the first limit.
    async fn offer(&self, from: IpAddr, method: Method) -> Option<Offer> {
        loop {
            if let refused @ Err(_) = self.ask(from, method).await {
                return limited(refused).2;
            }
        }
    }

    async fn payment(&self) -> Payment {
        pay(self.offer(home(), Method::Puzzle).await.unwrap())
    }

    async fn redeem(&self, payment: &Payment) -> Result<Issued, Refusal> {
        self.ask_paying(home(), Method::Puzzle, None, Some(payment.clone()))
            .await
    }
}

#[tokio::test]
async fn a_payment_buys_one_challenge_that_needs_no_work() {
    let test = TestFlow::new(SMALL, "");
    let payment = test.payment().await;
    let raced = join_all((0..20).map(|_| test.redeem(&payment))).await;
    let (mut won, lost): (Vec<_>, Vec<_>) = raced.into_iter().partition(Result::is_ok);
    assert_eq!(won.len(), 1);
    assert!(lost.into_iter().all(|lost| limited(lost).2.is_some()));
    let issued = won.remove(0).unwrap();
    assert_eq!(issued.work, None);
    assert_eq!(test.refusal(test.solution(&issued).await).await, None);
}

#[tokio::test]
async fn an_offer_stores_nothing_and_nor_does_bad_work() {
    let test = TestFlow::new(SMALL, "");
    let payment = test.payment().await;
    let before = test.store.counts();
    for _ in 0..20 {
        let offer = test.offer(home(), Method::Puzzle).await.unwrap();
        let for_another_offer = Payment {
            offer: offer.id,
            ..payment.clone()
        };
        assert!(test.redeem(&for_another_offer).await.is_err());
    }
    assert_eq!(test.store.counts(), before);
}

#[tokio::test]
async fn no_part_of_a_payment_can_be_skipped_however_often_it_is_sent() {
    let test = TestFlow::new(SMALL, "");
    let offer = test.offer(home(), Method::Puzzle).await.unwrap();
    let (whole, seed) = (pay(offer), offer.seed.to_string());
    for part in 0..offer.work.parts {
        let mut payment = whole.clone();
        let wrong = (0..).find(|&number| !offer.work.accepts(&seed, part, number));
        payment.work[part as usize] = wrong.unwrap();
        assert!(test.redeem(&payment).await.is_err(), "part {part}");
    }
    assert!(test.redeem(&whole).await.is_ok());
}

#[tokio::test]
async fn a_payment_is_good_only_for_its_client_its_price_and_its_time() {
    let test = TestFlow::new(SMALL, "");
    let offer = test.offer(home(), Method::Puzzle).await.unwrap();
    let (payment, other) = (pay(offer), address("192.0.2.2"));
    test.offer(other, Method::Puzzle).await;
    for (from, method) in [(other, Method::Puzzle), (home(), Method::Work)] {
        let asked = test.ask_paying(from, method, None, Some(payment.clone()));
        assert!(limited(asked.await).2.is_some());
    }
    let late = test.payment().await;
    test.advance_clock(offer.expires_in.as_millis() as Millis - 1);
    assert!(test.redeem(&payment).await.is_ok());
    test.advance_clock(1);
    assert!(limited(test.redeem(&late).await).2.is_some());
}

#[tokio::test]
async fn past_the_second_limit_the_refusal_is_final_and_keeps_the_payment() {
    let test = TestFlow::new(&format!("challenge_ttl = 3000\n{SMALL}"), "");
    let payments = join_all((0..3).map(|_| test.payment())).await;
    for payment in &payments[..2] {
        test.redeem(payment).await.unwrap();
    }
    let final_refusal = (1800, Limit::Challenges, None);
    assert_eq!(limited(test.redeem(&payments[2]).await), final_refusal);
    assert_eq!(test.offer(home(), Method::Puzzle).await, None);
    test.advance_clock(1800 * SECOND);
    assert!(test.redeem(&payments[2]).await.is_ok());
}

#[tokio::test]
async fn work_that_was_done_counts_even_if_the_first_limit_has_room_again() {
    let test = TestFlow::new(&SMALL.replace("per_hour = 1", "per_hour = 60"), "");
    let payment = test.payment().await;
    test.advance_clock(60 * SECOND);
    assert_eq!(test.redeem(&payment).await.unwrap().work, None);
    test.advance_clock(60 * SECOND);
    assert!(test.redeem(&payment).await.unwrap().work.is_some());
}

#[tokio::test]
async fn a_limit_that_an_operator_wrote_is_hard() {
    for (general, own, with_puzzle, without) in [
        ("", "", true, true),
        ("burst = 70", "", false, false),
        ("per_hour = 45", "base_work = 2", false, false),
        ("", "burst = 3", false, false),
        ("no_puzzle_burst = 1", "", true, false),
        ("", "no_puzzle_per_hour = 1", true, false),
        ("crowd_factor = 1", "", false, false),
        ("crowd_factor = 2", "burst = 3", true, true),
        ("burst = 3", "crowd_factor = 2", true, true),
    ] {
        let (settings, site) = (
            format!("[limits]\n{general}"),
            format!("[site.limits]\n{own}"),
        );
        let test = TestFlow::with_parts(
            &settings,
            &site,
            |_, _, _| Default::default(),
            |_, _, _| false,
        );
        let offers = (
            test.offer(home(), Method::Puzzle).await.is_some(),
            test.offer(address("192.0.2.2"), Method::Work)
                .await
                .is_some(),
        );
        assert_eq!(offers, (with_puzzle, without), "{general}; {own}");
    }
}

#[tokio::test]
async fn paying_is_never_cheaper_than_what_the_config_asks() {
    let limits = "[limits]\nburst = 1\ncrowd_factor = 2\n";
    let rule = "[[site.rule]]\nthen = 'puzzle'\nmin_work = 15";
    for (more, site, method, is_attacked, seconds) in [
        ("", "", Method::Puzzle, false, 6.8),
        ("", "work = 'off'", Method::Puzzle, false, 6.8),
        ("", "", Method::Work, false, 10.0),
        ("base_work = 20", "", Method::Puzzle, false, 20.0),
        ("", rule, Method::Puzzle, false, 15.0),
        ("", "", Method::Puzzle, true, 11.8),
    ] {
        let test = TestFlow::new(&format!("{limits}{more}"), site);
        if is_attacked {
            let started = test
                .stores
                .console_rules
                .start(Action::UnderAttack, None, HOUR);
            started.await.unwrap();
        }
        let price = test.offer(home(), method).await.unwrap().work.seconds();
        assert!((price - seconds).abs() < 0.03, "{price} for {seconds}");
    }
}

#[tokio::test]
async fn paying_is_no_way_around_the_work_of_a_surge() {
    let test = TestFlow::new(&format!("{SMALL}surge_per_hour = 6\nsurge_work = 20"), "");
    let payment = test.payment().await;
    for host in 1..=2 {
        let issued = test.ask([198, 51, 100, host].into(), Method::Puzzle).await;
        test.pass_at_once(&issued.unwrap()).await;
    }
    let unpaid = test.offer(home(), Method::Puzzle).await;
    let paid_before = limited(test.redeem(&payment).await).2;
    for offer in [unpaid, paid_before] {
        assert_eq!(offer.unwrap().work.seconds().round(), 20.0);
    }
}

#[tokio::test]
async fn a_refusal_says_when_only_the_no_puzzle_route_is_limited() {
    let test = TestFlow::new("limits.no_puzzle_burst = 1", "");
    test.issue(Method::Work).await;
    let refused = limited(test.ask(home(), Method::Work).await);
    assert_eq!(refused, (1200, Limit::NoPuzzle, None));
}

#[tokio::test]
async fn a_receipt_is_not_refused_for_what_neighbours_asked() {
    let test = TestFlow::new(
        "limits.burst = 2\nlimits.crowd_factor = 2",
        "remember = 600",
    );
    let mut receipt = test.pass_at_once(&test.issue(Method::Puzzle).await).await;
    test.offer(home(), Method::Puzzle).await;
    for _ in 0..2 {
        let issued = test
            .ask_with(home(), Method::Silent, receipt)
            .await
            .unwrap();
        assert!(issued.work.unwrap().seconds() >= 6.8);
        receipt = test.pass_at_once(&issued).await;
    }
    // Receipts are bound by the second limit, and that refusal does not spend one.
    let (seconds, _, offer) = limited(test.ask_with(home(), Method::Silent, receipt).await);
    assert_eq!(offer, None);
    test.advance_clock(seconds * SECOND);
    assert!(test.ask_with(home(), Method::Silent, receipt).await.is_ok());
}

#[tokio::test]
async fn an_allowance_holds_for_its_network_and_its_time() {
    let test = TestFlow::new("limits.burst = 2\nlimits.per_hour = 1", "");
    let granted = async |from| {
        let asked = join_all((0..10).map(|_| test.ask(address(from), Method::Puzzle))).await;
        asked.iter().filter(|asked| asked.is_ok()).count()
    };
    assert_eq!(granted("2001:db8::1").await, 2);
    let network = address("2001:db8::7").into();
    let allowance = Action::Allow { network, people: 3 };
    let started = test
        .stores
        .console_rules
        .start(allowance, None, 60 * SECOND);
    started.await.unwrap();
    assert_eq!(granted("2001:db8::1").await, 6);
    assert_eq!(granted("2001:db8:0:1::1").await, 2);
    test.advance_clock(60 * SECOND);
    assert_eq!(granted("2001:db8::1").await, 0);
}

#[tokio::test]
async fn whoever_loses_the_race_for_the_quota_gets_the_puzzle_and_no_heat() {
    let site = "mode = 'managed'\nsilent_per_hour = 2";
    let test = TestFlow::new("limits.base_work = 0.001", site);
    let mut answers = Vec::new();
    for _ in 0..5 {
        answers.push(test.with_work(&test.issue(Method::Silent).await).await);
    }
    let mut refusals = join_all(answers.into_iter().map(|input| test.refusal(input))).await;
    refusals.retain(Option::is_some);
    assert_eq!(refusals, [const { Some(Refusal::PuzzleRequired) }; 3]);
    test.config.replace(config("", site));
    let next = test.issue(Method::Puzzle).await;
    assert!(matches!(next.task, crate::flow::Task::Puzzle(_)));
    assert_eq!(next.work, Some(Work::lasting(1.0)));
}
