use std::iter::repeat_n;

use serde_json::{Value, json};

use crate::app::TestApp;
use crate::visitor::{config, race, seconds};

const REQUIRED: &str = "409 puzzle-required";

async fn managed(top: &str, site: &str) -> TestApp {
    TestApp::with(&config(top, &format!("mode = 'managed'\n{site}"))).await
}

fn silent() -> Value {
    json!({ "method": "silent" })
}

#[tokio::test]
async fn a_calm_visitor_does_work_alone_by_any_method_and_earns_no_receipt() {
    let visitor = managed("", "remember = 600").await.browser("192.0.2.1");
    for method in ["silent", "puzzle", "work"] {
        let (verdict, receipt) = visitor.pass(json!({ "method": method })).await;
        assert_eq!(
            (&verdict["method"], receipt),
            (&json!("silent"), Value::Null)
        );
    }
    assert_eq!(
        visitor.gets(json!({ "method": "remembered" })).await,
        "400 bad-request"
    );
}

#[tokio::test]
async fn a_silent_challenge_has_real_work_even_with_work_off() {
    let app = managed("", "[site.limits]\nbase_work = 2").await;
    let visitor = app.browser("192.0.2.1");
    let challenge = visitor.ask(silent()).await.ok();
    assert_eq!(
        (&challenge["kind"], &challenge["wait"]),
        (&json!("work"), &json!(0))
    );
    assert_eq!(seconds(&challenge), 2.0);
    assert_eq!(visitor.answer(&challenge).await.error(), "422 wrong-answer");
}

#[tokio::test]
async fn a_request_that_is_unlike_a_browsers_gets_the_puzzle() {
    let browser = managed("", "").await.browser("192.0.2.1");
    for visitor in [
        browser.clone().without("origin"),
        browser.clone().without("user-agent"),
        browser.clone().with("user-agent", ""),
        browser
            .clone()
            .with("user-agent", "Mozilla/5.0 HeadlessChrome/140"),
    ] {
        assert_eq!(visitor.gets(silent()).await, REQUIRED);
        assert_eq!(visitor.gets(json!({})).await, "sudoku");
    }
    let script = browser.without("origin");
    assert_eq!(
        script.pass(json!({ "method": "work" })).await.0["method"],
        "work"
    );
}

#[tokio::test]
async fn puzzle_required_counts_against_nobody() {
    for site in ["", "mode = 'managed'\nsilent_per_hour = 0"] {
        let visitor = TestApp::with(&config("burst = 1", site))
            .await
            .browser("192.0.2.1");
        for _ in 0..3 {
            let reply = visitor.ask(silent()).await;
            assert_eq!(reply.error(), REQUIRED);
            assert_eq!(reply.header("access-control-allow-origin"), "*");
        }
        assert_eq!(visitor.gets(json!({})).await, "sudoku");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_requests_are_calm_no_more_often_than_patient_ones() {
    let app = managed("burst = 7", "").await;
    let visitor = app.browser("192.0.2.1");
    assert_eq!(
        race(repeat_n(visitor.clone(), 64), silent(), REQUIRED).await,
        64 - 6
    );
    assert_eq!(visitor.gets(json!({})).await, "sudoku");
    assert_eq!(visitor.gets(json!({})).await, "429 rate-limited");
    let strangers = (0..200).map(|n| app.browser(&format!("10.0.{n}.1")));
    assert_eq!(race(strangers, silent(), "work").await, 200);
}

#[tokio::test]
async fn a_busy_network_gets_the_puzzle_and_others_do_not() {
    for (member, outsider) in [
        ("192.0.2.N", "192.0.3.1"),
        ("2001:db8:1:N::1", "2001:db8:2::1"),
    ] {
        let app = managed("network_factor = 2", "").await;
        for n in 0..13 {
            let visitor = app.browser(&member.replace('N', &n.to_string()));
            assert_eq!(
                visitor.gets(json!({})).await,
                if n <= 10 { "work" } else { "sudoku" },
                "{n}"
            );
        }
        assert_eq!(app.browser(outsider).gets(silent()).await, "work");
    }
}

#[tokio::test]
async fn a_surge_gives_everybody_the_puzzle() {
    let app = managed("surge_per_hour = 15", "").await;
    for (n, method) in ["silent", "silent", "silent", "puzzle"]
        .into_iter()
        .enumerate()
    {
        let (verdict, _) = app.browser(&format!("10.0.{n}.1")).pass(json!({})).await;
        assert_eq!(verdict["method"], method);
    }
}

#[tokio::test]
async fn the_hard_limit_holds_for_silent_challenges() {
    let visitor = managed("burst = 2", "").await.browser("192.0.2.1");
    for outcome in ["work", "work", "429 rate-limited"] {
        assert_eq!(visitor.gets(silent()).await, outcome);
    }
}

#[tokio::test]
async fn the_quota_holds_with_limits_off_and_spares_visitors_whom_a_rule_lets_skip() {
    let site = "silent_per_hour = 1\n[[site.rule]]\nranges = '10.0.0.0/8'\nthen = 'silent'";
    let app = managed("enabled = false", site).await;
    let (by_rule, calm) = (app.browser("10.0.0.1"), app.browser("192.0.2.1"));
    let too_slow = calm.ask(silent()).await.ok();
    by_rule.pass(silent()).await;
    calm.pass(silent()).await;
    let lost = calm.answer(&too_slow).await;
    assert_eq!(lost.error(), REQUIRED);
    assert_eq!(lost.json()["error"]["ref"], Value::Null, "nobody failed");
    assert_eq!(calm.gets(silent()).await, REQUIRED);
    by_rule.pass(silent()).await;
}

#[tokio::test]
async fn test_keys_ignore_the_method_and_the_rules_but_one_forces_a_press() {
    let config = format!(
        "test_keys = true\n{}",
        config("[[rule]]\nthen = 'block'", "")
    );
    let visitor = TestApp::with(&config).await.browser("192.0.2.1");
    for (key, status) in [
        ("1x00000000000000000000AA", 200),
        ("2x00000000000000000000AB", 422),
    ] {
        let challenge = visitor
            .ask(json!({ "sitekey": key, "method": "silent" }))
            .await
            .ok();
        assert_eq!(challenge["kind"], "test");
        assert_eq!(visitor.answer(&challenge).await.status, status);
    }
    for (method, outcome) in [("silent", REQUIRED), ("puzzle", "test")] {
        let request = json!({ "sitekey": "3x00000000000000000000FF", "method": method });
        assert_eq!(visitor.gets(request).await, outcome);
    }
}
