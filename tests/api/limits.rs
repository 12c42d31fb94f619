use serde_json::json;

use crate::app::{TestApp, post};
use crate::visitor::{config, race};
use test_support::{SECRET, two_sites};

#[tokio::test]
async fn the_limit_falls_on_challenges_alone_and_says_how_long() {
    let app = TestApp::with(&two_sites("[limits]\nburst = 2\nper_hour = 1")).await;
    let (first, second) = (
        app.challenge(json!({})).await,
        app.challenge(json!({})).await,
    );
    let refused = app.post("/challenge", &json!({})).await;
    assert_eq!(refused.error(), "429 rate-limited");
    assert!((3000..=3600).contains(&refused.header("retry-after").parse().unwrap()));
    assert_eq!(
        refused.header("access-control-expose-headers"),
        "retry-after"
    );
    for challenge in [first, second] {
        assert_eq!(
            app.verify(SECRET, &app.id_for(&challenge).await)
                .await
                .verdict(),
            "success"
        );
    }
    app.challenge(json!({ "sitekey": "other" })).await;
}

#[tokio::test]
async fn refused_requests_use_up_nothing() {
    let app = TestApp::with(&two_sites("[limits]\nburst = 1\nper_hour = 1")).await;
    assert_eq!(
        app.send(
            post("/challenge").header("origin", "https://hostile.test"),
            ""
        )
        .await
        .status,
        403
    );
    assert_eq!(
        app.post("/challenge", &json!({ "action": "?" }))
            .await
            .status,
        400
    );
    assert_eq!(
        app.post("/answer", &json!({ "token": "", "solution": {} }))
            .await
            .status,
        410
    );
    app.challenge(json!({})).await;
}

#[tokio::test]
async fn the_address_header_counts_only_from_a_trusted_proxy() {
    for (proxies, second_visitor) in [("\"192.0.2.0/24\"", 200), ("\"private\"", 429)] {
        let settings = format!(
            "trusted_proxies = [{proxies}]\nclient_ip_header = \"CF-Connecting-IP\"\n[limits]\nburst = 1\nper_hour = 1"
        );
        let app = TestApp::with(&two_sites(&settings)).await;
        let ask = async |visitor: &str, forged: &str| {
            app.send(
                post("/challenge")
                    .header("cf-connecting-ip", visitor)
                    .header("x-forwarded-for", forged),
                "",
            )
            .await
            .status
        };
        assert_eq!(ask("203.0.113.1", "198.51.100.1").await, 200);
        assert_eq!(ask("203.0.113.1", "198.51.100.2").await, 429);
        assert_eq!(ask("203.0.113.2", "198.51.100.3").await, second_visitor);
    }
}

#[tokio::test]
async fn a_sites_own_limits_replace_only_the_keys_that_they_set() {
    let own = "[site.limits]\nburst = 1\nallow = []";
    let top = "burst = 2\ndeny = '10.0.0.1'\nallow = '10.0.0.2'";
    let app = TestApp::with(&config(top, own)).await;
    for (sitekey, address, allowed) in [
        ("a", "192.0.2.1", 1),
        ("b", "192.0.2.1", 2),
        ("a", "10.0.0.1", 0),
        ("a", "10.0.0.2", 1),
        ("b", "10.0.0.2", 3),
    ] {
        let thrice = std::iter::repeat_n(app.browser(address), 3);
        let request = json!({ "sitekey": sitekey });
        assert_eq!(
            race(thrice, request, "sudoku").await,
            allowed,
            "{sitekey} {address}"
        );
    }
}
