//! What closes the form for visitors without JavaScript: its quota, the client's limits, and rules.

use serde_json::json;
use tokio::task::JoinSet;

use super::form::{assert_refused, filled_in, left_empty};
use super::{start, text};

const USED_UP: &str = "as many visitors without JavaScript";
const NEEDS_SCRIPT: &str = "needs JavaScript";

#[tokio::test]
async fn no_script_per_hour_counts_passes_exactly_and_asking_uses_up_none() {
    let client = start("", "no_script_per_hour = 3").await;
    let mut answers = Vec::new();
    for client in (0..5).map(|number| client.in_network(number)) {
        answers.push(filled_in(&client.submit("").await));
        answers.push(left_empty(&client.submit("method=work").await));
        let wrong = left_empty(&client.submit("").await);
        assert_refused(&client.submit(&wrong).await, 200, "Not quite");
    }
    let racing = answers.into_iter().map(|fields| {
        let client = client.clone();
        async move { client.submit(&fields).await }
    });
    let mut refused = JoinSet::from_iter(racing).join_all().await;
    refused.retain(|reply| reply.status != 303);
    assert_eq!(refused.len(), 10 - 3);
    refused.push(client.submit("").await);
    for reply in refused {
        client
            .assert_stuck(&reply, 429, USED_UP, "no-script-used-up")
            .await;
    }
    assert_eq!(client.passed().await.gets("GET /").await, "204");
}

#[tokio::test]
async fn waits_leave_a_quarter_of_the_quota_to_those_who_solve_the_puzzle() {
    let client = start("", "no_script_per_hour = 8").await;
    let early_wait = left_empty(&client.submit("method=work").await);
    for waiter in (0..6).map(|number| client.in_network(number)) {
        let fields = left_empty(&waiter.submit("method=work").await);
        waiter.assert_passed(&waiter.submit(&fields).await).await;
    }
    assert_refused(&client.submit("method=work").await, 429, USED_UP);
    assert_refused(&client.submit(&early_wait).await, 429, USED_UP);
    for _ in 0..2 {
        let fields = filled_in(&client.submit("").await);
        client.assert_passed(&client.submit(&fields).await).await;
    }
    assert_refused(&client.submit("").await, 429, USED_UP);
}

#[tokio::test]
async fn with_no_quota_the_page_offers_nothing_and_its_frame_gives_a_reference() {
    let client = start("", "no_script_per_hour = 0").await;
    let page = client.ask("check", "GET /").await;
    assert_refused(&page, 401, NEEDS_SCRIPT);
    assert!(text(&page).contains("<iframe") && !text(&page).contains("<form"));
    client
        .assert_stuck(&client.framed().await, 403, NEEDS_SCRIPT, "script-required")
        .await;
}

#[tokio::test]
async fn the_form_counts_against_the_clients_limits_and_cannot_pay_past_them() {
    let limits = "[site.limits]\nburst = 3\nper_hour = 1\ncrowd_factor = 5\nno_puzzle_burst = 1\nno_puzzle_per_hour = 1";
    let client = start("", limits).await;
    assert_eq!(client.submit("method=work").await.status, 200);
    let second_wait = client.submit("method=work").await;
    assert_refused(&second_wait, 429, "Use the puzzle, or try again in ");
    let widgets = client.send("POST", "/challenge", "{}".into()).await;
    assert_eq!((widgets.status, client.submit("").await.status), (200, 200));
    let limited = client.submit("").await;
    let seconds: u64 = limited.header("retry-after").parse().unwrap();
    let when = format!("in {} min", seconds.div_ceil(60));
    client
        .assert_stuck(&limited, 429, &when, "rate-limited")
        .await;
    assert_eq!(client.in_network(1).submit("").await.status, 200);
}

#[tokio::test]
async fn blocks_min_work_and_under_attack_close_the_form_even_to_open_puzzles() {
    let rule = "[[site.rule]]\nranges = '203.0.1.0/24'\nthen = 'puzzle'\nmin_work = 5";
    let client = start("", rule).await;
    assert_refused(&client.in_network(1).submit("").await, 403, NEEDS_SCRIPT);

    let blocked = client.in_network(2);
    let [of_blocked, of_client] = [blocked.submit("").await, client.submit("").await];
    let block = json!({ "network": "203.0.2.0/24", "seconds": 3600 });
    client.console("POST blocks", block).await.ok();
    client
        .assert_stuck(&blocked.submit("").await, 403, "does not accept", "blocked")
        .await;
    assert_refused(
        &client.submit(&filled_in(&of_blocked)).await,
        403,
        "does not accept",
    );

    client
        .console("POST attacks", json!({ "seconds": 3600 }))
        .await
        .ok();
    for fields in ["method=work", &filled_in(&of_client)] {
        assert_refused(&client.submit(fields).await, 403, NEEDS_SCRIPT);
    }
}
