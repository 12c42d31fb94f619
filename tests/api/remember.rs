use std::iter::repeat_n;

use serde_json::{Value, json};

use crate::app::TestApp;
use crate::visitor::{Visitor, config, race};

const REQUIRED: &str = "409 puzzle-required";

async fn with_receipt(top: &str) -> (Visitor, Value) {
    let app = TestApp::with(&config(top, "remember = 600")).await;
    let visitor = app.browser("192.0.2.1");
    let (_, receipt) = visitor.pass(json!({})).await;
    (visitor, receipt)
}

fn silent(receipt: &Value) -> Value {
    json!({ "method": "silent", "receipt": receipt })
}

#[tokio::test]
async fn a_puzzle_or_the_no_puzzle_route_earns_five_passes_by_any_method() {
    for first in ["puzzle", "work"] {
        let app = TestApp::with(&config("no_puzzle_burst = 1", "remember = 600")).await;
        let visitor = app.browser("192.0.2.1");
        let (mut verdict, mut receipt) = visitor.pass(json!({ "method": first })).await;
        assert_eq!(verdict["method"], first);
        for method in ["silent", "puzzle", "work", "work", "silent"] {
            (verdict, receipt) = visitor
                .pass(json!({ "method": method, "receipt": receipt }))
                .await;
            assert_eq!(verdict["method"], "remembered");
            assert_eq!(verdict["first_method"], first);
        }
        assert_eq!(receipt, Value::Null);
    }
}

#[tokio::test]
async fn without_the_key_there_is_no_receipt() {
    let visitor = TestApp::with(&config("", "")).await.browser("192.0.2.1");
    let passed = visitor
        .answer(&visitor.ask(json!({})).await.ok())
        .await
        .ok();
    assert_eq!(passed.get("receipt"), None);
}

#[tokio::test]
async fn a_receipt_is_good_once_for_its_site_and_hostname() {
    let (visitor, receipt) = with_receipt("").await;
    let other_site = json!({ "sitekey": "b", "receipt": receipt });
    assert_eq!(visitor.gets(other_site).await, "sudoku");
    let elsewhere = visitor.clone().with("origin", "https://b.test");
    for stranger in [elsewhere, visitor.clone().without("origin")] {
        assert_eq!(stranger.gets(silent(&receipt)).await, REQUIRED);
    }
    assert_eq!(visitor.gets(silent(&receipt)).await, "work");
    assert_eq!(visitor.gets(silent(&receipt)).await, REQUIRED);
}

#[tokio::test]
async fn a_malformed_receipt_counts_as_none() {
    let (visitor, _) = with_receipt("").await;
    for bad in [
        json!(""),
        json!("é"),
        json!("A".repeat(43)),
        json!("A".repeat(9000)),
        json!(7),
        json!({ "a": [] }),
        Value::Null,
    ] {
        assert_eq!(visitor.gets(json!({ "receipt": bad })).await, "sudoku");
        assert_eq!(visitor.gets(silent(&bad)).await, REQUIRED);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn of_64_racing_uses_one_wins_and_the_others_count_against_nobody() {
    let (visitor, receipt) = with_receipt("burst = 3").await;
    let racers = repeat_n(visitor.clone(), 64);
    assert_eq!(race(racers, silent(&receipt), "work").await, 1);
    assert_eq!(visitor.gets(json!({})).await, "sudoku");
    assert_eq!(visitor.gets(json!({})).await, "429 rate-limited");
}

#[tokio::test]
async fn a_limit_or_a_block_wins_over_a_receipt_and_leaves_it_unspent() {
    let rules =
        "burst = 1\n[[rule]]\nranges = '192.0.2.2'\nthen = 'block'\n[[rule]]\nthen = 'puzzle'";
    let app = TestApp::with(&config(rules, "remember = 600")).await;
    let (_, receipt) = app.browser("192.0.2.1").pass(json!({})).await;
    let unknown = silent(&"A".repeat(43).into());
    let limited = app.browser("192.0.2.1");
    assert_eq!(limited.gets(unknown).await, "409 puzzle-required");
    for (address, outcome) in [
        ("192.0.2.1", "429 rate-limited"),
        ("192.0.2.2", "403 blocked"),
        ("203.0.113.1", "409 puzzle-required"),
        ("192.0.2.3", "work"),
    ] {
        assert_eq!(app.browser(address).gets(silent(&receipt)).await, outcome);
    }
}
