use serde_json::json;

use crate::app::{TestApp, post};
use test_support::{OTHER_SECRET, SECRET, Server, right_answer, two_sites};

impl TestApp {
    async fn is_live(&self, id: &str) -> bool {
        let body = json!({ "verification_id": id });
        self.post("/status", &body).await.ok()["live"]
            .as_bool()
            .unwrap()
    }
}

#[tokio::test]
async fn an_id_of_any_site_is_live_until_it_is_verified() {
    let app = TestApp::new().await;
    for (sitekey, secret) in [("first", SECRET), ("other", OTHER_SECRET)] {
        let challenge = app.challenge(json!({ "sitekey": sitekey })).await;
        let id = app.id_for(&challenge).await;
        assert!(app.is_live(&id).await);
        assert!(app.is_live(&format!(" {id}\n")).await, "/verify trims too");
        assert_eq!(app.verify(secret, &id).await.verdict(), "success");
        assert!(!app.is_live(&id).await);
    }
}

#[tokio::test]
async fn an_id_that_is_kept_for_a_retry_is_not_live() {
    let app = TestApp::new().await;
    let id = app.id().await;
    for _ in 0..2 {
        assert_eq!(app.verify_with_key(SECRET, &id).await.verdict(), "success");
        assert!(!app.is_live(&id).await);
    }
}

#[tokio::test]
async fn other_text_and_an_id_from_before_a_restart_are_not_live() {
    let (app, lost) = (TestApp::new().await, TestApp::new().await.id().await);
    let id = app.id().await;
    for text in [
        "",
        "nonsense",
        &"A".repeat(104),
        &"é".repeat(52),
        &id[1..],
        &lost,
    ] {
        assert!(!app.is_live(text).await, "{text}");
    }
    for body in [json!({}), json!({ "verification_id": [id] })] {
        let reply = app.post("/status", &body).await;
        assert_eq!(reply.error(), "400 bad-request");
        assert!(reply.message().contains("verification_id"));
    }
}

#[tokio::test]
async fn any_page_may_ask_and_read_the_reply() {
    let app = TestApp::new().await;
    let good = json!({ "verification_id": app.id().await }).to_string();
    for (method, body, status) in [
        ("POST", &*good, 200),
        ("POST", "{", 400),
        ("OPTIONS", "", 200),
    ] {
        let request = post("/status")
            .method(method)
            .header("origin", "https://anywhere.example")
            .header("content-type", "text/plain;charset=UTF-8");
        let reply = app.send(request, body.to_owned()).await;
        assert_eq!(reply.status, status);
        assert_eq!(reply.header("access-control-allow-origin"), "*");
        assert_eq!(reply.header("cache-control"), "no-store");
    }
}

#[tokio::test]
async fn asking_neither_uses_up_an_allowance_nor_needs_one() {
    let app = TestApp::with(&two_sites("[limits]\nburst = 2\nper_hour = 1")).await;
    let (kept, spent) = (app.id().await, TestApp::new().await.id().await);
    for _ in 0..100 {
        assert!(app.is_live(&kept).await && !app.is_live(&spent).await);
    }
    app.challenge(json!({})).await;
    assert_eq!(app.post("/challenge", &json!({})).await.status, 429);
    assert!(app.is_live(&kept).await);
}

#[tokio::test]
async fn a_test_id_stays_live_as_the_passing_secret_goes_on_accepting_it() {
    let app = TestApp::with(&two_sites("test_keys = true")).await;
    let sitekey = "00000000-0000-4000-8000-000000000001";
    let token = app.challenge(json!({ "sitekey": sitekey })).await["token"].take();
    let reply = app.post("/answer", &json!({ "token": token })).await.ok();
    let id = reply["verification_id"].as_str().unwrap();
    for _ in 0..2 {
        assert!(app.is_live(id).await);
        let secret = "0x0000000000000000000000000000000000000001";
        assert_eq!(app.verify(secret, id).await.verdict(), "success");
    }
    assert!(!TestApp::new().await.is_live(id).await);

    let real = app.id().await;
    assert_eq!(app.verify(SECRET, &real).await.verdict(), "success");
    assert!(!app.is_live(&real).await);
}

#[test]
fn it_follows_reloads_as_verify_does_and_is_counted_but_not_logged() {
    let settings = "metrics_listen = '127.0.0.1:0'";
    let mut server = Server::start(&two_sites(settings));
    let answer = right_answer(&server.post("/challenge", &json!({})));
    let id = server.post("/answer", &answer)["verification_id"].take();
    for (config, live) in [
        (two_sites(settings).replace("\"first\"", "\"new\""), false),
        (
            two_sites(&format!("{settings}\nlimits.deny = ['127.0.0.1']")),
            true,
        ),
    ] {
        server.reload(&config);
        let reply = server.post("/status", &json!({ "verification_id": id }));
        assert_eq!(reply, json!({ "live": live }));
    }

    let metrics = server.metrics();
    for line in [
        r#"status_checks_total{site="",result="dead"} 1"#,
        r#"status_checks_total{site="first",result="live"} 1"#,
        r#"request_seconds_count{route="status"} 2"#,
    ] {
        assert!(metrics.contains(line), "no {line}:\n{metrics}");
    }
    assert!(!metrics.contains("captcha_failures_total"));
    assert!(!server.stop().contains("refused"));
}
