//! Whom rules match, and which of them decides.

mod commands;
mod files;
mod mistakes;

use std::fs;
use std::sync::Arc;

use axum::Extension;
use serde_json::{Value, json};
use sudoku_captcha::Captcha;
use tempfile::TempDir;
use test_support::{SECRET, mmdb};

use crate::app::TestApp;
use crate::visitor::{Visitor, config, seconds};

const BLOCKED: &str = "403 blocked";

fn folder(config: &str, files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files.iter().chain([&("captcha.toml", config.as_bytes())]) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

async fn start(config: &str, files: &[(&str, &[u8])]) -> Result<TestApp, String> {
    let folder = Arc::new(folder(config, files));
    let captcha = Captcha::from_file(folder.path().join("captcha.toml")).await;
    let router = captcha.map_err(|error| error.to_string())?.router();
    // The service keeps its data in the folder, so the folder must last as long as the router.
    Ok(TestApp(router.layer(Extension(folder))))
}

async fn rules(visitor: Visitor) -> Value {
    visitor.pass(json!({ "method": "work" })).await.0["rules"].take()
}

#[tokio::test]
async fn the_first_rule_that_is_no_flag_decides_and_a_sites_own_come_first() {
    let shared = "[[rule]]\nname = 'wide'\nranges = '192.0.2.0/24'\nthen = 'block'
        [[rule]]\nname = 'late'\nranges = '192.0.2.1'\nthen = 'flag'";
    let own = "[[site.rule]]\nname = 'trial'\nranges = '192.0.2.0/24'\nthen = 'flag'\nmin_work = 50
        [[site.rule]]\nranges = ['192.0.2.1', '2001:db8::/32']\nthen = 'silent'";
    let app = TestApp::with(&config(shared, own)).await;
    let (verdict, _) = app.browser("192.0.2.1").pass(json!({})).await;
    assert_eq!(verdict["method"], "silent");
    assert_eq!(
        verdict["rules"],
        json!(["trial", "site-rule-2", "wide", "late"])
    );
    assert_eq!(
        app.browser("192.0.2.1")
            .gets(json!({ "sitekey": "b" }))
            .await,
        BLOCKED
    );
    for method in ["puzzle", "work", "silent"] {
        assert_eq!(
            app.browser("::ffff:192.0.2.2")
                .gets(json!({ "method": method }))
                .await,
            BLOCKED
        );
    }
    assert_eq!(
        app.browser("192.0.3.1")
            .pass(json!({}))
            .await
            .0
            .get("rules"),
        None
    );
}

#[tokio::test]
async fn the_vendors_paths_report_no_rules() {
    let app = TestApp::with(&config("[[rule]]\nthen = 'flag'", "")).await;
    for path in [
        "/verify",
        "/siteverify",
        "/recaptcha/api/siteverify",
        "/turnstile/v0/siteverify",
    ] {
        let verdict = app
            .post(
                path,
                &json!({ "secret": SECRET, "response": app.id().await }),
            )
            .await;
        assert_eq!(verdict.verdict(), "success");
        assert_eq!(verdict.ok().get("rules").is_some(), path == "/verify");
    }
}

#[tokio::test]
async fn all_conditions_must_hold_and_a_missing_header_is_empty() {
    let top = "enabled = false\n[[rule]]\nname = 'r'\nthen = 'flag'\nranges = '192.0.2.0/24'
        header = { 'User-Agent' = '(?i)python|curl', 'Accept-Language' = '^$' }";
    let app = TestApp::with(&config(top, "")).await;
    let script = |address| app.browser(address).with("user-agent", "é CURL/8");
    for (visitor, matches) in [
        (script("192.0.2.1"), true),
        (app.browser("192.0.2.1").and("user-agent", "python"), true),
        (script("192.0.3.1"), false),
        (script("192.0.2.1").with("accept-language", "de"), false),
        (app.browser("192.0.2.1"), false),
    ] {
        assert_eq!(rules(visitor).await == json!(["r"]), matches);
    }
}

#[tokio::test]
async fn a_rule_sets_the_least_work_on_every_route_and_the_distortion() {
    let top = "[[rule]]\nranges = '10.0.0.1'\nthen = 'puzzle'\nmin_work = 8\ndistortion = 'strong'
        [[rule]]\nranges = '10.0.0.2'\nthen = 'silent'\nmin_work = 3";
    let app = TestApp::with(&config(top, "mode = 'managed'\nremember = 600")).await;
    let (_, receipt) = app
        .browser("10.0.0.4")
        .without("user-agent")
        .pass(json!({}))
        .await;
    for (address, request, kind, work) in [
        ("10.0.0.1", json!({}), "sudoku", 8.0),
        ("10.0.0.1", json!({ "method": "work" }), "work", 8.0),
        ("10.0.0.1", json!({ "receipt": receipt }), "work", 8.0),
        ("10.0.0.2", json!({}), "work", 3.0),
        ("10.0.0.3", json!({}), "work", 0.0),
    ] {
        let challenge = app.browser(address).ask(request).await.ok();
        assert_eq!(
            (challenge["kind"].as_str(), seconds(&challenge)),
            (Some(kind), work)
        );
    }
    for (address, monochrome) in [("10.0.0.1", false), ("10.0.0.3", true)] {
        let challenge = app
            .browser(address)
            .ask(json!({ "sitekey": "b" }))
            .await
            .ok();
        assert_eq!(challenge["monochrome"], monochrome);
    }
}

#[tokio::test]
async fn deny_keeps_its_429_and_allow_lifts_no_block() {
    let top = "deny = '192.0.2.0/24'\nallow = '192.0.2.1'\n[[rule]]\nthen = 'block'";
    let app = TestApp::with(&config(top, "")).await;
    assert_eq!(
        app.browser("192.0.2.2").gets(json!({})).await,
        "429 rate-limited"
    );
    assert_eq!(app.browser("192.0.2.1").gets(json!({})).await, BLOCKED);
}

#[tokio::test]
async fn an_answer_is_judged_by_its_address_and_by_the_headers_of_its_challenge() {
    let top = "[[rule]]\nranges = '10.0.0.1'\nheader.X-Team = 'ours'\nthen = 'silent'
        [[rule]]\nranges = '10.0.0.1'\nthen = 'block'
        [[rule]]\nheader.User-Agent = '^$'\nthen = 'block'";
    let app = TestApp::with(&config(top, "")).await;
    let (inside, outside) = (app.browser("10.0.0.1"), app.browser("192.0.2.1"));
    let challenge = inside
        .clone()
        .with("x-team", "ours")
        .ask(json!({}))
        .await
        .ok();
    inside
        .clone()
        .without("user-agent")
        .answer(&challenge)
        .await
        .ok();
    let challenge = outside.ask(json!({})).await.ok();
    assert_eq!(inside.answer(&challenge).await.error(), BLOCKED);
    assert_eq!(outside.answer(&challenge).await.error(), "410 expired");
}

#[tokio::test]
async fn the_configs_of_the_guide_treat_visitors_as_it_says() {
    let guide = include_str!("../../docs/guides/strictness.md");
    let configs = guide
        .split("```toml\n")
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0);
    let database = mmdb::write(4, &[("10.0.0.0/8", json!({ "asn": 64496 }))]);
    let files: [(&str, &[u8]); 4] = [
        ("secret.txt", SECRET.as_bytes()),
        ("tor.txt", b"192.0.2.1"),
        ("drop.txt", b"198.51.100.0/24"),
        ("asn.mmdb", &database),
    ];
    let mut outcomes = Vec::new();
    for config in configs {
        let app = start(config, &files).await.unwrap();
        let mut outcome = Vec::new();
        for address in ["203.0.113.1", "192.0.2.1", "198.51.100.1", "10.0.0.1"] {
            let reply = app
                .browser(address)
                .with("origin", "https://example.com")
                .ask(json!({}))
                .await;
            outcome.push(match reply.status {
                200 => format!(
                    "{} {}",
                    reply.json()["kind"].as_str().unwrap(),
                    seconds(&reply.json())
                ),
                _ => reply.error(),
            });
        }
        outcomes.push(outcome.join(", "));
    }
    assert_eq!(
        outcomes,
        [
            "sudoku 1, sudoku 1, sudoku 1, sudoku 1",
            "work 1, sudoku 8, 403 blocked, work 1",
            "sudoku 1, sudoku 4, sudoku 1, sudoku 1",
            "sudoku 4, 403 blocked, 403 blocked, sudoku 15",
        ]
    );
}
