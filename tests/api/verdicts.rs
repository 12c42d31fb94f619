//! What a verdict holds, and that an id gives one success.

use serde_json::{Value, json};

use crate::app::{TestApp, post};
use crate::verify::{FORM, JSON, MULTIPART, PATHS, form, multipart};
use test_support::{SECRET, two_sites};

const KEY: &str = "11111111-1111-4111-8111-111111111111";

#[tokio::test]
async fn only_the_same_idempotency_key_repeats_a_success() {
    let app = TestApp::new().await;
    for path in PATHS {
        let verify = async |id: &str, key: &str| {
            app.send(post(path).header("Idempotency-Key", key), form(id))
                .await
        };
        let id = app.id().await;
        let first = verify(&id, KEY).await;
        assert_eq!(first.verdict(), "success");
        for key in [&KEY.replace('1', "2"), "", "no-uuid"] {
            assert_eq!(verify(&id, key).await.verdict(), "timeout-or-duplicate");
        }
        for key in [KEY, &format!("\"{KEY}\"")] {
            assert_eq!(verify(&id, key).await.body, first.body);
        }

        let id = app.id().await;
        for expected in ["success", "timeout-or-duplicate"] {
            assert_eq!(verify(&id, "no-uuid").await.verdict(), expected);
        }
    }
}

#[tokio::test]
async fn a_key_that_a_visitor_appends_to_the_response_repeats_nothing() {
    let app = TestApp::new().await;
    let pasted = format!("{}&idempotency_key={KEY}", form("") + "{id}");
    let parts = [
        ("secret", SECRET),
        ("response", "{id}"),
        ("idempotency_key", KEY),
    ];
    let json = format!(r#"{{"secret":"{SECRET}","response":"{{id}}","idempotency_key":"{KEY}"}}"#);
    for path in PATHS {
        for (query, content_type, body) in [
            (&*pasted, "", ""),
            ("", FORM, &pasted),
            ("", MULTIPART, &multipart(&parts)),
            ("", JSON, &json),
        ] {
            let id = app.id().await;
            for expected in ["success", "timeout-or-duplicate"] {
                let url = format!("{path}?{query}").replace("{id}", &id);
                let request = post(&url).header("content-type", content_type);
                let reply = app.send(request, body.replace("{id}", &id)).await;
                assert_eq!(reply.verdict(), expected, "{url} {body}");
            }
        }
    }
}

#[tokio::test]
async fn a_proxys_subrequest_admits_each_id_once_and_nobody_else() {
    let app = TestApp::new().await;
    for path in PATHS {
        let get = async |query: &str| {
            // A proxy passes on the visitor's own headers.
            let request = post(&format!("{path}?{query}")).method("GET");
            let reply = app.send(request.header("Idempotency-Key", KEY), "").await;
            let body: Value = serde_json::from_slice(&reply.body).unwrap();
            (
                reply.status,
                body["error-codes"][0]
                    .as_str()
                    .unwrap_or("success")
                    .to_owned(),
            )
        };
        let (refused, repeat) = match path {
            "/verify" => (403, (403, "timeout-or-duplicate".into())),
            _ => (200, (200, "success".into())),
        };
        let query = form(&app.id().await);
        assert_eq!(get(&query).await, (200, "success".into()));
        assert_eq!(get(&query).await, repeat);
        for (query, code) in [
            ("", "missing-input-secret"),
            (&form("forged"), "invalid-input-response"),
            ("response=a&response=b", "bad-request"),
        ] {
            assert_eq!(get(query).await, (refused, code.into()), "{path}");
        }
    }
}

#[tokio::test]
async fn a_pass_for_another_action_or_hostname_is_refused_and_spent() {
    let site = "[[site]]\nkey = 'a'\nhostnames = 'bücher.test'\nwork = 'off'\ndistortion = 'off'";
    let app = TestApp::with(&format!("{site}\nsecrets = {SECRET:?}")).await;
    for (origin, fields, expected) in [
        (
            true,
            "expected_action=signup&expected_hostname=xn--bcher-kva.test",
            "success",
        ),
        (
            true,
            "expected_hostname=https://B%C3%BCcher.test:8443",
            "success",
        ),
        (true, "expected_action=&expected_hostname=", "success"),
        (true, "expected_action=login", "action-mismatch"),
        (true, "expected_action=Signup", "action-mismatch"),
        (
            true,
            "expected_hostname=www.b%C3%BCcher.test",
            "hostname-mismatch",
        ),
        (true, "expected_hostname=no+name", "hostname-mismatch"),
        (
            false,
            "expected_hostname=xn--bcher-kva.test",
            "hostname-mismatch",
        ),
    ] {
        let mut ask = post("/challenge");
        if origin {
            ask = ask.header("origin", "https://xn--bcher-kva.test");
        }
        let challenge = app.send(ask, r#"{"action":"signup"}"#).await.ok();
        let id = app.id_for(&challenge).await;
        let verify = async |body: String| {
            let request = post("/verify").header("Idempotency-Key", KEY);
            app.send(request, body).await.verdict()
        };
        for _ in 0..2 {
            assert_eq!(
                verify(format!("{}&{fields}", form(&id))).await,
                expected,
                "{fields}"
            );
        }
        if expected != "success" {
            assert_eq!(verify(form(&id)).await, "timeout-or-duplicate");
        }
        assert_eq!(
            app.verify(SECRET, &id).await.verdict(),
            "timeout-or-duplicate"
        );
    }
}

#[tokio::test]
async fn a_success_has_the_fields_of_its_paths_vendor_alone() {
    let app = TestApp::with(&two_sites("[[rule]]\nthen = 'flag'")).await;
    let fields = [
        "action cdata challenge_ts error-codes hostname method rules success",
        "challenge_ts hostname sitekey success",
        "challenge_ts hostname success",
        "action cdata challenge_ts error-codes hostname success",
    ];
    for (path, fields) in PATHS.into_iter().zip(fields) {
        for path in [path.to_owned(), format!("{path}/").replace('/', "//")] {
            let body = json!({ "secret": SECRET, "response": app.id().await });
            let reply = app.post(&path, &body).await.ok();
            let mut names = Vec::from_iter(reply.as_object().unwrap().keys().cloned());
            names.sort();
            assert_eq!(
                (names.join(" "), &reply["success"]),
                (fields.into(), &json!(true))
            );
            assert!(reply.get("sitekey").is_none_or(|key| key == "first"));
            assert_eq!(
                app.post(&path, &body).await.ok(),
                json!({ "success": false, "error-codes": ["timeout-or-duplicate"] })
            );
        }
    }
}

#[tokio::test]
async fn a_test_id_is_compared_with_what_is_expected_too() {
    let app = TestApp::with("test_keys = true").await;
    let request = json!({ "sitekey": "00000000-0000-4000-8000-000000000001", "action": "signup" });
    let answer = json!({ "token": app.challenge(request).await["token"] });
    let id = &app.post("/answer", &answer).await.ok()["verification_id"];
    for (action, expected) in [("login", "action-mismatch"), ("signup", "success")] {
        let secret = "0x0000000000000000000000000000000000000001";
        let fields = json!({ "secret": secret, "response": id, "expected_action": action });
        assert_eq!(app.post("/verify", &fields).await.verdict(), expected);
    }
}
