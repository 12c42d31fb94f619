//! The defaults that the manual gives, as a visitor meets them.

use serde_json::json;
use test_support::{SECRET, seconds_of_work};

use crate::app::TestApp;

async fn with_no_key_set() -> TestApp {
    let site = format!("[[site]]\nkey = 'a'\nsecrets = {SECRET:?}\nhostnames = 'a.example'");
    TestApp::with(&format!("{site}\ndistortion = 'off'")).await
}

#[tokio::test]
async fn a_client_gets_70_puzzles_with_rising_work_and_then_45_an_hour() {
    let app = with_no_key_set().await;
    let mut work = Vec::new();
    for _ in 0..70 {
        work.push(seconds_of_work(&app.challenge(json!({})).await));
    }
    assert_eq!([0, 5, 21, 69].map(|heat| work[heat]), [1.0, 1.0, 6.8, 7.0]);
    let refusal = app.post("/challenge", &json!({})).await;
    assert_eq!(refusal.error(), "429 rate-limited");
    let seconds: u32 = refusal.header("retry-after").parse().unwrap();
    assert!((41..=80).contains(&seconds), "{seconds}");
}

#[tokio::test]
async fn the_no_puzzle_route_takes_ten_seconds_five_times_and_then_three_times_an_hour() {
    let (app, no_puzzle) = (with_no_key_set().await, json!({ "method": "work" }));
    for _ in 0..5 {
        let challenge = app.challenge(no_puzzle.clone()).await;
        assert_eq!(challenge["wait"], 10);
        assert_eq!(seconds_of_work(&challenge), 10.0);
    }
    let refusal = app.post("/challenge", &no_puzzle).await;
    assert_eq!(refusal.error(), "429 rate-limited");
    let wait: u32 = refusal.header("retry-after").parse().unwrap();
    assert!((601..=1200).contains(&wait), "{wait} s");
    assert_eq!(refusal.json()["error"]["limit"], "no-puzzle");
}
