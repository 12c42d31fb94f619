use serde_json::json;

use crate::app::{TestApp, post};
use test_support::{SECRET, decode_data_url, two_sites};

#[tokio::test]
async fn a_challenge_has_these_fields_and_no_others() {
    let reply = TestApp::new().await.send(post("/challenge"), "").await;
    assert_eq!(reply.header("cache-control"), "no-store");
    assert_eq!(reply.header("set-cookie"), "");
    let mut challenge = reply.ok();
    let mut take = |field| challenge.as_object_mut().unwrap().remove(field).unwrap();
    assert_eq!(
        take("token")
            .as_str()
            .unwrap()
            .parse::<uuid::Uuid>()
            .unwrap()
            .get_version_num(),
        4
    );
    assert_eq!(decode_data_url(&take("image")).dimensions(), (666, 666));
    assert_eq!(
        decode_data_url(&take("candidates")).dimensions(),
        (640, 160)
    );
    assert_eq!(take("blanks").as_array().unwrap().len(), 6);
    let rest = json!({ "kind": "sudoku", "expires_in": 300, "size": 4, "box": [2, 2], "work": null, "monochrome": true, "no_puzzle": true });
    assert_eq!(challenge, rest);
}

#[tokio::test]
async fn the_site_chooses_the_puzzle_and_the_request_does_not() {
    let site = |settings| {
        format!(
            "[[site]]\nkey = \"k\"\nsecrets = [{SECRET:?}]\nhostnames = [\"a.test\"]\n{settings}"
        )
    };
    let wishes = json!({ "puzzle": "sudoku", "kind": "sudoku", "blanks": 5, "work": "off" });
    let six = TestApp::with(&site("puzzle = \"sudoku6\""))
        .await
        .challenge(wishes.clone())
        .await;
    assert_eq!(
        (&six["kind"], &six["size"], &six["box"]),
        (&json!("sudoku"), &json!(6), &json!([2, 3]))
    );
    assert_eq!(six["blanks"].as_array().unwrap().len(), 8);
    assert_eq!(
        (&six["work"]["algorithm"], &six["work"]["iterations"]),
        (&json!("pbkdf2-sha256"), &json!(1000))
    );
    let matching = TestApp::with(&site("puzzle = \"match\""))
        .await
        .challenge(wishes)
        .await;
    assert_eq!(
        (&matching["kind"], &matching["rows"], &matching["columns"]),
        (&json!("match"), &json!(3), &json!(4))
    );
}

#[tokio::test]
async fn the_origin_must_be_one_of_the_sites() {
    let app = TestApp::new().await;
    let ask = |origin| {
        app.send(
            post("/challenge")
                .header("origin", origin)
                .header("content-type", "text/plain"),
            "{}",
        )
    };
    for (origin, hostname) in [
        ("https://example.com:8443", "example.com"),
        (
            "http://shop.xn--bcher-kva.example",
            "shop.xn--bcher-kva.example",
        ),
        ("http://[::1]:3000", "[::1]"),
    ] {
        let id = app.id_for(&ask(origin).await.ok()).await;
        assert_eq!(app.verify(SECRET, &id).await.ok()["hostname"], hostname);
    }
    for origin in [
        "https://other.example",
        "https://www.example.com",
        "null",
        "",
    ] {
        let reply = ask(origin).await;
        assert_eq!(reply.error(), "403 origin-not-allowed");
        assert_eq!(reply.header("access-control-allow-origin"), "*");
    }
}

#[tokio::test]
async fn a_preflight_allows_whatever_headers_the_page_adds() {
    let (app, headers) = (TestApp::new().await, "authorization,baggage,traceparent");
    for (method, path) in [
        ("POST", "/challenge"),
        ("POST", "/answer"),
        ("POST", "/status"),
        ("GET", "/widget/de.json"),
    ] {
        let request = post(path)
            .method("OPTIONS")
            .header("origin", "https://example.com")
            .header("access-control-request-method", method)
            .header("access-control-request-headers", headers);
        let reply = app.send(request, "").await;
        let allowed = reply.header("access-control-allow-headers");
        assert_eq!((reply.status, allowed), (200, headers), "{path}");
    }
}

#[tokio::test]
async fn a_bad_field_is_named() {
    let app = TestApp::new().await;
    for (field, value) in [
        ("sitekey", json!(7)),
        ("action", json!("a".repeat(33))),
        ("action", json!("<b>")),
        ("cdata", json!("a".repeat(256))),
        ("method", json!("audio")),
    ] {
        let reply = app.post("/challenge", &json!({ field: value })).await;
        assert_eq!(reply.error(), "400 bad-request");
        assert!(reply.message().starts_with(field), "{reply:?}");
    }
    assert_eq!(
        app.post("/challenge", &json!({ "sitekey": "third" }))
            .await
            .error(),
        "400 unknown-sitekey"
    );
}

#[tokio::test]
async fn the_no_puzzle_route_is_there_unless_it_is_turned_off() {
    let app = TestApp::new().await;
    let challenge = app.challenge(json!({ "method": "work" })).await;
    assert_eq!(
        (
            &challenge["kind"],
            &challenge["wait"],
            challenge.get("image")
        ),
        (&json!("work"), &json!(10), None)
    );
    assert!(challenge["work"].is_object());
    assert_eq!(
        app.post(
            "/challenge",
            &json!({ "sitekey": "other", "method": "work" })
        )
        .await
        .error(),
        "403 no-puzzle-disabled"
    );
    assert_eq!(
        app.challenge(json!({ "sitekey": "other" })).await["no_puzzle"],
        false
    );
}

#[tokio::test]
async fn a_flood_touches_neither_another_site_nor_an_issued_id() {
    let app = TestApp::with(&two_sites("max_live = 3")).await;
    let (id, other, oldest) = (
        app.id().await,
        app.challenge(json!({ "sitekey": "other" })).await,
        app.challenge(json!({})).await,
    );
    for _ in 0..3 {
        app.challenge(json!({})).await;
    }
    assert_eq!(
        app.post("/answer", &test_support::right_answer(&oldest))
            .await
            .error(),
        "410 expired"
    );
    app.id_for(&other).await;
    app.id().await;
    assert_eq!(app.verify(SECRET, &id).await.verdict(), "success");
}
