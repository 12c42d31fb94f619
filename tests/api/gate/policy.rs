//! Blocks, "under attack", rules and limits, at a gate.

use serde_json::{Value, json};
use test_support::{Connection, Server};

use super::{gated, start};

#[tokio::test]
async fn a_block_comes_before_a_path_a_rule_and_a_pass() {
    let browser = start(
        "[[site.rule]]\nheader.X-Friend = '.'\nthen = 'admit'",
        "paths = '/in'\nopen = '/in/open'\nfree_per_minute = 9",
    )
    .await;
    let (holder, id) = (browser.passed().await, browser.id_on("a.test").await);
    let block = json!({ "network": "192.0.2.0/24", "seconds": 600 });
    let block = browser.console("POST blocks", block).await.ok();
    for line in ["GET /in", "GET /in/open", "GET /out"] {
        assert_eq!(holder.with("x-friend", "1").gets(line).await, "403 blocked");
    }
    assert_eq!(browser.redeem(&id).await.error(), "403 blocked");
    let reply = holder.ask("check", "GET /in").await;
    let (_, reference) = reply
        .header("sudoku-captcha-refusal")
        .split_once(' ')
        .unwrap();
    let found = browser
        .console(&format!("GET events?ref={reference}"), Value::Null)
        .await;
    assert_eq!(found.ok()["events"][0]["rule"], "console block");

    let line = format!("DELETE blocks/{}", block["id"].as_str().unwrap());
    browser.console(&line, Value::Null).await;
    assert_eq!(holder.admitted("GET /in").await, 50);
}

#[tokio::test]
async fn an_admit_rule_spares_the_pass_and_lifts_no_block_and_no_puzzle() {
    let rules = "[[site.rule]]\nranges = '192.0.2.0/24'\nthen = 'admit'
        [[site.rule]]\nranges = '192.0.2.9'\nthen = 'block'";
    let listed = start(rules, "requests = 1").await;
    assert_eq!(listed.gets("GET /").await, "204");
    assert_eq!(
        listed
            .with("x-forwarded-for", "192.0.2.9")
            .gets("GET /")
            .await,
        "403 blocked"
    );
    assert_eq!(
        listed.app.browser("192.0.2.1").gets(json!({})).await,
        "sudoku"
    );
    let holder = listed.passed().await;
    assert_eq!(holder.admitted("GET /").await, 50);
    assert_eq!(
        holder
            .with("x-forwarded-for", "192.0.2.1, 198.51.100.1")
            .admitted("GET /")
            .await,
        1
    );
}

#[tokio::test]
async fn under_attack_asks_each_holder_once_and_loses_no_form() {
    let browser = start("mode = 'managed'", "free_per_minute = 1000").await;
    let (earlier, silent_id) = (browser.passed().await, browser.id_on("a.test").await);
    let attack = async |seconds: u32| {
        browser
            .console("POST attacks", json!({ "seconds": seconds }))
            .await
            .ok()
    };
    attack(600).await;
    assert_eq!(browser.gets("GET /").await, "401 no-pass");
    assert_eq!(earlier.gets("GET /").await, "401 under-attack");
    assert_eq!(earlier.gets("POST /comment").await, "204");
    assert_eq!(
        browser.redeem(&silent_id).await.error(),
        "409 puzzle-required"
    );
    let later = earlier.passed().await;
    assert_eq!(later.admitted("GET /").await, 50);

    let longer = attack(6000).await;
    assert_eq!(later.gets("GET /").await, "401 under-attack");
    let line = format!("DELETE attacks/{}", longer["id"].as_str().unwrap());
    browser.console(&line, Value::Null).await;
    for client in [earlier, later, browser] {
        assert_eq!(client.gets("GET /").await, "204");
    }
}

#[tokio::test]
async fn a_short_attack_reaches_a_pass_from_a_longer_one_that_was_called_off() {
    let browser = start("", "").await;
    let attack = |seconds: u32| browser.console("POST attacks", json!({ "seconds": seconds }));
    let longer = attack(6000).await.ok();
    let holder = browser.passed().await;
    let line = format!("DELETE attacks/{}", longer["id"].as_str().unwrap());
    browser.console(&line, Value::Null).await;
    assert_eq!(holder.gets("GET /").await, "204");
    attack(600).await.ok();
    assert_eq!(holder.gets("GET /").await, "401 under-attack");
}

#[tokio::test]
async fn a_trial_admits_everybody() {
    let browser = start(
        "[[site.rule]]\nranges = '192.0.2.9'\nthen = 'block'",
        "enforce = false",
    )
    .await;
    for client in [
        browser.script(),
        browser.with("x-forwarded-for", "192.0.2.9"),
        browser.with("x-forwarded-host", "c.test"),
        browser,
    ] {
        assert_eq!(client.gets("POST /").await, "204");
    }
}

#[test]
fn the_metrics_tell_who_is_turned_away_and_a_flood_stores_nothing() {
    let sites = gated("", "enforce = false").replace("10.0.0.1", "127.0.0.1");
    let mut server = Server::start(&format!("metrics_listen = '127.0.0.1:0'\n{sites}"));
    let mut proxy = Connection::to(&server.address);
    let browser = "Mozilla/5.0\r\nAccept-Language: en\r\nAccept: text/html";
    let cases = [
        (
            "git/2.39",
            "/r/info/refs?service=git-upload-pack",
            "git",
            "git",
        ),
        ("Miniflux/2", "/r.atom", "feed-reader", "feed"),
        (
            "Mozilla/5.0 (compatible; Googlebot/2.1)",
            "/private",
            "crawler",
            "other",
        ),
        ("Mozilla/5.0", "/api/v1/private", "script", "api"),
        ("curl/8", "/private.png", "script", "asset"),
        (browser, "/private", "browser", "page"),
    ];
    for (agent, uri, ..) in cases {
        for n in 0..50 {
            let forwarded = format!(
                "X-Forwarded-Host: a.test\r\nX-Forwarded-Uri: {uri}\r\nX-Forwarded-For: 198.51.{n}.1"
            );
            let head = format!(
                "GET /gate/a/check HTTP/1.1\r\nHost: a\r\n{forwarded}\r\nUser-Agent: {agent}\r\n\r\n"
            );
            assert_eq!(proxy.ask(head).status, 204);
        }
    }
    let metrics = server.metrics();
    let turned_away = cases.map(|(.., client, request)| {
        format!(r#"gate_turned_away_total{{site="a",reason="no-pass",client="{client}",request="{request}",enforced="false"}} 50"#)
    });
    let stored =
        ["challenge", "id", "meter"].map(|entry| format!(r#"live_entries{{entry="{entry}"}} 0"#));
    for line in turned_away.iter().chain(&stored) {
        assert!(
            metrics.contains(&format!("{line}\n")),
            "{line} is not in\n{metrics}"
        );
    }
    let log = server.stop();
    assert!(!log.contains("refused") && !(log + &metrics).contains("private"));
}
