//! What depends on the time, or on knowing the answer. The routes' own tests are in tests/api.

use futures_util::FutureExt;

use super::test_service::{
    TestService, WORK_THAT_PANICS, address, browser, config, mistake, proof_of_work, status,
};
use super::*;
use crate::clock::SECOND;
use crate::policy::{Method, Reason, Route, Work};
use crate::site_id::SiteId;

#[tokio::test]
async fn tokens_and_ids_expire_on_time() {
    let test = TestService::new("", "work = \"off\"");
    let [first, second, last_moment, late] = [
        test.issue(Method::Puzzle).await,
        test.issue(Method::Puzzle).await,
        test.issue(Method::Puzzle).await,
        test.issue(Method::Puzzle).await,
    ];
    assert_eq!(late.expires_in.as_secs(), 300);
    test.advance_clock(300 * SECOND - 1);
    let solved = test.service.clock.now();
    let first = test.answer(test.solution(&first).await).await.unwrap();
    let second = test.answer(test.solution(&second).await).await.unwrap();
    let in_time = test.refusal(mistake(&last_moment)).await;
    assert_eq!(in_time, Some(Refusal::WrongSolution));
    test.advance_clock(1);
    assert_eq!(
        test.refusal(mistake(&late)).await,
        Some(Refusal::UnknownToken)
    );
    test.advance_clock(900 * SECOND - 2);
    assert_eq!(test.verify(&first.id).await.unwrap().solved, solved);
    assert_eq!(status(&test.service, &second.id).await, Ok(true));
    test.advance_clock(1);
    assert_eq!(status(&test.service, &second.id).await, Ok(false));
    assert_eq!(test.verify(&second.id).await, Err(VerifyFailure::Spent));
}

#[tokio::test]
async fn an_id_of_a_later_format_is_neither_live_nor_dead() {
    let service = TestService::new("", "").service;
    let (site, now) = (service.config().sites.configured[0].id, service.clock.now());
    let id = id::VerificationId::new(site);
    let record = store::Record {
        site,
        expires: now + SECOND,
        data: [u8::MAX].into(),
    };
    service.store.put_id(id.key(), record, now).await.unwrap();
    assert_eq!(
        status(&service, &id.text()).await,
        Err(Refusal::StoreFailed)
    );
}

/// A thousand sites, with a config that names this store. The test's own store is in memory anyway.
fn many_sites(store: &str) -> TestService {
    let site = |n| format!("[[site]]\nkey = 'k{n}'\nsecrets = '{n:020}'\nhostnames = 'a.test'\n");
    let sites = String::from_iter((1..1000).map(site));
    TestService::new(&format!("store = '{store}'\n{sites}"), "")
}

#[tokio::test]
async fn only_ids_that_name_no_site_are_searched_for_and_within_a_budget() {
    let test = many_sites("redis://127.0.0.1:1");
    let (service, site) = (&test.service, crate::site_id::SiteId::of("k999"));
    let new = id::VerificationId::new(site);
    let old = id::VerificationId::naming_no_site(site);
    for id in [&new, &old] {
        let now = service.clock.now();
        let pass = Pass {
            solved: now,
            method: Route::Puzzle,
            context: record::PageContext::default(),
            rules: Vec::new(),
        };
        let record = record::encode(&pass, site, now + SECOND).unwrap();
        service.store.put_id(id.key(), record, now).await.unwrap();
    }
    let garbage = "A".repeat(104);
    for _ in 0..100 {
        assert_eq!(status(service, &garbage).await, Ok(false));
    }
    assert_eq!(status(service, &old.text()).await, Err(Refusal::Overloaded));
    assert_eq!(status(service, &new.text()).await, Ok(true));
    test.advance_clock(10);
    assert_eq!(status(service, &old.text()).await, Ok(true));

    let alone = many_sites("memory").service;
    for _ in 0..101 {
        assert_eq!(status(&alone, &garbage).await, Ok(false));
    }
}

#[tokio::test]
async fn a_pass_needs_the_solution_and_this_tokens_work() {
    // With much less work, another token's numbers would now and then fit by chance.
    let test = TestService::new("[limits]\nbase_work = 0.2", "");
    let issue = || test.issue(Method::Puzzle);
    let right = issue().await;
    let done = proof_of_work(&right);
    assert_eq!(
        test.refusal(test.solution(&issue().await).await).await,
        Some(Refusal::BadWork)
    );
    assert_eq!(
        test.refusal(AnswerInput {
            work: done.clone(),
            ..test.solution(&issue().await).await
        })
        .await,
        Some(Refusal::BadWork)
    );
    assert_eq!(
        test.refusal(mistake(&issue().await)).await,
        Some(Refusal::WrongSolution),
        "the solution comes first"
    );
    assert_eq!(
        test.refusal(AnswerInput {
            work: done,
            ..test.solution(&right).await
        })
        .await,
        None
    );
}

