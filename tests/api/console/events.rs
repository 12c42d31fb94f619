use serde_json::{Value, json};

use super::{pick, reference, start};
use crate::app::TestApp;

async fn find(app: &TestApp, typed: &str) -> Value {
    let found = app.read(&format!("events?ref={typed}")).await;
    pick(&found["events"], "site step reason rule network hostname")
}

fn late_answer(sitekey: impl Into<Value>) -> Value {
    json!({ "sitekey": sitekey.into(), "token": uuid::Uuid::max(), "solution": {} })
}

#[tokio::test]
async fn a_reference_finds_its_refusal() {
    let rules = "[[rule]]\nname = 'seen'\nranges = '10.0.0.0/8'\nthen = 'flag'
        [[rule]]\nname = '<b>bad</b>'\nranges = '10.6.6.0/24'\nthen = 'block'";
    let app = start(rules, "").await;
    let (visitor, net) = (app.browser("10.1.2.3"), "10.1.2.0/24");
    let elsewhere = visitor.clone().with("origin", "https://c.test");
    for (reference, event) in [
        (
            visitor.fail(json!({})).await,
            json!(["a", "answer", "wrong-solution", "seen", net, null]),
        ),
        (
            reference(&app.browser("10.6.6.6").ask(json!({ "sitekey": "b" })).await),
            json!([
                "b",
                "challenge",
                "blocked",
                "<b>bad</b>",
                "10.6.6.0/24",
                null
            ]),
        ),
        (
            reference(&elsewhere.ask(json!({})).await),
            json!(["a", "challenge", "origin-not-allowed", null, net, "c.test"]),
        ),
        (
            reference(&visitor.ask(json!({ "sitekey": "c" })).await),
            json!([null, "challenge", "unknown-sitekey", null, net, "a.test"]),
        ),
        (
            reference(&visitor.post("/answer", json!([])).await),
            json!([null, "answer", "bad-request", null, net, null]),
        ),
        (
            reference(
                &visitor
                    .ask(json!({ "sitekey": "b", "action": "sign up" }))
                    .await,
            ),
            json!(["b", "challenge", "bad-request", null, net, null]),
        ),
        (
            reference(&visitor.ask(json!({ "action": "sign up" })).await),
            json!(["a", "challenge", "bad-request", null, net, null]),
        ),
        (
            reference(&visitor.post("/answer", late_answer("b")).await),
            json!(["b", "answer", "unknown-token", null, net, null]),
        ),
        (
            reference(&visitor.post("/answer", late_answer(7)).await),
            json!([null, "answer", "unknown-token", null, net, null]),
        ),
    ] {
        assert_eq!(find(&app, &reference).await, json!([event]));
        let retyped = format!("{}-{}%20", &reference[..4], &reference[4..]).to_lowercase();
        assert_eq!(find(&app, &retyped).await, json!([event]));
    }
    for unknown in ["00000000", "NOPE"] {
        assert_eq!(find(&app, unknown).await, json!([]));
    }
    let latest = app.read("events?site=a").await;
    assert_eq!(
        pick(&latest["events"], "reason"),
        json!([["bad-request"], ["origin-not-allowed"], ["wrong-solution"]])
    );
}

#[tokio::test]
async fn a_flood_pushes_out_only_its_own_events() {
    let app = start("deny = ['10.0.0.0/8', '192.0.2.9']", "").await;
    let (customer, denied) = (app.browser("192.0.2.1"), app.browser("192.0.2.9"));
    let kept = [
        reference(&denied.ask(json!({ "sitekey": "b" })).await),
        reference(&denied.ask(json!({})).await),
        customer.fail(json!({})).await,
        reference(&customer.post("/answer", late_answer("b")).await),
    ];
    let mut flood = Vec::new();
    for number in 0..2_400 {
        let bot = app.browser(&format!("10.0.{}.1", number % 20));
        flood.push(reference(&bot.ask(json!({})).await));
        bot.post("/answer", late_answer("a")).await;
        if number % 1_100 == 0 {
            app.read("summary").await;
        }
    }
    for reference in kept.iter().chain(flood.last()) {
        assert_eq!(find(&app, reference).await.as_array().unwrap().len(), 1);
    }
    assert_eq!(find(&app, &flood[0]).await, json!([]));
}

#[tokio::test]
async fn an_address_shows_what_it_would_get_and_counts_nothing() {
    let app = start("burst = 2", "mode = 'managed'").await;
    let explain = async |request: Value| {
        let reply = app.console("POST explain", request).await.ok();
        format!("{} {}", reply["outcome"], reply["lines"])
    };
    let plain = json!({ "address": " 192.0.2.1:443 " });
    for _ in 0..3 {
        assert!(explain(plain.clone()).await.contains("the visitor is calm"));
    }
    let headless = explain(json!({ "address": "192.0.2.1", "user_agent": "Headless" })).await;
    assert!(headless.starts_with("\"puzzle\"") && headless.contains("says Headless"));
    assert_eq!(app.read("summary").await["challenges"], 0);

    for _ in 0..2 {
        app.browser("192.0.2.1").ask(json!({})).await.ok();
    }
    assert!(explain(plain.clone()).await.contains("asked too often"));
    app.console(
        "POST blocks",
        json!({ "network": "192.0.2.0/24", "seconds": 60 }),
    )
    .await
    .ok();
    let blocked = explain(plain).await;
    assert!(blocked.starts_with("\"refused\"") && blocked.contains("the console has a block"));
    let typo = app
        .console("POST explain", json!({ "address": "192.0.2" }))
        .await;
    assert_eq!(typo.error(), "400 bad-request");
}

#[tokio::test]
async fn every_reason_in_the_docs_has_plain_words() {
    let docs = include_str!("../../../docs/reference/monitoring.md");
    let words = include_str!("../../../src/console/reasons.rs");
    let table = docs
        .split_once("| `step` | `reason` |")
        .unwrap()
        .1
        .split_once("\n\n")
        .unwrap()
        .0;
    let cells = table.lines().filter_map(|row| row.split('|').nth(2));
    let reasons = Vec::from_iter(cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));
    assert!(reasons.len() > 20);
    for reason in reasons
        .into_iter()
        .filter(|word| !["hostname", "hint", "domain", "email"].contains(word))
    {
        assert!(words.contains(&format!("{reason:?}")), "{reason}");
    }
}
