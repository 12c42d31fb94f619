//! Failures that the framework would otherwise answer in plain text.

use crate::app::{TestApp, post};

#[tokio::test]
async fn unknown_routes_and_methods() {
    let app = TestApp::new().await;
    for path in [
        "/nothing",
        "/",
        "/play",
        "/metrics",
        "/widget/nothing.js",
        "/widget/%ff",
    ] {
        assert_eq!(app.get(path).await.error(), "404 not-found", "{path}");
    }
    for (method, path, allowed) in [
        ("GET", "/challenge", "POST"),
        ("PUT", "/answer", "POST"),
        ("GET", "/status", "POST"),
        ("POST", "/healthz", "GET,HEAD"),
        ("POST", "/widget.js", "GET,HEAD"),
    ] {
        let reply = app.send(post(path).method(method), "").await;
        assert_eq!(
            (reply.error().as_str(), reply.header("allow")),
            ("405 method-not-allowed", allowed)
        );
    }
}

#[tokio::test]
async fn bodies_that_are_not_the_json_of_a_route() {
    let app = TestApp::new().await;
    let deep = format!("{{\"solution\":{}", "[".repeat(5000));
    for path in ["/challenge", "/answer", "/status"] {
        for body in [
            &b"{"[..],
            b"[]",
            b"null",
            b"a=b",
            b"{} {}",
            b"{\"sitekey\":\"\xff\",\"token\":\"\xff\"}",
            deep.as_bytes(),
        ] {
            let reply = app.send(post(path), body.to_vec()).await;
            assert_eq!(
                (reply.error().as_str(), reply.header("cache-control")),
                ("400 bad-request", "no-store")
            );
        }
        assert_eq!(
            app.send(post(path), " ".repeat(16 * 1024 + 1))
                .await
                .error(),
            "413 too-large"
        );
    }
    for body in [" ".repeat(16 * 1024), "\u{feff}{}".into()] {
        app.send(post("/challenge"), body).await.ok();
    }
}

#[tokio::test]
async fn a_sound_service_is_live_and_ready() {
    let app = TestApp::new().await;
    assert_eq!(
        [
            app.get("/healthz").await.status,
            app.get("/readyz").await.status
        ],
        [200, 200]
    );
}

#[tokio::test]
async fn a_page_can_read_the_reply_to_a_panic() {
    let app = TestApp::new().await;
    for path in ["/challenge", "/answer", "/status", "//answer"] {
        let panics = futures_util::stream::repeat_with(|| -> std::io::Result<String> {
            panic!("on purpose")
        });
        let request = post(path).header("origin", "https://example.com");
        let reply = app
            .send(request, axum::body::Body::from_stream(panics))
            .await;
        assert_eq!(reply.error(), "503 unavailable");
        assert_eq!(reply.header("access-control-allow-origin"), "*");
        assert_eq!(reply.header("access-control-expose-headers"), "retry-after");
    }
}