#[tokio::test]
async fn the_no_puzzle_route_costs_work_and_a_wait_even_with_work_and_limits_off() {
    let test = TestService::new(
        "[limits]\nenabled = false\nbase_work = 0.01\nno_puzzle_work = 0.02",
        "work = \"off\"",
    );
    let [early, lazy, patient] = [
        test.issue(Method::Work).await,
        test.issue(Method::Work).await,
        test.issue(Method::Work).await,
    ];
    assert_eq!(patient.expires_in.as_secs(), 310);
    test.advance_clock(10 * SECOND - 1);
    assert_eq!(
        test.refusal(test.with_work(&early).await).await,
        Some(Refusal::TooEarly)
    );
    test.advance_clock(1);
    assert_eq!(
        test.refusal(test.solution(&lazy).await).await,
        Some(Refusal::BadWork)
    );
    let granted = test.answer(test.with_work(&patient).await).await.unwrap();
    assert_eq!(test.verify(&granted.id).await.unwrap().method, Route::Work);
}

#[tokio::test]
async fn a_challenge_keeps_its_requirements_through_a_reload() {
    let test = TestService::new("", "work = \"off\"");
    let before = test.issue(Method::Puzzle).await;
    test.service
        .replace_config(config("challenge_ttl = 1\n[limits]\nbase_work = 9", ""));
    test.advance_clock(5 * SECOND);
    assert_eq!(test.refusal(test.solution(&before).await).await, None);
    assert_eq!(
        test.issue(Method::Puzzle).await.work,
        Some(Work::lasting(9.0))
    );
}

#[tokio::test]
async fn allowed_ranges_have_no_limit_and_denied_ones_no_challenge() {
    let test = TestService::new(
        "[limits]\nburst = 1\ndeny = [\"192.0.2.0/24\"]\nallow = [\"192.0.2.1\"]",
        "",
    );
    for _ in 0..3 {
        assert_eq!(
            test.issue(Method::Puzzle).await.work,
            Some(Work::lasting(1.0))
        );
    }
    assert_eq!(
        test.ask(address("192.0.2.2"), Method::Puzzle).await.err(),
        Some(Refusal::Denied)
    );
}

/// Room for one puzzle, and none to delay a shed request's reply.
const ONE_PLACE: &str = "max_pending = 1\nmax_connections = 1";

#[tokio::test]
async fn a_shed_challenge_counts_against_nobody() {
    let test = TestService::new(&format!("{ONE_PLACE}\n[limits]\nburst = 1"), "");
    let turn = test.take_turn().await;
    for _ in 0..20 {
        assert_eq!(
            test.ask(address("192.0.2.1"), Method::Puzzle).await.err(),
            Some(Refusal::Overloaded)
        );
    }
    drop(turn);
    let work = test.issue(Method::Puzzle).await.work;
    assert_eq!(work, Some(Work::lasting(test.limits().base_work)));
}

#[tokio::test]
async fn what_needs_no_picture_is_never_shed() {
    let site = "work = \"off\"\nremember = 600";
    let test = TestService::new(ONE_PLACE, site);
    let solution = test.solution(&test.issue(Method::Puzzle).await).await;
    let receipt = test.answer(solution).await.unwrap().receipt;
    let _turn = test.take_turn().await;
    let ask = async |method, receipt| {
        let issued = test.ask_with(address("192.0.2.1"), method, receipt).await;
        issued.err()
    };
    assert_eq!(ask(Method::Puzzle, None).await, Some(Refusal::Overloaded));
    assert_eq!(ask(Method::Puzzle, receipt).await, None);
    assert_eq!(ask(Method::Work, None).await, None);
    let managed = config(ONE_PLACE, "mode = \"managed\"\nsilent_per_hour = 1");
    test.service.replace_config(managed);
    assert_eq!(ask(Method::Puzzle, None).await, None);
    assert_eq!(ask(Method::Puzzle, None).await, Some(Refusal::Overloaded));
}

#[tokio::test]
async fn loosening_the_limits_locks_nobody_out_and_raises_no_work() {
    let test = TestService::new("", "");
    for _ in 0..4 {
        test.issue(Method::Puzzle).await;
    }
    test.service.replace_config(config(
        "[limits]\nper_hour = 3600\ncooling_per_hour = 3600",
        "",
    ));
    assert_eq!(
        test.issue(Method::Puzzle).await.work,
        Some(Work::lasting(1.0))
    );
}

#[tokio::test]
async fn a_panic_is_not_charged_as_a_wrong_answer() {
    let work_after = async |numbers: Vec<u64>, refusal| {
        let test = TestService::new("[limits]\ncalm_heat = 5", "");
        for _ in 0..4 {
            let issued = test.issue(Method::Puzzle).await;
            let input = AnswerInput {
                work: Some(numbers.clone()),
                ..test.solution(&issued).await
            };
            assert_eq!(test.refusal(input).await.as_ref(), Some(&refusal));
        }
        let work = test.issue(Method::Puzzle).await.work.unwrap();
        (work, Work::lasting(test.limits().base_work))
    };
    let (work, base) = work_after(WORK_THAT_PANICS.into(), Refusal::Panicked).await;
    assert_eq!(work, base);
    let (work, base) = work_after(Vec::new(), Refusal::BadWork).await;
    assert!(work.seconds() > base.seconds());
}

