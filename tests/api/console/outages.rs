//! "Is it working?" at each step where every visitor can fail.

use serde_json::{Value, json};
use test_support::SECRET;

use super::{pick, start, with_console};
use crate::app::TestApp;
use crate::visitor::Visitor;

const SECRET_OF_B: &str = "the secret of the site b";

/// The site `b` has hostnames of its own.
async fn two_sites() -> TestApp {
    let config = with_console("burst = 100", "");
    let (a, b) = config.split_at(config.find("key = 'b'").unwrap());
    TestApp::with(&format!(
        "{a}{}",
        b.replace("'a.test', 'b.test'", "'c.test'")
    ))
    .await
}

async fn healthy() -> TestApp {
    let app = two_sites().await;
    app.browser("192.0.2.1")
        .pass(json!({ "method": "work" }))
        .await;
    next_millisecond().await;
    app
}

/// The history orders successes and failures by their millisecond.
async fn next_millisecond() {
    tokio::time::sleep(std::time::Duration::from_millis(2)).await;
}

fn operator(app: &TestApp) -> Visitor {
    app.browser("192.0.2.1")
}

fn visitors(app: &TestApp, count: u8) -> impl Iterator<Item = Visitor> {
    (0..count).map(|number| app.browser(&format!("198.51.{number}.1")))
}

async fn id(visitor: &Visitor) -> String {
    let challenge = visitor.ask(json!({ "method": "work" })).await.ok();
    let passed = visitor.answer(&challenge).await.ok();
    passed["verification_id"].as_str().unwrap().into()
}

/// In the view of the site `a` and of all, and with its time.
async fn assert_reported(app: &TestApp, check: &str, level: &str) {
    for site in ["a", ""] {
        let checks = app.read(&format!("setup?site={site}")).await["checks"].clone();
        let is_it = |each: &&Value| pick(each, "check level site") == json!([check, level, "a"]);
        let found = checks.as_array().unwrap().iter().find(is_it);
        assert!(
            found.is_some_and(|found| found["last_seen"].is_string()),
            "{check} in {site:?}: {checks:#}"
        );
    }
}

async fn assert_green(app: &TestApp) {
    for site in ["a", ""] {
        assert_eq!(app.checks(site, "problem").await, json!([]));
    }
}

#[tokio::test]
async fn a_placeholder_for_a_site_key_is_an_error_from_the_first_visit() {
    let app = two_sites().await;
    let visitor = app.browser("192.0.2.1");
    visitor
        .ask(json!({ "sitekey": "YOUR_SITE_KEY" }))
        .await
        .error();
    assert_reported(&app, "wrong-sitekey", "error").await;
    assert_eq!(app.checks("b", "check").await, json!([]));
    next_millisecond().await;
    visitor.pass(json!({})).await;
    assert_green(&app).await;

    let app = two_sites().await;
    let elsewhere = app.browser("192.0.2.1").with("origin", "http://localhost");
    elsewhere
        .ask(json!({ "sitekey": "YOUR_SITE_KEY" }))
        .await
        .error();
    for site in ["a", ""] {
        assert_eq!(
            app.checks(site, "check level").await,
            json!([["wrong-sitekey", "error"]])
        );
    }
    next_millisecond().await;
    operator(&app).pass(json!({})).await;
    assert_eq!(app.checks("a", "check").await, json!([]));
    for site in ["b", ""] {
        assert_eq!(
            app.checks(site, "check level").await,
            json!([["wrong-sitekey", "warning"]])
        );
    }
}

#[tokio::test]
async fn the_only_visitor_is_told_of_a_fault_that_follows_a_success() {
    for (request, tries, check) in [
        (json!({ "sitekey": "YOUR-SITE-KEY" }), 1, "wrong-sitekey"),
        (json!({ "action": "sign up" }), 3, "no-challenges"),
    ] {
        let app = healthy().await;
        for _ in 0..tries {
            operator(&app).ask(request.clone()).await.error();
        }
        assert_reported(&app, check, "warning").await;
    }
    let app = healthy().await;
    for _ in 0..2 {
        id(&operator(&app)).await;
        app.verify(SECRET, "").await.ok();
    }
    assert_reported(&app, "wrong-field", "warning").await;

    let app = healthy().await;
    for _ in 0..2 {
        id(&operator(&app)).await;
        app.verify("", "").await.ok();
    }
    assert_eq!(app.checks("a", "check").await, json!([["wrong-secret"]]));
}

#[tokio::test]
async fn a_back_end_with_neither_secret_nor_id_is_reported_beside_a_site_that_works() {
    let app = two_sites().await;
    id(&operator(&app)).await;
    app.verify("", "").await.ok();
    next_millisecond().await;
    let other = operator(&app).with("origin", "https://c.test");
    let challenge = other.ask(json!({ "sitekey": "b" })).await.ok();
    let passed = other.answer(&challenge).await.ok();
    app.verify(SECRET_OF_B, passed["verification_id"].as_str().unwrap())
        .await
        .ok();
    for site in ["a", ""] {
        assert_eq!(app.checks(site, "check").await, json!([["wrong-secret"]]));
    }
    assert_eq!(app.checks("b", "check").await, json!([]));
}

