//! How a pass is earned, where it is good, and for how much.

use serde_json::json;
use tokio::task::JoinSet;

use super::{Client, start, text};
use crate::app::TestApp;
use crate::visitor::seconds;

#[tokio::test]
async fn a_default_pass_is_good_for_2000_requests_and_a_reserve_of_500() {
    let script = start("", "").await.passed().await.script();
    for _ in 0..2499 {
        assert_eq!(script.gets("GET /").await, "204");
    }
    assert_eq!(script.admitted("GET /").await, 1);
}

#[tokio::test]
async fn once_a_pass_has_run_out_only_a_get_navigation_is_asked_again() {
    let browser = start("", "requests = 12").await.passed().await;
    assert_eq!(browser.gets("GET /robots.txt").await, "204");
    assert_eq!(browser.admitted("GET /").await, 12);
    assert_eq!(browser.gets("GET /").await, "401 ran-out");
    assert_eq!(browser.gets("POST /issues/new").await, "204");
    assert_eq!(browser.script().gets("GET /style.css").await, "204");
    assert_eq!(browser.gets("HEAD /").await, "204");
    assert_eq!(browser.gets("POST /issues/new").await, "401 ran-out");
    assert_eq!(browser.passed().await.admitted("GET /").await, 12);
}

#[tokio::test]
async fn addresses_that_share_a_pass_share_its_budget() {
    let browser = start("", "requests = 20").await.passed().await;
    let racers = (0..100).map(|n| {
        let client = browser.with("x-forwarded-for", &format!("198.51.{n}.1"));
        async move { client.gets("GET /").await }
    });
    let replies = JoinSet::from_iter(racers).join_all().await;
    assert_eq!(replies.iter().filter(|reply| *reply == "204").count(), 20);
}

#[tokio::test]
async fn one_id_gives_one_pass_and_only_where_it_was_earned() {
    let browser = start("", "").await;
    let id = browser.id_on("a.test").await;
    assert_eq!(browser.at("b").redeem(&id).await.error(), "410 expired");
    let racers = (0..20).map(|_| {
        let (client, id) = (browser.clone(), id.clone());
        async move { client.redeem(&id).await.status }
    });
    let mut statuses = JoinSet::from_iter(racers).join_all().await;
    statuses.sort();
    assert_eq!(statuses[..2], [204, 410]);
    for id in [
        browser.id_on("b.test").await,
        "made up".into(),
        String::new(),
    ] {
        let reply = browser.redeem(&id).await;
        assert_eq!(
            (&*reply.error(), reply.header("set-cookie")),
            ("410 expired", "")
        );
    }
}

#[tokio::test]
async fn a_pass_opens_no_other_site_or_host_and_cannot_be_altered() {
    let browser = start("", "").await.passed().await;
    assert_eq!(
        browser
            .with("x-forwarded-host", "A.test.:8443")
            .gets("GET /")
            .await,
        "204"
    );
    assert_eq!(
        browser
            .with("x-forwarded-host", "b.test")
            .gets("GET /")
            .await,
        "401 no-pass"
    );
    assert_eq!(browser.at("b").gets("GET /").await, "401 no-pass");
    let cookie = browser.cookie();
    for at in cookie.find('=').unwrap() + 1..cookie.len() {
        let other = if &cookie[at..=at] == "A" { "B" } else { "A" };
        let altered = format!("{}{other}{}", &cookie[..at], &cookie[at + 1..]);
        assert_eq!(
            browser.with("cookie", &altered).gets("GET /").await,
            "401 no-pass"
        );
    }
}

#[tokio::test]
async fn the_cookie_comes_with_a_cross_site_post_wherever_browsers_allow_that() {
    let browser = start("", "").await;
    let plain = browser.with("x-forwarded-proto", "http");
    for (client, end) in [
        (browser.clone(), "; Secure; SameSite=None"),
        (
            plain.with("origin", "https://a.test"),
            "; Secure; SameSite=None",
        ),
        (plain.with("origin", "http://a.test"), ""),
        (plain, ""),
    ] {
        let reply = client.redeem(&client.id_on("a.test").await).await;
        let (pair, attributes) = reply.header("set-cookie").split_once("; ").unwrap();
        assert!(pair.starts_with("sudoku-captcha-gate="));
        assert_eq!(attributes, format!("Path=/; Max-Age=691200; HttpOnly{end}"));
    }
}

#[tokio::test]
async fn two_sites_on_one_host_keep_their_passes_in_the_one_cookie() {
    let both = start("", "requests = 2")
        .await
        .passed()
        .await
        .at("b")
        .passed()
        .await;
    assert_eq!(both.at("a").admitted("GET /").await, 2);
    let renewed = both.at("a").passed().await;
    assert_eq!(renewed.cookie().len(), both.cookie().len());
    assert_eq!(renewed.admitted("GET /").await, 2);
    assert_eq!(renewed.at("b").gets("GET /").await, "204");
}