#[tokio::test]
async fn every_receipt_has_the_first_ones_deadline() {
    let (test, home) = (TestService::new("", "remember = 600"), address("192.0.2.1"));
    let first = test.pass_at_once(&test.issue(Method::Puzzle).await).await;
    test.advance_clock(600 * SECOND - 1);
    let remembered = test.ask_with(home, Method::Silent, first).await.unwrap();
    let second = test.pass_at_once(&remembered).await;
    assert!(second.is_some());
    test.advance_clock(1);
    let late = test.ask_with(home, Method::Silent, second).await;
    assert_eq!(late.err(), Some(Refusal::PuzzleRequired));
}

#[tokio::test]
async fn removing_remember_ends_the_receipts_that_are_out() {
    let test = TestService::new("", "remember = 600");
    let receipt = test.pass_at_once(&test.issue(Method::Puzzle).await).await;
    test.service.replace_config(config("", ""));
    let asked = test
        .ask_with(address("192.0.2.1"), Method::Silent, receipt)
        .await;
    assert_eq!(asked.err(), Some(Refusal::PuzzleRequired));
}

#[tokio::test]
async fn a_new_block_falls_on_a_token_that_was_handed_on() {
    let test = TestService::new("", "work = \"off\"");
    let issued = test
        .ask(address("2001:db8:1:2::3"), Method::Puzzle)
        .await
        .unwrap();
    test.service.replace_config(config(
        "[[rule]]\nranges = '2001:db8:1::/48'\nthen = 'block'",
        "",
    ));
    assert_eq!(
        test.refusal(test.solution(&issued).await).await,
        Some(Refusal::Blocked(Blocker::Rule("rule-1".into())))
    );
}

#[tokio::test]
async fn explaining_sees_the_traffic_and_adds_none() {
    let test = TestService::new(
        "[limits]\nburst = 7",
        "mode = 'managed'\nsilent_per_hour = 6",
    );
    let config = test.service.config();
    let reason = async |from| {
        let (site, visitor) = (&config.sites.configured[0], browser(address(from)));
        let explanation = test.service.explain(&config, site, &visitor).await;
        explanation.outcome.map(|offer| offer.reason)
    };
    for _ in 0..6 {
        assert_eq!(reason("192.0.2.1").await, Ok(Reason::Calm));
        test.issue(Method::Silent).await;
    }
    assert_eq!(reason("192.0.2.1").await, Ok(Reason::BusyClient));
    assert_eq!(reason("192.0.2.2").await, Ok(Reason::QuotaSpent));
    test.issue(Method::Puzzle).await;
    assert_eq!(
        reason("192.0.2.1").await,
        Err(Refusal::RateLimited { seconds: 80 })
    );
}

/// The release reads only version 1, and may be running on another replica.
#[tokio::test]
async fn a_config_without_the_new_keys_stores_only_version_1() {
    for (site, version) in [("", 1), ("[[site.rule]]\nthen = 'flag'", 2)] {
        for method in [Method::Puzzle, Method::Work] {
            let test = TestService::new(
                "[limits]\nbase_work = 0.001\nno_puzzle_work = 0.001\nno_puzzle_wait = 0",
                site,
            );
            let (store, now) = (&test.service.store, test.service.clock.now());
            let challenge = store
                .take_challenge(test.issue(method).await.token.key(), now)
                .await;
            let passed = test
                .answer(test.with_work(&test.issue(method).await).await)
                .await;
            let id = id::VerificationId::parse(&passed.unwrap().id, SiteId::of("a")).unwrap();
            let pass = store.peek_id(id.key(), now).await.unwrap().unwrap();
            assert_eq!([challenge.unwrap().unwrap().data[0], pass[0]], [version; 2]);
        }
    }
}

#[tokio::test]
async fn an_answer_does_not_wait_behind_all_of_another_sites() {
    let test = TestService::new("workers = 1\nlimits.base_work = 0.001", "");
    let input = test.with_work(&test.issue(Method::Puzzle).await).await;
    let flood = || {
        test.service
            .checking_queue
            .turn(crate::site_id::SiteId::of("flooded"), address("::1"))
    };
    let running = [flood().await, flood().await];
    let mut waiting = [(); 10].map(|()| Box::pin(flood()));
    let mut answer = Box::pin(test.answer(input));
    assert!(waiting.iter_mut().all(|turn| turn.now_or_never().is_none()));
    let early = tokio::time::timeout(Duration::from_millis(200), &mut answer).await;
    assert!(early.is_err(), "it must wait for a turn");
    drop(running);
    // The flood gets one of these turns and never gives it up.
    let answered = tokio::time::timeout(Duration::from_secs(30), answer).await;
    assert!(answered.unwrap().is_ok());
}
