use serde_json::{Value, json};
use test_support::SECRET;

use super::{pick, start, with_console};
use crate::app::TestApp;

async fn checks(app: &TestApp, site: &str) -> Value {
    pick(
        &app.read(&format!("setup?site={site}")).await["checks"],
        "check site lines",
    )
}

#[tokio::test]
async fn passes_that_nobody_verifies_are_reported_until_one_is() {
    let app = start("", "").await;
    let id = app.id().await;
    assert_eq!(checks(&app, "").await, json!([]));
    app.id().await;
    app.id().await;
    for site in ["", "a"] {
        assert_eq!(
            checks(&app, site).await,
            json!([["unverified-passes", "a", null]])
        );
    }
    assert_eq!(checks(&app, "b").await, json!([]));
    app.verify(SECRET, &id).await.ok();
    assert_eq!(checks(&app, "").await, json!([]));
}

#[tokio::test]
async fn proxies_origins_secrets_and_test_keys_are_reported_with_their_fix() {
    let app = TestApp::with(&format!("test_keys = true\n{}", with_console("", ""))).await;
    let proxy = app
        .browser("10.0.0.2")
        .with("x-forwarded-for", "203.0.113.7");
    proxy
        .with("origin", "https://www.a.test")
        .ask(json!({}))
        .await
        .error();
    app.verify("the secret from before", &app.id().await)
        .await
        .ok();
    let of_service = [
        json!(["unlisted-proxy", null, "trusted_proxies = [\"10.0.0.2\"]"]),
        json!(["test-keys", null, "test_keys = false"]),
    ];
    let origin = json!([
        "refused-origin",
        "a",
        "hostnames = [\"a.test\", \"b.test\", \"www.a.test\"]"
    ]);
    let ([proxy, test_keys], secret) = (&of_service, json!(["wrong-secret", "a", null]));
    assert_eq!(
        checks(&app, "a").await,
        json!([proxy, secret, test_keys, origin])
    );
    assert_eq!(checks(&app, "b").await, json!(of_service));
}

#[tokio::test]
async fn no_line_is_offered_that_would_drop_the_trusted_proxies() {
    let app = TestApp::with(&format!(
        "trusted_proxies = '10.0.0.1'\n{}",
        with_console("", "")
    ))
    .await;
    let proxy = app
        .browser("10.0.0.2")
        .with("x-forwarded-for", "203.0.113.7");
    proxy.ask(json!({})).await.ok();
    assert_eq!(
        checks(&app, "").await,
        json!([["unlisted-proxy", null, null]])
    );
}

#[tokio::test]
async fn a_site_shows_whether_it_has_traffic() {
    let app = start("", "").await;
    let usage = async |site| app.read(&format!("setup?site={site}")).await["site"].clone();
    let secret = json!({ "position": 1, "created": null, "ends": null, "last_used": null });
    let unused = json!({ "has_traffic": false, "secrets": [secret] });
    assert_eq!(usage("a").await, unused);
    app.challenge(json!({})).await;
    assert_eq!(usage("a").await["has_traffic"], true);
    assert_eq!(usage("b").await, unused);
    let sites = app.read("sites").await;
    assert_eq!(
        pick(&sites["sites"], "key kind"),
        json!([["a", "site"], ["b", "site"]])
    );
}