#[tokio::test]
async fn a_wildcard_reveals_no_hostname_of_another_site() {
    let app = TestApp::with(&with_console("", "").replacen("'b.test'", "'*.c.test'", 1)).await;
    let page = operator(&app).with("origin", "https://hidden.c.test");
    page.ask(json!({ "sitekey": "b" })).await.error();
    let problems = app.checks("a", "problem").await.to_string();
    assert!(
        problems.contains("*.c.test") && !problems.contains("hidden"),
        "{problems}"
    );
}

#[tokio::test]
async fn a_page_that_breaks_on_a_site_that_worked_is_an_error() {
    for (request, check) in [
        (json!({ "sitekey": "typo" }), "wrong-sitekey"),
        (json!({ "sitekey": "b" }), "wrong-sitekey"),
        (json!({ "action": "sign up" }), "no-challenges"),
    ] {
        let app = healthy().await;
        for visitor in visitors(&app, 4) {
            visitor.ask(request.clone()).await.error();
        }
        assert_reported(&app, check, "error").await;
    }
}

#[tokio::test]
async fn challenges_that_nobody_passes_are_reported() {
    let app = healthy().await;
    for visitor in visitors(&app, 4) {
        visitor.fail(json!({})).await;
    }
    assert_reported(&app, "no-passes", "error").await;

    let app = two_sites().await;
    for visitor in visitors(&app, 5) {
        visitor.ask(json!({ "method": "work" })).await.ok();
    }
    assert_reported(&app, "no-passes", "warning").await;
}

#[tokio::test]
async fn a_back_end_that_fails_every_form_is_told_why() {
    for (fault, check) in [
        (json!({ "secret": "an old one" }), "wrong-secret"),
        (json!({ "secret": SECRET_OF_B }), "wrong-secret"),
        (json!({ "response": "" }), "wrong-field"),
        (json!({ "response": "undefined" }), "wrong-field"),
        (
            json!({ "expected_action": "other" }),
            "failed-verifications",
        ),
    ] {
        for app in [two_sites().await, healthy().await] {
            for visitor in visitors(&app, 5) {
                let mut request = json!({ "secret": SECRET, "response": id(&visitor).await });
                request
                    .as_object_mut()
                    .unwrap()
                    .extend(fault.as_object().unwrap().clone());
                assert_eq!(app.post("/verify", &request).await.ok()["success"], false);
            }
            assert_reported(&app, check, "error").await;
            assert_eq!(app.checks("a", "check").await, json!([[check]]));
        }
    }
}

#[tokio::test]
async fn an_idle_site_whose_secret_another_back_end_sends_has_no_error() {
    let app = two_sites().await;
    app.verify(SECRET_OF_B, &id(&operator(&app)).await)
        .await
        .ok();
    assert_eq!(
        app.checks("", "check level site").await,
        json!([
            ["wrong-secret", "error", "a"],
            ["wrong-secret", "warning", "b"]
        ])
    );
}

#[tokio::test]
async fn few_verified_passes_and_doubled_verifications_are_not_green() {
    let app = two_sites().await;
    for visitor in visitors(&app, 32) {
        id(&visitor).await;
    }
    app.browser("192.0.2.1")
        .pass(json!({ "method": "work" }))
        .await;
    assert_reported(&app, "few-verified", "warning").await;

    let app = two_sites().await;
    for visitor in visitors(&app, 3) {
        let id = id(&visitor).await;
        app.verify(SECRET, &id).await.ok();
        app.verify(SECRET, &id).await.ok();
    }
    assert_reported(&app, "verified-twice", "warning").await;
}

#[tokio::test]
async fn a_stray_bot_leaves_a_healthy_site_green() {
    let app = healthy().await;
    let bot = app.browser("203.0.113.9").without("origin");
    id(&app.browser("192.0.2.2")).await;
    for _ in 0..8 {
        bot.ask(json!({ "sitekey": "guess" })).await.error();
        bot.ask(json!({ "action": "<x>" })).await.error();
        bot.fail(json!({})).await;
        for (secret, response) in [("guess", "guess"), (SECRET, ""), (SECRET, "spam")] {
            app.verify(secret, response).await.ok();
        }
    }
    assert_green(&app).await;
}

#[tokio::test]
async fn suggested_hostnames_add_to_each_other() {
    let app = start("", "").await;
    for origin in ["https://x.test", "https://y.test"] {
        app.browser("192.0.2.1")
            .with("origin", origin)
            .ask(json!({}))
            .await
            .error();
    }
    let line = |name| format!("# First in the list hostnames of the [[site]] a:\n\"{name}\",");
    assert_eq!(
        app.checks("a", "hostname lines").await,
        json!([["x.test", line("x.test")], ["y.test", line("y.test")]])
    );
}

#[test]
fn the_fix_for_a_site_from_the_console_names_its_field() {
    let server = super::sites::start("");
    let site = server.make_site("shop");
    let request = json!({ "sitekey": site.key }).to_string();
    server
        .request(
            "POST /challenge",
            &["Origin: https://new.test", "X-Forwarded-For: 192.0.2.1"],
            &request,
        )
        .error();
    let checks = server.read_console(&format!("setup?site={}", site.key))["checks"].clone();
    assert_eq!(
        pick(&checks, "check field hostname lines"),
        json!([["refused-origin", "hostnames", "new.test", null]])
    );
    let fix = checks[0]["fix"].as_str().unwrap();
    assert!(
        fix.contains("field Hostnames") && !fix.contains("reload"),
        "{fix}"
    );
}
