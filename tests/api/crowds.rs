//! The paid limit, as a client sees it. src/flow has the cases that need a clock.

use serde_json::{Value, json};
use test_support::{payment_for, two_sites};

use crate::app::TestApp;
use crate::visitor::{config, race, seconds};

#[tokio::test]
async fn by_default_the_first_refusal_offers_busy_work_and_a_wait() {
    let app = TestApp::with(&two_sites("")).await;
    // The no-puzzle route has the smaller limit, and draws nothing.
    let request = json!({ "method": "work" });
    for _ in 0..5 {
        app.challenge(request.clone()).await;
    }
    let refused = app.post("/challenge", &request).await;
    assert_eq!(refused.error(), "429 rate-limited");
    assert!(refused.header("retry-after").parse::<u32>().unwrap() > 0);
    let error = &refused.json()["error"];
    assert_eq!(error["limit"], "no-puzzle");
    assert!(error["ref"].is_string());
    assert_eq!(seconds(&error["offer"]), 10.0);
    assert_eq!(error["offer"]["expires_in"], 353);
}

#[tokio::test(flavor = "multi_thread")]
async fn each_payment_buys_one_pass_until_the_second_limit() {
    let settings = config("burst = 1\nper_hour = 1\ncrowd_factor = 3", "");
    let settings = settings.replace("busy_work = 0.001", "busy_work = 0.01");
    let visitor = TestApp::with(&settings).await.browser("192.0.2.1");
    visitor.pass(json!({})).await;
    let pay = async || json!({ "paid": payment_for(&visitor.ask(json!({})).await) });

    let racers = std::iter::repeat_n(visitor.clone(), 16);
    assert_eq!(race(racers, pay().await, "sudoku").await, 1);
    let payment = pay().await;
    for offer in ["", "no id", &"f".repeat(32), &"f".repeat(5000)] {
        let forged = json!({ "paid": { "offer": offer, "work": payment["paid"]["work"] } });
        assert!(visitor.ask(forged).await.json()["error"]["offer"].is_object());
    }
    assert_eq!(visitor.pass(payment).await.0["success"], true);

    let last = visitor.ask(json!({})).await;
    assert_eq!(last.error(), "429 rate-limited");
    assert_eq!(last.json()["error"]["offer"], Value::Null);
}

#[tokio::test]
async fn a_denied_address_gets_no_offer() {
    let app = TestApp::with(&config("deny = '192.0.2.1'", "")).await;
    let refused = app.browser("192.0.2.1").ask(json!({})).await;
    assert_eq!(refused.error(), "429 rate-limited");
    assert_eq!(refused.json()["error"]["offer"], Value::Null);
}
