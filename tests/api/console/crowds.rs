use serde_json::json;
use test_support::SECRET;

use super::{pick, reference, start};
use crate::app::TestApp;
use crate::visitor::Visitor;

const HALL: &str = "203.0.113.7";
const NETWORK: &str = "203.0.113.0/24";

async fn with_limits(burst: u32, crowd_factor: u32) -> TestApp {
    let limits = format!("burst = {burst}\nper_hour = 1\ncrowd_factor = {crowd_factor}");
    start(&limits, "").await
}

/// So many people try to pass, and do any work that they are offered.
async fn arrive(app: &TestApp, visitor: &Visitor, people: usize) {
    for _ in 0..people {
        let mut reply = visitor.ask(json!({})).await;
        let offer = reply.json()["error"]["offer"].clone();
        if let Some(parts) = offer["work"]["parts"].as_u64() {
            let paid = json!({ "offer": offer["id"], "work": vec![0; parts as usize] });
            reply = visitor.ask(json!({ "paid": paid })).await;
        }
        if reply.status == 200 {
            let passed = visitor.answer(&reply.ok()).await.ok();
            let id = passed["verification_id"].as_str().unwrap();
            app.verify(SECRET, id).await;
        }
    }
}

async fn only_ask(bot: &Visitor, times: usize) {
    for _ in 0..times {
        bot.ask(json!({})).await;
    }
}

async fn text_of_check(app: &TestApp) -> String {
    app.checks("", "problem fix").await.to_string()
}

#[tokio::test]
async fn a_crowd_that_pays_is_a_warning_and_no_failure() {
    let app = with_limits(4, 2).await;
    let hall = app.browser(HALL);
    arrive(&app, &hall, 4).await;
    assert_eq!(app.checks("", "check").await, json!([]));

    arrive(&app, &hall, 3).await;
    for site in ["", "a"] {
        assert_eq!(
            app.checks(site, "check level site network").await,
            json!([["crowd", "warning", "a", NETWORK]])
        );
    }
    assert_eq!(app.checks("b", "check").await, json!([]));
    let text = text_of_check(&app).await;
    assert!(text.contains("extra work 3 times"), "{text}");
    assert!(text.contains("passed 7 times in 7 requests"), "{text}");

    let summary = app.read("summary").await;
    assert_eq!(
        pick(
            &summary,
            "started passed refused offered paid gave_up refusals"
        ),
        json!([7, 7, 0, 3, 3, 0, []])
    );
    assert_eq!(
        pick(&summary["networks"], "network passed refused offered paid"),
        json!([[NETWORK, 7, 0, 3, 3]])
    );
    assert_eq!(app.read("events").await["events"], json!([]));
    let offer = reference(&hall.ask(json!({})).await);
    let found = app.read(&format!("events?ref={offer}")).await;
    assert_eq!(
        pick(&found["events"], "reason has_offer network"),
        json!([["rate-limited", true, NETWORK]])
    );
    let explained = app.console("POST explain", json!({ "address": HALL }));
    assert_eq!(
        pick(&explained.await.ok(), "outcome is_limited"),
        json!(["puzzle", true])
    );
}

#[tokio::test]
async fn a_refused_crowd_is_a_problem_until_it_is_allowed_enough() {
    let app = with_limits(4, 1).await;
    let hall = app.browser(HALL);
    let allow = async |network, people, site| {
        let request = json!({ "network": network, "people": people, "seconds": 600, "site": site });
        app.console("POST allowances", request).await.ok();
    };
    arrive(&app, &hall, 10).await;
    let text = text_of_check(&app).await;
    assert!(text.contains("refused 6 times"), "{text}");
    assert!(text.contains("passed 4 times in 10 requests"), "{text}");

    allow(NETWORK, 50, "b").await;
    allow("203.0.114.0/24", 50, "a").await;
    assert_eq!(
        app.checks("", "check level").await,
        json!([["crowd", "error"]])
    );
    allow(HALL, 2, "a").await;
    assert_eq!(app.checks("", "check").await, json!([]));

    arrive(&app, &hall, 10).await;
    let text = text_of_check(&app).await;
    assert!(text.contains("although it was allowed 2 people"), "{text}");
    allow("203.0.0.0/16", 50, "a").await;
    assert_eq!(app.checks("", "check").await, json!([]));
}

#[tokio::test]
async fn a_crowd_that_cannot_pay_is_refused_and_so_a_problem() {
    let app = with_limits(4, 5).await;
    let hall = app.browser(HALL);
    arrive(&app, &hall, 4).await;
    only_ask(&hall, 9).await;
    assert_eq!(app.checks("", "level").await, json!([["warning"]]));

    only_ask(&hall, 1).await;
    assert_eq!(app.checks("", "level").await, json!([["error"]]));
    let text = text_of_check(&app).await;
    assert!(text.contains("refused 10 times"), "{text}");
    assert!(text.contains("an old widget"), "{text}");

    arrive(&app, &hall, 1).await;
    assert_eq!(app.checks("", "level").await, json!([["warning"]]));
}

#[tokio::test]
async fn a_block_answers_the_problem_too() {
    let app = with_limits(4, 1).await;
    arrive(&app, &app.browser(HALL), 5).await;
    let block = json!({ "network": NETWORK, "seconds": 600 });
    let block = app.console("POST blocks", block).await.ok();
    assert_eq!(app.checks("", "check").await, json!([]));
    app.end("blocks", &block).await.ok();
    assert_eq!(app.checks("", "check").await, json!([["crowd"]]));
}

#[tokio::test]
async fn a_bot_that_only_asks_is_no_crowd_but_the_people_beside_it_are() {
    let app = with_limits(20, 5).await;
    only_ask(&app.browser(HALL), 60).await;
    only_ask(&app.browser("192.0.2.1"), 20).await;
    // Another subscriber in the bot's /24 meets no limit.
    arrive(&app, &app.browser("203.0.113.200"), 3).await;
    assert_eq!(app.checks("", "check").await, json!([]));
    assert_eq!(
        pick(
            &app.read("summary").await["networks"][0],
            "network passed offered paid"
        ),
        json!([NETWORK, 3, 40, 0])
    );

    arrive(&app, &app.browser(HALL), 3).await;
    let text = text_of_check(&app).await;
    assert!(text.contains("passed 6 times in 66 requests"), "{text}");
}

#[tokio::test]
async fn passes_on_one_site_make_no_crowd_of_a_bot_on_another() {
    let app = with_limits(4, 1).await;
    let visitor = app.browser(HALL);
    arrive(&app, &visitor, 4).await;
    for _ in 0..10 {
        visitor.ask(json!({ "sitekey": "b" })).await;
    }
    assert_eq!(app.checks("", "check").await, json!([]));
}
