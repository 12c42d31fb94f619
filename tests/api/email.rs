//! `email` on the verify paths: the limit on mailboxes, and the lists of domains.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;
use url::form_urlencoded::Serializer;

use crate::app::{TestApp, post};
use crate::verify::{FORM, JSON, MULTIPART, PATHS, form, multipart};
use crate::visitor::config;
use test_support::{OTHER_SECRET, SECRET, Server, right_answer, two_sites};

const LIMITED: &str = "email-rate-limited";
const SPENT: &str = "timeout-or-duplicate";

fn fields(id: &str, email: &str) -> Value {
    json!({ "secret": SECRET, "response": id, "email": email })
}

impl TestApp {
    async fn id_from(&self, address: &str) -> String {
        let visitor = self.browser(address);
        let challenge = visitor.ask(json!({ "sitekey": "a" })).await.ok();
        let passed = visitor.answer(&challenge).await.ok();
        passed["verification_id"].as_str().unwrap().into()
    }

    async fn verdict(&self, id: &str, email: &str) -> String {
        self.post("/verify", &fields(id, email)).await.verdict()
    }

    async fn sign_up(&self, address: &str, email: &str) -> String {
        self.verdict(&self.id_from(address).await, email).await
    }
}

/// On which ann@gmail.com has had its three passes.
async fn used_up() -> TestApp {
    let app = TestApp::with(&config("", "")).await;
    for email in ["ann@gmail.com", "A.nn@googlemail.com", "ann+1@gmail.com"] {
        assert_eq!(app.sign_up("192.0.2.1", email).await, "success");
    }
    app
}

#[tokio::test]
async fn the_limit_holds_on_every_path_and_in_every_form_of_request() {
    let (app, email) = (used_up().await, "ann+2@gmail.com");
    let encoded = Serializer::new(String::new())
        .append_pair("email", email)
        .finish();
    for path in PATHS {
        for shape in 0..6 {
            let id = app.id_from("192.0.2.1").await;
            let parts = [("secret", SECRET), ("response", &id), ("email", email)];
            let (query, content_type, body) = match shape {
                0 => (String::new(), FORM, format!("{}&{encoded}", form(&id))),
                1 => (String::new(), FORM, format!("{}&email={email}", form(&id))),
                2 => (String::new(), JSON, fields(&id, email).to_string()),
                3 => (String::new(), MULTIPART, multipart(&parts)),
                4 => (format!("{}&{encoded}", form(&id)), JSON, "{}".into()),
                _ => (encoded.clone(), FORM, form(&id)),
            };
            let request = post(&format!("{path}?{query}")).header("content-type", content_type);
            let refusal = json!({ "success": false, "error-codes": [LIMITED] });
            assert_eq!(
                app.send(request, body).await.ok(),
                refusal,
                "{path} {shape}"
            );
            assert_eq!(app.verify(SECRET, &id).await.verdict(), SPENT);
        }
    }
    let id = app.id_from("192.0.2.1").await;
    let reply = app.get(&format!("/verify?{}&{encoded}", form(&id))).await;
    assert_eq!(
        (reply.status, &reply.json()["error-codes"][0]),
        (403, &json!(LIMITED))
    );
}

#[tokio::test]
async fn a_repeat_is_free_only_with_the_same_spelling_from_the_same_network() {
    let app = used_up().await;
    assert_eq!(
        app.sign_up("192.0.2.200", " ann@gmail.com\n").await,
        "success"
    );
    assert_eq!(app.sign_up("192.0.2.1", "Ann@gmail.com").await, LIMITED);
    assert_eq!(app.sign_up("192.0.3.1", "ann@gmail.com").await, LIMITED);
    for (address, email, verdict) in [
        ("192.0.2.1", "Bob", "success"),
        ("192.0.2.1", "BOB", "success"),
        ("192.0.2.1", "bob", "success"),
        ("192.0.2.1", " boB ", LIMITED),
    ] {
        assert_eq!(app.sign_up(address, email).await, verdict);
    }
    for network in 0..4 {
        assert_eq!(
            app.sign_up(&format!("10.0.{network}.1"), " ").await,
            "success"
        );
    }
}

