//! A base URL that ends in a slash doubles it.

use axum::Router;
use serde_json::json;

use crate::app::TestApp;
use test_support::{SECRET, right_answer};

/// The router alone, and nested in an application, each with its prefix.
async fn mounts() -> [(TestApp, &'static str); 2] {
    let app = TestApp::new().await;
    let nested = TestApp(Router::new().nest("/captcha", app.0.clone()));
    [(app, ""), (nested, "/captcha")]
}

#[tokio::test]
async fn every_route_ignores_doubled_slashes() {
    for (app, prefix) in mounts().await {
        let at = |path: &str| format!("{prefix}{path}");
        for path in [
            "//widget.js",
            "/recaptcha//api.js",
            "///widget//de.json?v=1",
            "//readyz",
        ] {
            let (doubled, single) = (at(path), at(&path.replace("//", "/").replace("//", "/")));
            let (doubled, single) = (app.get(&doubled).await, app.get(&single).await);
            assert_eq!(doubled.status, 200, "{prefix}{path}");
            assert_eq!(
                (doubled.headers, doubled.body),
                (single.headers, single.body)
            );
        }
        let challenge = app.post(&at("//challenge"), &json!({})).await;
        assert_eq!(challenge.header("access-control-allow-origin"), "*");
        let answer = right_answer(&challenge.ok());
        let id = app.post(&at("//answer"), &answer).await.ok()["verification_id"].take();
        let url = at(&format!("//verify//?response={}", id.as_str().unwrap()));
        let verdict = app.post(&url, &json!({ "secret": SECRET })).await;
        assert_eq!(verdict.verdict(), "success");

        assert_eq!(app.get(&at("//nothing")).await.error(), "404 not-found");
        assert_eq!(
            app.get(&at("//answer")).await.error(),
            "405 method-not-allowed"
        );
    }
}

#[tokio::test]
async fn slashes_in_a_query_are_kept() {
    let secret = "a//secret//with//slashes";
    let app = TestApp::with(&test_support::two_sites("").replace(SECRET, secret)).await;
    let url = format!("//verify?secret={secret}&response={}", app.id().await);
    assert_eq!(app.get(&url).await.verdict(), "success");
}
