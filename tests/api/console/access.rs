use serde_json::json;
use sudoku_captcha::Captcha;
use test_support::{CONSOLE_TOKEN, SECRET};

use super::{start, with_console};
use crate::app::{TestApp, post};
use crate::visitor::config;

const ROUTES: [&str; 11] = [
    "GET sites",
    "GET setup",
    "GET summary",
    "GET events",
    "POST explain",
    "GET blocks",
    "POST blocks",
    "DELETE blocks/1",
    "GET attacks",
    "POST attacks",
    "DELETE attacks/1",
];

#[tokio::test]
async fn without_a_token_in_the_config_there_is_no_console() {
    for config in [config("", ""), String::new()] {
        let app = TestApp::with(&config).await;
        assert_eq!(app.get("/console").await.error(), "404 not-found");
        assert_eq!(
            app.console("GET summary", json!(null)).await.error(),
            "404 not-found"
        );
    }
}

#[tokio::test]
async fn every_route_needs_the_token_and_allows_no_other_origin() {
    let app = start("", "").await;
    for line in ROUTES.into_iter().chain(["OPTIONS summary"]) {
        let (method, path) = line.split_once(' ').unwrap();
        let request = post(&format!("/console/api/{path}?token={CONSOLE_TOKEN}")).method(method);
        let reply = app
            .send(request.header("origin", "https://a.test"), "{}")
            .await;
        assert!(
            [401, 405].contains(&reply.status) && (reply.status == 401 || method == "OPTIONS"),
            "{line}"
        );
        for reply in [reply, app.console(line, json!({})).await] {
            assert_eq!(reply.header("access-control-allow-origin"), "");
            assert_eq!(reply.header("set-cookie"), "");
            assert_eq!(reply.header("cache-control"), "no-store");
        }
    }
    let page = app.get("/console").await;
    let policy = page.header("content-security-policy");
    assert!(policy.starts_with("default-src 'none'") && policy.ends_with("frame-ancestors 'none'"));
}

#[tokio::test]
async fn only_the_right_token_gets_in() {
    let app = start("", "").await;
    let mut statuses = Vec::new();
    for wrong in [SECRET, &CONSOLE_TOKEN[1..], &format!("{CONSOLE_TOKEN}1")] {
        let request = post("/console/api/summary").method("GET");
        statuses.push(
            app.send(
                request.header("authorization", format!("Bearer {wrong}")),
                "",
            )
            .await
            .status,
        );
    }
    assert_eq!(statuses, [401; 3]);
    app.read("summary").await;
}

#[tokio::test]
async fn no_reply_holds_a_secret_a_token_an_id_or_an_address() {
    let app = start("", "remember = 60").await;
    let visitor = app.browser("198.51.100.77");
    let challenge = visitor.ask(json!({ "cdata": "customer-4711" })).await.ok();
    let passed = visitor.answer(&challenge).await.ok();
    let id = passed["verification_id"].as_str().unwrap();
    visitor.answer(&challenge).await.error();
    for secret in ["a secret with a typing error", SECRET, SECRET] {
        app.verify(secret, id).await.ok();
    }
    let mut shown = String::new();
    for path in [
        "sites",
        "setup?site=a",
        "summary?site=a",
        "summary",
        "events",
    ] {
        shown += &app.read(path).await.to_string();
    }
    assert!(shown.contains("198.51.100.0/24") && shown.contains("timeout-or-duplicate"));
    let (token, receipt) = (
        challenge["token"].as_str().unwrap(),
        passed["receipt"].as_str().unwrap(),
    );
    for private in [
        SECRET,
        "typing error",
        CONSOLE_TOKEN,
        &id[..12],
        token,
        receipt,
        "100.77",
        "4711",
    ] {
        assert!(!shown.contains(private), "{private}");
    }
}

#[tokio::test]
async fn a_weak_token_is_refused_and_not_quoted() {
    for (token, problem) in [
        ("nineteen characters", "needs 20 to 512"),
        ("ein Schlüssel für die Konsole", "must be ASCII"),
        (SECRET, "also a secret of the site a"),
        (
            "0x0000000000000000000000000000000000000001",
            "published test secret",
        ),
    ] {
        let config =
            with_console("", "").replace(&format!("'{CONSOLE_TOKEN}'"), &format!("{token:?}"));
        let message = Captcha::from_toml(&config).await.unwrap_err().to_string();
        assert!(
            message.contains(problem) && !message.contains(token),
            "{message}"
        );
    }
}