#[tokio::test]
async fn each_site_counts_alone_by_its_own_limit() {
    let app = TestApp::with(&two_sites("[limits]\nemail_per_day = 1")).await;
    assert_eq!(
        app.verdict(&app.id().await, "ann@a.example").await,
        "success"
    );
    assert_eq!(app.verdict(&app.id().await, "ANN@a.example").await, LIMITED);
    let id = app
        .id_for(&app.challenge(json!({ "sitekey": "other" })).await)
        .await;
    let other = json!({ "secret": OTHER_SECRET, "response": id, "email": "Ann@a.example" });
    assert_eq!(app.post("/verify", &other).await.verdict(), "success");

    let without_limits = TestApp::with(&config("enabled = false\nemail_per_day = 1", "")).await;
    for email in ["ann@a.example", "ANN@a.example"] {
        assert_eq!(without_limits.sign_up("192.0.2.1", email).await, "success");
    }
}

#[tokio::test]
async fn only_a_good_id_counts_or_learns_anything() {
    let app = used_up().await;
    let spent = app.id_from("192.0.2.1").await;
    assert_eq!(app.verdict(&spent, "").await, "success");
    for email in [
        "ann+9@gmail.com",
        "bob+1@a.example",
        "bob+2@a.example",
        "bob+3@a.example",
    ] {
        assert_eq!(app.verdict("forged", email).await, "invalid-input-response");
        assert_eq!(app.verdict(&spent, email).await, SPENT);
        let mut mismatch = fields(&app.id_from("192.0.2.1").await, email);
        mismatch["expected_action"] = "another".into();
        assert_eq!(
            app.post("/verify", &mismatch).await.verdict(),
            "action-mismatch"
        );
    }
    assert_eq!(app.sign_up("192.0.2.1", "bob@a.example").await, "success");
}

#[tokio::test]
async fn a_retry_gets_the_same_verdict_and_counts_once() {
    let app = TestApp::with(&config("email_per_day = 1", "")).await;
    let retry = async |id: &str, email: &str| {
        let request = post("/verify").header("idempotency-key", "1".repeat(32));
        app.send(request, fields(id, email).to_string())
            .await
            .verdict()
    };
    let (first, second) = (
        app.id_from("192.0.2.1").await,
        app.id_from("192.0.2.1").await,
    );
    for _ in 0..12 {
        assert_eq!(retry(&first, "ann@a.example").await, "success");
        assert_eq!(retry(&second, "ANN@a.example").await, LIMITED);
    }
    for id in [&first, &second] {
        for email in ["", "bob@a.example", "ann+1@a.example"] {
            assert_eq!(retry(id, email).await, SPENT);
        }
    }
    assert_eq!(app.sign_up("192.0.2.1", "ann@a.example").await, "success");
}