#[tokio::test]
async fn other_cookies_hide_no_pass() {
    let browser = start("", "requests = 1").await;
    let (spent, junk) = (
        browser.passed().await,
        "sudoku-captcha-gate=x; ".repeat(100),
    );
    assert_eq!(spent.admitted("GET /").await, 1);
    let fresh = browser.passed().await;
    let all = format!(
        "{}; name=é{}; {junk}{}",
        spent.cookie(),
        "x".repeat(5000),
        fresh.cookie()
    );
    assert_eq!(browser.with("cookie", &all).admitted("GET /").await, 1);
}

#[tokio::test]
async fn another_origin_cannot_plant_a_pass_or_spend_the_id() {
    let browser = start("", "").await;
    let id = browser.id_on("a.test").await;
    let direct = Client {
        peer: "192.0.2.1".parse().unwrap(),
        ..browser.with("host", "b.test")
    };
    for client in [
        browser.with("origin", "https://evil.test"),
        browser.with("origin", "https://b.test"),
        browser.with("origin", "null"),
        browser
            .with("x-forwarded-host", "")
            .with("origin", "https://evil.test"),
        browser
            .with("origin", "https://a.test:8443")
            .with("sec-fetch-site", "same-site"),
        direct.with("origin", "https://a.test"),
    ] {
        let reply = client.redeem(&id).await;
        assert_eq!(
            reply.error(),
            "403 origin-not-allowed",
            "{:?}",
            client.headers
        );
        assert_eq!(reply.header("access-control-allow-origin"), "");
    }
    let own = browser
        .with("origin", "https://a.test")
        .with("sec-fetch-site", "same-origin");
    assert_eq!(own.redeem(&id).await.status, 204);
}

#[tokio::test]
async fn a_gated_site_gives_no_receipt_that_could_become_another_pass() {
    let browser = start("remember = 600", "").await.app.browser("192.0.2.1");
    let (verdict, receipt) = browser.pass(json!({})).await;
    assert!(verdict["success"] == true && receipt.is_null());
}

/// A bare `proxy_pass` puts the service's own address in `Host`, and a browser's GET has no `Origin`.
#[tokio::test]
async fn the_page_works_where_only_the_check_is_told_the_host() {
    let browser = start("", "").await;
    let mounted = browser
        .with("x-forwarded-host", "")
        .with("host", "127.0.0.1:8080")
        .with("referer", "https://a.test/wiki?from=https://b.test/");
    let frame = mounted
        .with("sec-fetch-dest", "iframe")
        .with("sec-fetch-site", "same-origin");
    let form = frame.send("GET", "/gate/a/form", String::new()).await;
    assert!(text(&form).contains("<select"), "{}", text(&form));

    let holder = mounted.with("origin", "https://a.test").passed().await;
    let holder = holder.with("origin", "");
    let reply = holder.send("GET", "/gate/a/pass", String::new()).await;
    assert_eq!(reply.ok()["has_pass"], true);
    assert_eq!(holder.gets("GET /").await, "401 unknown-host");
    let forwarded = browser.with("cookie", holder.cookie());
    assert_eq!(forwarded.gets("GET /").await, "204");
}

#[tokio::test]
async fn a_client_cannot_choose_its_work_or_skip_it() {
    let site = "[[site]]\nkey = 'a'\nsecrets = ['the secret of the site a']\nhostnames = 'a.test'";
    let config = format!("trusted_proxies = '10.0.0.1'\n{site}\nmode = 'managed'\ngate = {{}}");
    let client = Client::of(TestApp::with(&config).await);
    let easy = json!({ "difficulty": 1, "iterations": 1, "parts": 1 });
    let usual = client.app.browser("192.0.2.1").ask(json!({})).await.ok();
    assert!(seconds(&usual) >= 1.0, "{usual}");

    let browser = client.app.browser("198.51.100.1");
    let request = json!({ "difficulty": 1, "work": easy });
    let challenge = browser.ask(request).await.ok();
    assert_eq!(seconds(&challenge), seconds(&usual));
    let token = challenge["token"].as_str().unwrap();
    assert_eq!(client.redeem(token).await.error(), "410 expired");
    let numbers = vec![0; challenge["work"]["parts"].as_u64().unwrap() as usize];
    let answer = json!({ "token": token, "work": numbers, "difficulty": 1 });
    let reply = browser.post("/answer", answer).await;
    assert_eq!(reply.error(), "422 wrong-answer");
}
