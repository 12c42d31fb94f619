use std::time::SystemTime;

use serde_json::json;

use crate::app::{TestApp, post};
use test_support::{OTHER_SECRET, SECOND_SECRET, SECRET};

pub const FORM: &str = "application/x-www-form-urlencoded";
pub const JSON: &str = "application/json";
pub const MULTIPART: &str = "multipart/form-data; boundary=X";
pub const PATHS: [&str; 4] = [
    "/verify",
    "/siteverify",
    "/recaptcha/api/siteverify",
    "/turnstile/v0/siteverify",
];

pub fn form(id: &str) -> String {
    url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("secret", SECRET), ("response", id)])
        .finish()
}

pub fn multipart(fields: &[(&str, &str)]) -> String {
    let part = |(name, value): &(&str, &str)| {
        format!("--X\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
    };
    fields.iter().map(part).collect::<String>() + "--X--\r\n"
}

#[tokio::test]
async fn an_id_succeeds_once_with_the_vendors_reply() {
    let app = TestApp::new().await;
    let id = app
        .id_for(
            &app.challenge(json!({ "action": "signup", "cdata": "user-7" }))
                .await,
        )
        .await;
    let mut reply = app.verify(SECRET, &id).await.ok();
    let solved = humantime::parse_rfc3339(reply["challenge_ts"].take().as_str().unwrap()).unwrap();
    assert!(SystemTime::now().duration_since(solved).unwrap().as_secs() < 600);
    let expected = json!({
        "success": true, "challenge_ts": null, "hostname": "", "action": "signup", "cdata": "user-7", "method": "puzzle", "error-codes": [],
    });
    assert_eq!(reply, expected);
    assert_eq!(
        app.verify(SECRET, &id).await.ok(),
        json!({ "success": false, "error-codes": ["timeout-or-duplicate"] })
    );
}

#[tokio::test]
async fn every_path_works_with_and_without_a_slash() {
    let app = TestApp::new().await;
    for path in PATHS {
        for path in [path.to_owned(), format!("{path}/")] {
            let reply = app
                .send(
                    post(&path).header("content-type", FORM),
                    form(&app.id().await),
                )
                .await;
            assert_eq!(
                (reply.verdict().as_str(), reply.header("cache-control")),
                ("success", "no-store"),
                "{path}"
            );
        }
    }
}

#[tokio::test]
async fn every_encoding_works() {
    let app = TestApp::new().await;
    let odd_json = json!({ "secret": SECRET, "response": "ID", "remoteip": null, "sitekey": "first", "idempotency_key": 7, "more": [{}] });
    for (method, query, content_type, body) in [
        (
            "POST",
            String::new(),
            FORM,
            form("ID") + "&remoteip=None&remoteip=%ff,1.2.3.4&sitekey=",
        ),
        (
            "POST",
            String::new(),
            "Application/X-WWW-Form-Urlencoded; charset=UTF-8",
            form("ID"),
        ),
        ("POST", String::new(), "", form("ID")),
        ("POST", String::new(), JSON, odd_json.to_string()),
        ("POST", String::new(), FORM, odd_json.to_string()),
        (
            "POST",
            String::new(),
            MULTIPART,
            multipart(&[("secret", SECRET), ("remoteip", ""), ("response", "ID")]),
        ),
        ("POST", form("ID"), JSON, String::new()),
        (
            "POST",
            "response=ID".into(),
            JSON,
            json!({ "secret": SECRET }).to_string(),
        ),
        ("GET", form("ID"), "", String::new()),
    ] {
        let id = app.id().await;
        let request = post(&format!("/verify?{}", query.replace("ID", &id)))
            .method(method)
            .header("content-type", content_type);
        assert_eq!(
            app.send(request, body.replace("ID", &id)).await.verdict(),
            "success",
            "{method} {query} {content_type} {body}"
        );
    }
}

#[tokio::test]
async fn bad_input_gets_its_code_and_spends_nothing() {
    let app = TestApp::new().await;
    let id = app.id().await;
    let good = form(&id);
    let fields = |secret: &str, sitekey: &str| {
        json!({ "secret": secret, "response": id, "sitekey": sitekey }).to_string()
    };
    let cases: Vec<(&str, Vec<u8>, &str)> = vec![
        (
            FORM,
            "".into(),
            "missing-input-secret missing-input-response",
        ),
        (
            FORM,
            format!("response={id}").into(),
            "missing-input-secret",
        ),
        (FORM, form("").into(), "missing-input-response"),
        (
            JSON,
            fields("a wrong secret, long enough", "").into(),
            "invalid-input-secret",
        ),
        (
            JSON,
            fields(OTHER_SECRET, "").into(),
            "invalid-input-response",
        ),
        (
            JSON,
            fields(SECRET, "other").into(),
            "sitekey-secret-mismatch",
        ),
        (
            FORM,
            form(&"A".repeat(104)).into(),
            "invalid-input-response",
        ),
        (
            FORM,
            form(&"A".repeat(3_000_000)).into(),
            "invalid-input-response",
        ),
        (
            FORM,
            [good.as_bytes(), b"\xff%ff"].concat(),
            "invalid-input-response",
        ),
        (
            JSON,
            json!({ "secret": SECRET, "response": [id] })
                .to_string()
                .into(),
            "invalid-input-response",
        ),
        (FORM, format!("{good}&response=x").into(), "bad-request"),
        (FORM, format!("secret=&{good}").into(), "bad-request"),
        (
            JSON,
            fields(SECRET, "").replace('}', ",\"secret\":\"x\"}").into(),
            "bad-request",
        ),
        (
            MULTIPART,
            multipart(&[("secret", SECRET), ("response", &id), ("response", "x")]).into(),
            "bad-request",
        ),
        (MULTIPART, good.clone().into(), "bad-request"),
        ("multipart/form-data", good.clone().into(), "bad-request"),
        (
            JSON,
            fields(SECRET, "").replace('}', "").into(),
            "bad-request",
        ),
        (JSON, b"{\"secret\":\"\xff\"}".into(), "bad-request"),
        (JSON, "[]".into(), "bad-request"),
        ("text/xml", good.clone().into(), "bad-request"),
        (FORM, "x".repeat(100_000).into(), "bad-request"),
    ];
    for (number, (content_type, body, codes)) in cases.into_iter().enumerate() {
        assert_eq!(
            app.send(post("/verify").header("content-type", content_type), body)
                .await
                .verdict(),
            codes,
            "case {number}"
        );
    }
    for method in ["HEAD", "PUT"] {
        assert_eq!(
            app.send(post(&format!("/verify?{good}")).method(method), "")
                .await
                .status,
            405
        );
    }
    assert_eq!(app.verify(SECOND_SECRET, &id).await.verdict(), "success");
}

#[tokio::test]
async fn repeated_fields_an_empty_body_and_a_byte_order_mark_spoil_nothing() {
    let app = TestApp::new().await;
    let (query, json) = (
        form("ID"),
        json!({ "secret": SECRET, "response": "ID" }).to_string(),
    );
    let mut cases = vec![
        (&*query, FORM, query.clone()),
        (&query, JSON, json.clone()),
        (&query, MULTIPART, multipart(&[("response", "ID")])),
        ("", FORM, format!("{query}&{query}")),
        ("", JSON, format!("\u{feff}{json}")),
        ("", FORM, format!("\u{feff}{json}")),
        (&query, "text/plain", "null".into()),
    ];
    for empty in ["null", "[]", "\"\"", "{}", "\u{feff}[ ]\n", "\u{feff}"] {
        cases.push((&query, JSON, empty.into()));
    }
    for path in PATHS {
        for (query, content_type, body) in &cases {
            let id = app.id().await;
            let url = format!("{path}?{}", query.replace("ID", &id));
            let request = post(&url).header("content-type", *content_type);
            let reply = app.send(request, body.replace("ID", &id)).await;
            assert_eq!(reply.verdict(), "success", "{url} {body}");
        }
        for body in [json!([1]), json!("x"), json!({ "response": "another" })] {
            let reply = app.post(&format!("{path}?{query}"), &body).await;
            assert_eq!(reply.verdict(), "bad-request", "{path} {body}");
        }
    }
}