#[tokio::test]
async fn what_a_visitor_injects_into_a_hand_built_request_dodges_nothing() {
    let app = used_up().await;
    let id = app.id_from("192.0.2.1").await;
    let real = "ann+2@gmail.com";
    let as_form = |id: &str, email: &str| format!("{}{id}&email={email}", form(""));
    let as_json = |id: &str, email: &str| {
        format!(r#"{{"secret":"{SECRET}","response":"{id}","email":"{email}"}}"#)
    };
    let forms = [
        as_form(&format!("{id}&email=fresh@a.example"), real),
        as_form(&format!("{id}&email="), real),
        as_form(&format!("{id}&%65mail"), real),
        as_form(&id, &format!("{real}&email=fresh")),
        as_form(&id, "ann+2&x@gmail.com"),
        as_form(&id, "ann+%40fresh.example&x=@gmail.com"),
    ];
    let documents = [
        as_json(&format!(r#"{id}","email":"fresh@a.example"#), real),
        as_json(&format!(r#"{id}"}}"#), real),
        as_json(&id, &format!(r#"{real}","\u0065mail":""#)),
    ];
    for body in forms.iter().chain(&documents) {
        assert_eq!(
            app.send(post("/verify"), body.clone()).await.verdict(),
            "bad-request",
            "{body}"
        );
    }
    for query in forms {
        assert_eq!(
            app.send(post(&format!("/verify?{query}")), "")
                .await
                .verdict(),
            "bad-request",
            "{query}"
        );
    }
    let across = app
        .send(post("/verify?email=fresh"), as_form(&id, real))
        .await;
    assert_eq!(across.verdict(), "bad-request");
    let null = as_json(&id, &format!(r#"{real}","email":null,"x":""#));
    assert_eq!(app.send(post("/verify"), null).await.verdict(), LIMITED);
}

#[tokio::test]
async fn oversized_text_does_not_pass() {
    let app = used_up().await;
    for (length, verdict) in [(15_000, LIMITED), (1_000_000, "invalid-input-response")] {
        let email = format!("ann+{}@gmail.com", "x".repeat(length));
        let body = format!("{}&email={email}", form(&app.id_from("192.0.2.1").await));
        assert_eq!(app.send(post("/verify"), body).await.verdict(), verdict);
    }
}

fn sign_up_at(server: &Server, email: &str) -> String {
    let answer = right_answer(&server.post("/challenge", &json!({})));
    let id = server.post("/answer", &answer)["verification_id"].take();
    let body = fields(id.as_str().unwrap(), email).to_string();
    server.request("POST /verify", &[], &body).verdict()
}

#[test]
fn counts_outlive_a_restart_and_no_address_is_kept_or_logged() {
    let settings =
        "log_level = 'debug'\nmetrics_listen = '127.0.0.1:0'\n[limits]\nemail_per_day = 1";
    let mut server = Server::launch(&[], &test_support::own_address(), &two_sites(settings));
    assert_eq!(sign_up_at(&server, "rosalind@shop.example"), "success");
    server.restart();
    assert_eq!(sign_up_at(&server, "rosalind+1@shop.example"), LIMITED);
    assert_eq!(sign_up_at(&server, "rosalind@shop.example"), "success");
    let metrics = server.metrics();
    assert!(
        metrics.contains("result=\"email-rate-limited\"} 1\n"),
        "{metrics}"
    );
    assert!(
        metrics.contains("live_entries{entry=\"mailbox\"} 1\n"),
        "{metrics}"
    );

    let log = server.stop();
    assert!(
        log.contains("shop.example") && !log.contains("rosalind"),
        "{log}"
    );
    let files = fs::read_dir(server.folder.path().join("sudoku-captcha-data")).unwrap();
    let files = Vec::from_iter(files.map(|file| fs::read(file.unwrap().path()).unwrap()));
    let has_name = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains("rosalind");
    assert!(files.len() > 1 && !files.iter().any(has_name));
}

#[test]
fn a_list_of_domains_blocks_and_is_reloaded_unless_it_is_broken() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("domains.txt");
    let utf_16 = "\u{feff}Spam.example\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    fs::write(&path, Vec::from_iter(utf_16)).unwrap();
    let site = format!("[[site]]\ndeny_email_domains = {path:?}");
    let config = two_sites("[limits]\nenabled = false").replacen("[[site]]", &site, 1);
    let server = Server::start(&config);
    let verdicts =
        || ["a@x.spam.example", "a@junk.example"].map(|email| sign_up_at(&server, email));
    assert_eq!(verdicts(), ["email-blocked", "success"]);

    fs::write(&path, b"# f\xfcr alle\njunk.example").unwrap();
    server.reload(&config);
    assert_eq!(verdicts(), ["success", "email-blocked"]);
    for (broken, cause) in [("", "has become empty"), ("<html>", "domains.txt, line 1")] {
        fs::write(&path, broken).unwrap();
        server.reload(&config);
        server.wait_for(cause, 1);
        assert_eq!(verdicts(), ["success", "email-blocked"]);
    }
}
